package storage

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/manifest"
	"github.com/gsqld/gsqld/storage/mvcc"
)

func checkErrorNamesFile(t *testing.T, err error, path string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, expected an error that names %s", err, path)
	}
}

func TestSegmentTruncatedAfterVerificationFailsItsReaders(t *testing.T) {
	directory := t.TempDir()
	f := openDirectory(t, vfs.OS{}, directory)
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return CreateTable(tx, "t") }))
	for i := range int64(2) {
		CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return InsertRows(tx, MakeSeries(i*9000, 9000)...) }))
	}
	mustDumpStore(t, f)
	path := listSegmentFiles(directory)[0]
	CheckNoError(t, os.Truncate(path, 0))
	checkErrorNamesFile(t, CompactAll(f.store), path)
	CheckNoError(t, CompactAll(f.store)) // It is not tried again.
	checkErrorNamesFile(t, RunAndCommit(f, func(tx mvcc.Tx) error { return AddKey(tx, catalog.Key{Columns: []int{0}}) }), path)
	checkErrorNamesFile(t, f.Backup(t.Context(), filepath.Join(t.TempDir(), "backup")), path)
	CheckNoError(t, RunAndCommit(f, DropTable))
}

func TestTruncatedManifestFailsCommits(t *testing.T) {
	for _, size := range []int64{0, 8192} { // without and with bbolt's two meta pages
		directory := t.TempDir()
		f, path := openDirectory(t, vfs.OS{}, directory), filepath.Join(directory, manifest.FileName)
		CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return errors.Join(CreateTable(tx, "t"), InsertRows(tx, 1)) }))
		expected := mustDumpStore(t, f)
		CheckNoError(t, os.Truncate(path, size))
		checkErrorNamesFile(t, RunAndCommit(f, DropTable), path)
		if err := RunAndCommit(f, DropTable); err == nil || mustDumpStore(t, f) != expected {
			t.Errorf("a second commit gives %v, or the table has changed", err)
		}
		CheckNoError(t, f.Close())
	}
}
