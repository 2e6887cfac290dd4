package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	defaultUploadBytes = 16 << 30
	maxUploadsPerRole  = 16
	// uploadIdleTimeout is how long an upload is kept after its last use.
	uploadIdleTimeout = 30 * time.Minute
)

var errNoUpload = sqlerr.New(sqlerr.UndefinedFile, "the upload does not exist, or has expired").WithHint("Send the file again.")

// uploadStore holds the uploaded files that have not yet been loaded into tables.
type uploadStore struct {
	dir   string
	limit int64

	mutex sync.Mutex
	byID  map[string]*upload
}

// upload is an unlinked temporary file, so that a crash leaves nothing on disk.
type upload struct {
	id, role, name string
	size           int64
	file           *os.File
	expiryTimer    *time.Timer
	// lock is a cancelable mutex: it holds a value while a request uses the upload.
	lock chan struct{}

	// relation is what the file held when it was last inspected, or nil.
	relation    *catalog.VirtualTable
	readOptions readOptions
}

func newUploadStore(config Config) *uploadStore {
	return &uploadStore{dir: config.UploadDir, limit: cmp.Or(config.UploadBytes, defaultUploadBytes), byID: map[string]*upload{}}
}

// receive stores a file of a known size, and returns its id.
func (us *uploadStore) receive(role, name string, size int64, content io.Reader) (string, error) {
	u := &upload{id: rand.Text(), role: role, name: name, size: size, lock: make(chan struct{}, 1)}
	if err := us.add(u); err != nil {
		return "", err
	}
	if _, err := io.Copy(u.file, content); err != nil {
		us.remove(u)
		return "", convertDiskError(err)
	}
	u.expiryTimer.Reset(uploadIdleTimeout)
	return u.id, nil
}

// add registers u and creates its file, unless that would exceed a limit.
func (us *uploadStore) add(u *upload) (err error) {
	us.mutex.Lock()
	defer us.mutex.Unlock()
	usedBytes, roleUploadCount := int64(0), 0
	for _, other := range us.byID {
		if usedBytes += other.size; other.role == u.role {
			roleUploadCount++
		}
	}
	switch {
	case u.size > us.limit:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the file is larger than %d bytes", us.limit).WithHint("Use gsqld load, which has no limit.")
	case u.size > us.limit-usedBytes || roleUploadCount >= maxUploadsPerRole:
		return sqlerr.New(sqlerr.ConfigurationLimitExceeded, "too many uploads are waiting").
			WithDetail("The limits are %d files for each role, and %d bytes in all.", maxUploadsPerRole, us.limit)
	}
	if u.file, err = os.CreateTemp(us.dir, ".upload-*"); err != nil {
		return convertDiskError(err)
	}
	_ = os.Remove(u.file.Name())
	u.expiryTimer = time.AfterFunc(uploadIdleTimeout, func() { us.remove(u) })
	u.expiryTimer.Stop()
	us.byID[u.id] = u
	return nil
}

func convertDiskError(err error) error {
	failure, onDisk := errors.AsType[*os.PathError](err)
	if !onDisk {
		return err
	}
	code := sqlerr.IOError
	if errors.Is(failure, syscall.ENOSPC) {
		code = sqlerr.DiskFull
	}
	return sqlerr.New(code, "could not store the upload: %v", failure.Err)
}

// withUpload calls fn with exclusive access to role's upload id.
func (us *uploadStore) withUpload(ctx context.Context, role, id string, fn func(*upload) error) error {
	u := us.find(id)
	if u == nil || u.role != role {
		return errNoUpload
	}
	select {
	case u.lock <- struct{}{}:
		defer func() { <-u.lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !u.expiryTimer.Stop() {
		return errNoUpload
	}
	defer func() {
		if us.find(id) != nil {
			u.expiryTimer.Reset(uploadIdleTimeout)
		}
	}()
	return fn(u)
}

func (us *uploadStore) find(id string) *upload {
	us.mutex.Lock()
	defer us.mutex.Unlock()
	return us.byID[id]
}

func (us *uploadStore) remove(u *upload) {
	us.mutex.Lock()
	defer us.mutex.Unlock()
	delete(us.byID, u.id)
	u.file.Close()
}

func (us *uploadStore) close() {
	us.mutex.Lock()
	defer us.mutex.Unlock()
	for _, u := range us.byID {
		u.expiryTimer.Stop()
		u.file.Close()
	}
	clear(us.byID)
}
