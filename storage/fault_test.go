package storage

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

// faultyFS fails one of its operations, and tracks what a power loss would discard.
type faultyFS struct {
	vfs.OS
	mutex sync.Mutex
	// countdown counts down to the operation that fails. With failAfterWrite, a commit fails after it is written.
	countdown      int
	failAfterWrite bool
	// unsyncedEntries has the files whose directory entry is not synced, and unsynced those whose contents are not.
	unsyncedEntries, unsynced map[string]bool
}

func (f *faultyFS) step(effect func()) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.countdown--; f.countdown == 0 {
		return syscall.ENOSPC
	}
	effect()
	return nil
}

func (f *faultyFS) Create(path string) (vfs.WritableFile, error) {
	if err := f.step(func() { f.unsyncedEntries[path], f.unsynced[path] = true, true }); err != nil {
		return nil, err
	}
	file, err := f.OS.Create(path)
	return faultyFile{file, f, path}, err
}

func (f *faultyFS) SyncDir(dir string) error {
	return f.step(func() {
		maps.DeleteFunc(f.unsyncedEntries, func(path string, _ bool) bool { return filepath.Dir(path) == dir })
	})
}

func (f *faultyFS) Commit(tx *bbolt.Tx) error {
	err := f.step(func() {})
	if err != nil && !f.failAfterWrite {
		return errors.Join(err, tx.Rollback())
	}
	return errors.Join(err, tx.Commit())
}

func (f *faultyFS) losePower() {
	for path := range f.unsynced {
		_ = os.Truncate(path, 0)
	}
	for path := range f.unsyncedEntries {
		_ = os.Remove(path)
	}
}

type faultyFile struct {
	vfs.WritableFile
	fs   *faultyFS
	path string
}

func (f faultyFile) Write(data []byte) (int, error) {
	if err := f.fs.step(func() {}); err != nil {
		n, _ := f.WritableFile.Write(data[:len(data)/2])
		return n, err
	}
	return f.WritableFile.Write(data)
}

func (f faultyFile) Sync() error { return f.fs.step(func() { delete(f.fs.unsynced, f.path) }) }

func TestEveryOperationFailsInTurn(t *testing.T) {
	change := func(change func(mvcc.Tx) error) func(*mvcc.Store) error {
		return func(s *mvcc.Store) error { return RunAndCommit(s, change) }
	}
	steps := []func(*mvcc.Store) error{
		change(func(tx mvcc.Tx) error {
			return errors.Join(CreateTable(tx, "t"), InsertRows(tx, MakeSeries(0, 9000)...))
		}),
		change(func(tx mvcc.Tx) error {
			return errors.Join(DeleteRows(tx, 5), InsertRows(tx, MakeSeries(9000, 9000)...))
		}),
		change(func(tx mvcc.Tx) error { return InsertRows(tx, 1) }),
		CompactAll,
		change(func(tx mvcc.Tx) error { return errors.Join(tx.Truncate(catalog.PublicName("t")), InsertRows(tx, 2)) }),
	}
	model := mvcc.NewMemoryStore()
	states := []string{mustDumpStore(t, model)}
	model.StopCompaction()
	for _, step := range steps {
		CheckNoError(t, step(model))
		states = append(states, mustDumpStore(t, model))
	}
	for _, failAfterWrite := range []bool{false, true} {
		for failing, failed := 1, true; failed; failing++ {
			path, fsys := t.TempDir(), &faultyFS{failAfterWrite: failAfterWrite, unsyncedEntries: map[string]bool{}, unsynced: map[string]bool{}}
			f := openDirectory(t, fsys, path)
			fsys.countdown = failing
			done := 0
			for ; done < len(steps); done++ {
				if err := steps[done](f.store); err != nil {
					CheckCode(t, err, sqlerr.DiskFull)
					break
				}
			}
			if failed = done < len(steps); failed != (fsys.countdown <= 0) || mustDumpStore(t, f) != states[done] {
				t.Fatalf("operation %d: wrong state after %d steps", failing, done)
			}
			switch {
			case f.manifest.InDoubtError() != nil:
				CheckCode(t, RunAndCommit(f, func(tx mvcc.Tx) error { return CreateTable(tx, "u") }), sqlerr.IOError)
				done++
			case failed && failAfterWrite: // Half of the runs retry once the disk has space.
				CheckNoError(t, steps[done](f.store))
				done++
			}
			CheckNoError(t, f.Close())
			fsys.losePower()
			f = openDirectory(t, vfs.OS{}, path)
			if got := mustDumpStore(t, f); got != states[done] || len(listSegmentFiles(path)) != countReferencedFiles(f) {
				t.Fatalf("operation %d: a restart finds %v and\n%s\nwant\n%s", failing, listSegmentFiles(path), got, states[done])
			}
		}
	}
}

func countReferencedFiles(d *DataDirectory) int {
	tx := d.Begin()
	defer tx.Rollback()
	fileIDs := map[uint64]bool{}
	for table := range tx.Snapshot().Tables() {
		for _, s := range table.Segments {
			for _, block := range s.Blocks {
				fileIDs[new(segment.Payload).Describe(block).File] = true
			}
		}
	}
	delete(fileIDs, 0)
	return len(fileIDs)
}
