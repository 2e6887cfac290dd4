package mvcc_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/mvcc"
)

func TestKeysAreCheckedWhenTheirIndexesExceedTheBudget(t *testing.T) {
	const limit, rowCount = 4 << 20, 1_000_000 // The indexes total 8 MB.
	values := MakeSeries(0, rowCount)
	random := rand.New(rand.NewPCG(1, 2))
	random.Shuffle(rowCount, func(i, j int) { values[i], values[j] = values[j], values[i] })
	s, budget := newKeyedStore(t), buffer.NewBudget(limit)
	s.SetBudget(budget)
	tx := s.Begin()
	defer tx.Rollback()
	first, second := values[:rowCount*2/3], values[rowCount*2/3:]
	CheckCode(t, InsertRows(tx, slices.Concat(first, first[len(first)/2:][:1])...), sqlerr.UniqueViolation)
	CheckNoError(t, InsertRows(tx, first...))
	for range 4 {
		duplicate := first[random.IntN(len(first))]
		CheckCode(t, InsertRows(tx, slices.Concat(second, []int64{duplicate})...), sqlerr.UniqueViolation)
		CheckCode(t, InsertRows(tx, second[0], duplicate), sqlerr.UniqueViolation)
	}
	CheckNoError(t, errors.Join(InsertRows(tx, second[0]), InsertRows(tx, second[1:]...)))
	CheckContents(t, tx, values...)
	if used := budget.Used(); used == 0 || used > limit/2 {
		t.Errorf("cached indexes hold %d of %d bytes", used, limit)
	}
	whole := budget.NewReservation()
	CheckNoError(t, whole.Grow(limit)) // which evicts them
	whole.Release()
	CheckCode(t, InsertRows(tx, values[5]), sqlerr.UniqueViolation)
}

func TestAppendChargesItsRows(t *testing.T) {
	const limit = 8 << 20
	s, budget := NewStoreWithOneRow(t), buffer.NewBudget(limit)
	s.SetBudget(budget)
	for _, otherBytes := range []int64{0, limit * 9 / 10} {
		other, tx, peak := budget.NewReservation(), s.Begin(), int64(0)
		CheckNoError(t, other.Grow(otherBytes))
		rowCount, err := tx.Append(t.Context(), GetTable(tx), func(emit column.Emit) (err error) {
			for from := int64(0); from < 2_000_000 && err == nil; from += 2000 {
				err = emit(NewBatch(MakeSeries(from, 2000)...))
				peak = max(peak, budget.Used()-otherBytes)
			}
			return err
		})
		other.Release()
		largestBytes := int64(0)
		for _, s := range GetTable(tx).Segments {
			largestBytes = max(largestBytes, 8*int64(s.Rows))
		}
		if err != nil || rowCount != 2_000_000 || peak < largestBytes || budget.Used() != 0 {
			t.Errorf("beside %d bytes: %d rows, error %v, peak charge %d for segments of %d bytes, %d bytes left",
				otherBytes, rowCount, err, peak, largestBytes, budget.Used())
		}
	}
}

func TestCompactionIsPostponedWhileTheBudgetIsFull(t *testing.T) {
	const limit = 8 << 20
	s, budget := newKeyedStore(t), buffer.NewBudget(limit)
	s.SetBudget(budget)
	for i := range int64(2) {
		CheckNoError(t, RunAndCommit(s, func(tx mvcc.Tx) error { return InsertRows(tx, MakeSeries(i*9000, 9000)...) }))
	}
	other := budget.NewReservation()
	CheckNoError(t, other.Grow(limit))
	for _, expectedCount := range []int{2, 1} {
		CheckNoError(t, CompactAll(s))
		if count := len(GetTable(s.Begin()).Segments); count != expectedCount {
			t.Errorf("got %d segments, expected %d", count, expectedCount)
		}
		other.Release()
	}
}

func TestCommitRechecksKeysWhileTheBudgetIsFull(t *testing.T) {
	const limit = 8 << 20
	s, budget := newKeyedStore(t), buffer.NewBudget(limit)
	s.SetBudget(budget)
	first, distinct, duplicate := s.Begin(), s.Begin(), s.Begin()
	CheckNoError(t, errors.Join(InsertRows(first, 1, 5), InsertRows(distinct, 2, 6), InsertRows(duplicate, 0, 5), budget.NewReservation().Grow(limit)))
	CheckNoError(t, errors.Join(first.Commit(), distinct.Commit()))
	CheckCode(t, duplicate.Commit(), sqlerr.UniqueViolation)
}

func TestAppendChargesSegmentMetadata(t *testing.T) {
	const limit, columnCount, rowCount, batchRows = 8 << 20, 100, 40_000, 100
	for _, c := range []struct {
		name          string
		distinctCount int64
		fits          bool
	}{{"constant", 1, true}, {"distinct", rowCount, false}} {
		t.Run(c.name, func(t *testing.T) {
			s, budget := mvcc.NewMemoryStore(), buffer.NewBudget(limit)
			s.SetBudget(budget)
			tx := s.Begin()
			defer tx.Rollback()
			columns := make([]catalog.Column, columnCount)
			for i := range columns {
				columns[i].Field = catalog.Field(fmt.Sprint("c", i), column.Int8)
			}
			_, err := tx.CreateTable(catalog.PublicName("t"), columns)
			CheckNoError(t, err)
			var usedBytes int64
			_, err = tx.Append(t.Context(), GetTable(tx), func(emit column.Emit) (err error) {
				for from := int64(0); from < rowCount && err == nil; from += batchRows {
					values := column.NewVector(column.Int8.Type(), batchRows)
					for i := range values.Ints {
						values.Ints[i] = (from + int64(i)) % c.distinctCount
					}
					err = emit(&column.Batch{Rows: batchRows, Columns: slices.Repeat([]*column.Vector{values}, columnCount)})
				}
				usedBytes = budget.Used()
				return err
			})
			if !c.fits {
				CheckCode(t, err, sqlerr.OutOfMemory)
			} else if blockCount := int64(len(GetTable(tx).Segments)) * columnCount; err != nil || usedBytes < 200*blockCount {
				t.Errorf("got %v, with %d bytes charged for %d blocks", err, usedBytes, blockCount)
			}
			if budget.Used() != 0 {
				t.Errorf("%d bytes are still charged", budget.Used())
			}
		})
	}
}
