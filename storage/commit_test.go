package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"go.etcd.io/bbolt"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/manifest"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// hookedFS calls a function before each commit, which fails if that does.
type hookedFS struct {
	vfs.OS
	before func() error
}

func (f *hookedFS) Commit(tx *bbolt.Tx) error {
	if f.before != nil {
		if err := f.before(); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

// commitDuringAnother inserts 0, and has an insert of each value wait for that, in order. It returns
// their errors and how many saves they took, each of which ends in failure if that is set.
func commitDuringAnother(t *testing.T, f *DataDirectory, fsys *hookedFS, failure error, values ...int64) (errs []error, saves int) {
	var group sync.WaitGroup
	errs, saves = make([]error, len(values)), -1
	fsys.before = func() error {
		if saves++; saves > 0 {
			return failure
		}
		for i, value := range values {
			group.Go(func() { errs[i] = RunAndCommit(f, func(tx mvcc.Tx) error { return InsertRows(tx, value) }) })
			synctest.Wait()
		}
		return nil
	}
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return InsertRows(tx, 0) }))
	group.Wait()
	return errs, saves
}

func TestWaitingCommitsShareOneSave(t *testing.T) { synctest.Test(t, testGroupCommit) }

func testGroupCommit(t *testing.T) {
	for _, failure := range []error{nil, syscall.ENOSPC} {
		path, fsys := t.TempDir(), &hookedFS{}
		f := openDirectory(t, fsys, path)
		CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
			return errors.Join(CreateTable(tx, "t"), AddKey(tx, catalog.Key{Columns: []int{0}}))
		}))
		errs, saves := commitDuringAnother(t, f, fsys, failure, 0, 1, 2, 1, 3)
		codes := make([]sqlerr.Code, len(errs))
		for i, err := range errs {
			if err != nil {
				codes[i] = sqlerr.From(err).Code
			}
		}
		const duplicate, full = sqlerr.UniqueViolation, sqlerr.DiskFull
		expectedCodes, expectedRows := []sqlerr.Code{duplicate, "", "", duplicate, ""}, []int64{0, 1, 2, 3}
		if failure != nil {
			expectedCodes, expectedRows = []sqlerr.Code{duplicate, full, full, full, full}, []int64{0}
		}
		if saves != 1 || !slices.Equal(codes, expectedCodes) {
			t.Errorf("%d saves gave %q, expected one and %q", saves, codes, expectedCodes)
		}
		CheckNoError(t, f.Close())
		CheckContents(t, openDirectory(t, vfs.OS{}, path).Begin(), expectedRows...)
	}
}

func TestCorruptMetaPageIsNotTreatedAsTornCommit(t *testing.T) {
	for _, acknowledged := range []bool{true, false} {
		path := t.TempDir()
		markerPath, manifestPath := filepath.Join(path, manifest.CommitMarkerName), filepath.Join(path, manifest.FileName)
		f := openDirectory(t, vfs.OS{}, path)
		CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return errors.Join(CreateTable(tx, "t"), InsertRows(tx, 1)) }))
		earlier, err := os.ReadFile(markerPath)
		CheckNoError(t, errors.Join(err, RunAndCommit(f, func(tx mvcc.Tx) error { return InsertRows(tx, MakeSeries(1, 9000)...) })))
		header := readLastCommitID(t, path) % 2 * os.Getpagesize() // bbolt alternates between two meta pages.
		CheckNoError(t, f.Close())
		contents, err := os.ReadFile(manifestPath)
		contents[header+40] ^= 1
		CheckNoError(t, errors.Join(err, os.WriteFile(manifestPath, contents, 0o600)))
		if !acknowledged {
			CheckNoError(t, os.WriteFile(markerPath, earlier, 0o600))
			CheckContents(t, openDirectory(t, vfs.OS{}, path).Begin(), 1)
			continue
		}
		for range 2 { // A failed Open must not change the files.
			_, err = Open(path, slog.Default())
			CheckCode(t, err, sqlerr.DataCorrupted)
			if !strings.Contains(fmt.Sprint(err), manifestPath) || len(listSegmentFiles(path)) != 1 {
				t.Errorf("got %v, with the files %v", err, listSegmentFiles(path))
			}
		}
	}
}

func TestBackupOpensWhenCopiedOverItsSource(t *testing.T) {
	path, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	f := openDirectory(t, vfs.OS{}, path)
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return errors.Join(CreateTable(tx, "t"), InsertRows(tx, 1)) }))
	CheckNoError(t, errors.Join(f.Backup(t.Context(), backup), RunAndCommit(f, func(tx mvcc.Tx) error { return InsertRows(tx, 2) }), f.Close()))
	entries, err := os.ReadDir(backup)
	CheckNoError(t, err)
	for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
		contents, err := os.ReadFile(filepath.Join(backup, entry.Name()))
		CheckNoError(t, errors.Join(err, os.WriteFile(filepath.Join(path, entry.Name()), contents, 0o600)))
	}
	CheckContents(t, openDirectory(t, vfs.OS{}, path).Begin(), 1)
}

func BenchmarkCommits(b *testing.B) {
	for _, writers := range []int{1, 8, 64} {
		b.Run(fmt.Sprint(writers, "writers"), func(b *testing.B) {
			f, err := Open(b.TempDir(), slog.Default())
			if err != nil || RunAndCommit(f, func(tx mvcc.Tx) error { return CreateTable(tx, "t") }) != nil {
				b.Fatal(err)
			}
			defer f.Close()
			var next atomic.Int64
			var group sync.WaitGroup
			b.ResetTimer()
			for range writers {
				group.Go(func() {
					for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
						if err := RunAndCommit(f, func(tx mvcc.Tx) error { return InsertRows(tx, n) }); err != nil {
							b.Error(err)
						}
					}
				})
			}
			group.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "commits/s")
		})
	}
}

// readLastCommitID returns the bbolt transaction ID in the commit marker of directory.
func readLastCommitID(t *testing.T, directory string) int {
	marker, err := os.ReadFile(filepath.Join(directory, manifest.CommitMarkerName))
	CheckNoError(t, err)
	return int(binary.LittleEndian.Uint64(marker))
}
