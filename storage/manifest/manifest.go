// Package manifest stores a catalog snapshot in a bbolt file: one checksummed record for each object, segment and
// deletion vector. A commit is one bbolt transaction, so it is atomic, and it references only segment files that
// are already durable. docs/storage.md specifies the records.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/segment"
)

// The manifest's files in a data directory.
const (
	FileName         = "catalog.db"
	CommitMarkerName = "LAST_COMMIT"
)

// Manifest is an open manifest. It is not safe for concurrent use.
type Manifest struct {
	fs          vfs.FS
	path        string
	db          *bbolt.DB
	marker      commitMarker
	objectCount int
	// inDoubtError is set once a commit has failed and may nevertheless be durable.
	inDoubtError error
	// panicked is set once bbolt has panicked. It may then hold its locks, so any call could block.
	panicked bool
}

// Create writes a manifest of objects in directory. It keeps the records of an existing one.
func Create(fsys vfs.FS, directory string, objects []catalog.Object, lastID uint64) error {
	path := filepath.Join(directory, FileName)
	db, err := bbolt.Open(path, 0o600, nil)
	if err != nil {
		return vfs.NewWriteError(path, err)
	}
	defer db.Close()
	const emptyFileTransactionID = 1
	if getLastTransactionID(db) <= emptyFileTransactionID {
		changes := sliceutil.Map(objects, func(object catalog.Object) catalog.Change { return catalog.Change{Key: object.Key(), After: object} })
		if err := update(fsys, db, changes, rootRecord{lastID, len(objects)}); err != nil {
			return vfs.NewWriteError(path, err)
		}
	}
	// A backup that is copied over a later state of its data directory must replace that state's commit marker too.
	return vfs.WriteFile(fsys, filepath.Join(directory, CommitMarkerName), encodeCommitMarker(getLastTransactionID(db)))
}

// Open opens the manifest in directory and returns its snapshot, which is durable on return. It restores ids and
// maps the snapshot's segment files in files.
func Open(fsys vfs.FS, directory string, ids *segment.IDAllocator, files *segment.FileSet) (*Manifest, *catalog.Snapshot, error) {
	m := &Manifest{fs: fsys, path: filepath.Join(directory, FileName)}
	snapshot, err := m.load(ids, files)
	if err == nil {
		err = m.syncLastCommit(filepath.Join(directory, CommitMarkerName))
	}
	if err != nil {
		_ = m.Close()
		return nil, nil, err
	}
	m.objectCount = snapshot.Len()
	return m, snapshot, nil
}

func (m *Manifest) load(ids *segment.IDAllocator, files *segment.FileSet) (snapshot *catalog.Snapshot, err error) {
	if info, err := os.Stat(m.path); err != nil || info.Size() == 0 { // bbolt would initialize a new database.
		return nil, vfs.NewCorruptionError(m.path, "it is missing or empty")
	}
	err = vfs.ReadMapped(m.path, func() (err error) {
		if m.db, err = bbolt.Open(m.path, 0o600, nil); errors.Is(err, fs.ErrPermission) {
			return err
		}
		if err == nil {
			err = m.db.View(func(tx *bbolt.Tx) (err error) {
				snapshot, err = bucket{tx.Bucket([]byte(bucketName))}.read(ids, files)
				return err
			})
		}
		if err != nil {
			return vfs.NewCorruptionError(m.path, err)
		}
		return nil
	})
	return snapshot, err
}

// syncLastCommit checks the last commit against the commit marker, and syncs it: the last commit of a killed
// process may be only in the page cache, and must be durable before the files that it released are removed.
func (m *Manifest) syncLastCommit(markerPath string) (err error) {
	if m.marker, err = openCommitMarker(markerPath); err != nil {
		return err
	}
	lastID := getLastTransactionID(m.db)
	if acknowledgedID := m.marker.read(); acknowledgedID > lastID {
		return vfs.NewCorruptionError(m.path, fmt.Sprintf("its last complete commit is number %d, but number %d was acknowledged", lastID, acknowledgedID))
	}
	if err := m.db.Sync(); err != nil {
		return vfs.NewWriteError(m.path, err)
	}
	m.marker.write(lastID)
	return nil
}

// InDoubtError returns nil unless a Commit has failed and may nevertheless be durable. A restart may then find the
// state before or after it, and Commit must not be called again.
func (m *Manifest) InDoubtError() error { return m.inDoubtError }

// Commit makes changes durable atomically. lastID is the highest ID allocated so far.
func (m *Manifest) Commit(changes []catalog.Change, lastID uint64) error {
	root := rootRecord{lastID, m.objectCount}
	for _, change := range changes {
		if change.Before == nil {
			root.Objects++
		} else if change.After == nil {
			root.Objects--
		}
	}
	var returned, inDoubt bool
	err := vfs.ReadMapped(m.path, func() error {
		previousID := getLastTransactionID(m.db)
		err := update(m.fs, m.db, changes, root)
		inDoubt, returned = err != nil && getLastTransactionID(m.db) != previousID, true
		if err != nil {
			return vfs.NewWriteError(m.path, err)
		}
		m.marker.write(previousID + 1)
		return nil
	})
	if err == nil {
		m.objectCount = root.Objects
		return nil
	}
	if m.panicked = !returned; returned && !inDoubt {
		return err
	}
	m.inDoubtError = sqlerr.New(sqlerr.IOError, "cannot commit until the server is restarted").WithDetail("An earlier commit failed: %s.", err)
	return sqlerr.From(err).WithDetail("The transaction may or may not be present after a restart.").WithHint("Restart the server.")
}

// Close closes the manifest's files.
func (m *Manifest) Close() (err error) {
	if m.db != nil && !m.panicked {
		err = m.db.Close()
	}
	return errors.Join(err, m.marker.close())
}

// getLastTransactionID returns math.MaxInt if db cannot be read.
func getLastTransactionID(db *bbolt.DB) (id int) {
	id = math.MaxInt
	_ = db.View(func(tx *bbolt.Tx) error {
		id = tx.ID()
		return nil
	})
	return id
}

func update(fsys vfs.FS, db *bbolt.DB, changes []catalog.Change, root rootRecord) error {
	tx, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails only after a commit.
	bolt, err := tx.CreateBucketIfNotExists([]byte(bucketName))
	if err != nil {
		return err
	}
	if err := (bucket{bolt}).write(changes, root); err != nil {
		return err
	}
	return fsys.Commit(tx)
}
