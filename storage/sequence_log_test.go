package storage

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// allocateValues allocates count values in a transaction that it rolls back, and returns the last.
func allocateValues(t *testing.T, s Beginner, count int) int64 {
	tx := s.Begin()
	defer tx.Rollback()
	numbers := column.NewVector(column.Int8.Type(), count)
	CheckNoError(t, GetTable(tx).Columns[0].Sequence.Allocate(numbers))
	return numbers.Ints[count-1]
}

func TestSequenceNeverRepeatsAValue(t *testing.T) {
	directory := t.TempDir()
	f := openDirectory(t, vfs.OS{}, directory)
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
		_, err := tx.CreateTable(catalog.PublicName("t"), []catalog.Column{{Field: catalog.Field("n", column.Int8), Sequence: &catalog.Sequence{First: 1, Step: 1}}})
		return err
	}))
	// A copy of an idle data directory is what kill -9 would leave.
	checkAfterCrash := func(last, maxGap int64) {
		t.Helper()
		crashed := filepath.Join(t.TempDir(), "data")
		CheckNoError(t, os.CopyFS(crashed, os.DirFS(directory)))
		if next := allocateValues(t, openDirectory(t, vfs.OS{}, crashed), 1); next <= last || next > last+1+maxGap {
			t.Errorf("%d follows %d, expected a gap of at most %d", next, last, maxGap)
		}
	}
	checkAfterCrash(0, 0)
	checkAfterCrash(allocateValues(t, f, 1), minLookahead)

	open, firstSave, last := f.Begin(), readLastCommitID(t, directory), int64(0)
	CheckNoError(t, open.Truncate(catalog.PublicName("t")))
	for range 10_000 {
		last = allocateValues(t, f, 1)
	}
	if saveCount := readLastCommitID(t, directory) - firstSave; saveCount > 10 {
		t.Errorf("10,000 numbers took %d saves", saveCount)
	}
	checkAfterCrash(last, last)
	CheckNoError(t, open.Commit()) // The reservations are no conflict.
	checkAfterCrash(last, minLookahead)

	firstSave = readLastCommitID(t, directory)
	for range 100 {
		last = allocateValues(t, f, 1)
		CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return InsertRows(tx, last) }))
	}
	if saveCount := readLastCommitID(t, directory) - firstSave; saveCount != 100 {
		t.Errorf("100 commits took %d saves", saveCount)
	}
	last = allocateValues(t, f, 5)
	CheckNoError(t, f.Close())
	if next := allocateValues(t, openDirectory(t, vfs.OS{}, directory), 1); next != last+1 {
		t.Errorf("%d follows %d after a clean restart", next, last)
	}
}
