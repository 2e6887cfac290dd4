package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/manifest"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

const formatVersion = 1

// The entries of a data directory, besides those of package manifest.
const (
	formatFileName        = "FORMAT"
	lockFileName          = "LOCK"
	segmentsDirectoryName = "segments"
)

// ErrLocked is returned by Open for a data directory that is already open, in any process.
var ErrLocked = errors.New("another process is using the data directory")

// DataDirectory is a Store on disk.
type DataDirectory struct {
	fs       vfs.FS
	lock     *os.File
	ids      segment.IDAllocator
	files    *segment.FileSet
	manifest *manifest.Manifest
	store    *mvcc.Store
}

// Open opens the data directory at path, creating it if necessary. It reads only the manifest.
func Open(path string, log *slog.Logger) (*DataDirectory, error) { return open(vfs.OS{}, path, log) }

// IsDataDirectory reports whether path is a data directory.
func IsDataDirectory(path string) bool {
	_, err := os.Stat(filepath.Join(path, formatFileName))
	return err == nil
}

func open(fsys vfs.FS, path string, log *slog.Logger) (*DataDirectory, error) {
	d := &DataDirectory{fs: fsys}
	d.files = segment.NewFileSet(fsys, filepath.Join(path, segmentsDirectoryName), &d.ids)
	if err := d.load(path, log); err != nil {
		_ = d.closeFiles()
		return nil, err
	}
	return d, nil
}

func (d *DataDirectory) load(path string, log *slog.Logger) (err error) {
	if err := os.MkdirAll(filepath.Join(path, segmentsDirectoryName), 0o700); err != nil {
		return err
	}
	if err := d.acquireLock(path); err != nil {
		return err
	}
	if err := checkFormat(d.fs, path); err != nil {
		return err
	}
	var snapshot *catalog.Snapshot
	if d.manifest, snapshot, err = manifest.Open(d.fs, path, &d.ids, d.files); err != nil {
		return err
	}
	d.store = mvcc.NewStore(backend{d}, &d.ids, snapshot, log)
	for table := range snapshot.Tables() {
		d.files.Retain(table)
	}
	for sequence := range allSequences(snapshot) {
		getSequenceLog(d.store, sequence).durableCount = sequence.AllocatedCount.Load()
	}
	return d.files.RemoveOrphans()
}

func (d *DataDirectory) acquireLock(path string) (err error) {
	if d.lock, err = os.OpenFile(filepath.Join(path, lockFileName), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	if err = unix.Flock(int(d.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return fmt.Errorf("%w %s", ErrLocked, path)
	}
	return err
}

// checkFormat checks the format version of directory, and initializes a directory that has no data.
func checkFormat(fsys vfs.FS, directory string) error {
	path := filepath.Join(directory, formatFileName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if segments, _ := os.ReadDir(filepath.Join(directory, segmentsDirectoryName)); len(segments) > 0 {
			return vfs.NewCorruptionError(path, "it is missing, as in an incomplete backup")
		}
		return initializeDirectory(fsys, directory, nil, 0)
	}
	if err != nil {
		return err
	}
	switch version, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil:
		return vfs.NewCorruptionError(path, "it contains no version number")
	case version != formatVersion:
		return fmt.Errorf("%s specifies format %d, but this gsqld reads format %d: use a newer release", path, version, formatVersion)
	default:
		return nil
	}
}

// initializeDirectory writes the manifest of objects, whose segment files directory already has. It writes the
// format file last and atomically, so its presence means that the directory is complete.
func initializeDirectory(fsys vfs.FS, directory string, objects []catalog.Object, lastID uint64) error {
	if err := manifest.Create(fsys, directory, objects, lastID); err != nil {
		return err
	}
	path := filepath.Join(directory, formatFileName)
	if err := vfs.WriteFile(fsys, path+".new", fmt.Appendln(nil, formatVersion)); err != nil {
		return err
	}
	if err := errors.Join(fsys.SyncDir(filepath.Join(directory, segmentsDirectoryName)), fsys.SyncDir(directory)); err != nil {
		return vfs.NewWriteError(directory, err)
	}
	if err := errors.Join(os.Rename(path+".new", path), fsys.SyncDir(directory), fsys.SyncDir(filepath.Join(directory, ".."))); err != nil {
		return vfs.NewWriteError(path, err)
	}
	return nil
}

// Begin implements Store.
func (d *DataDirectory) Begin() mvcc.Tx { return d.store.Begin() }

// SetBudget implements Store. Backups are charged to budget too.
func (d *DataDirectory) SetBudget(budget *buffer.Budget) { d.store.SetBudget(budget) }

// Close releases the data directory. End all transactions first.
func (d *DataDirectory) Close() error {
	d.store.StopCompaction()
	releaseReservations(d.store)
	return d.closeFiles()
}

func (d *DataDirectory) closeFiles() (err error) {
	d.files.Close()
	if d.manifest != nil {
		err = d.manifest.Close()
	}
	return errors.Join(err, d.lock.Close())
}
