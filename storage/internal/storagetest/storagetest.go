// Package storagetest has the helpers that the tests of storage and mvcc share. Most work on the table public.t,
// which has one bigint column, n.
package storagetest

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

// Beginner is a store on disk or in memory.
type Beginner interface{ Begin() mvcc.Tx }

// CheckNoError fails the test if err is not nil.
func CheckNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// CheckCode fails the test unless err has the SQLSTATE code.
func CheckCode(t *testing.T, err error, code sqlerr.Code) {
	t.Helper()
	if err == nil || sqlerr.From(err).Code != code {
		t.Errorf("got %v, expected %s", err, code)
	}
}

// CreateTable creates a table like t.
func CreateTable(tx mvcc.Tx, name string) error {
	_, err := tx.CreateTable(catalog.PublicName(name), []catalog.Column{{Field: column.Field{Name: "n", Type: column.Int8.Type()}, NotNull: true}})
	return err
}

// CreateView creates or replaces a view that depends on the relation named on.
func CreateView(tx mvcc.Tx, name, on string) error {
	return tx.CreateView(catalog.View{Schema: catalog.PublicSchema, Name: name, Uses: []uint64{catalog.IdentityOf(tx.Snapshot().Relation(catalog.PublicName(on)).(catalog.Object)).ID}}, true)
}

// DropTable drops t.
func DropTable(tx mvcc.Tx) error {
	_, err := tx.Drop(catalog.KindTable, []catalog.Name{catalog.PublicName("t")}, false)
	return err
}

// GetTable returns t.
func GetTable(tx mvcc.Tx) *catalog.Table {
	return tx.Snapshot().Relation(catalog.PublicName("t")).(*catalog.Table)
}

// NewBatch returns rows for t.
func NewBatch(values ...int64) *column.Batch {
	return &column.Batch{Rows: len(values), Columns: []*column.Vector{{Type: column.Int8.Type(), Ints: values}}}
}

// InsertRows appends values to t.
func InsertRows(tx mvcc.Tx, values ...int64) error {
	_, err := tx.Append(context.Background(), GetTable(tx), func(emit column.Emit) error { return emit(NewBatch(values...)) })
	return err
}

// ReadRows returns the live rows of t.
func ReadRows(tx mvcc.Tx) []int64 {
	var values []int64
	var v column.Vector
	for _, s := range GetTable(tx).Segments {
		s.Blocks[0].Decode(0, s.Rows, &v)
		for row, value := range v.Ints {
			if !s.IsDeleted(row) {
				values = append(values, value)
			}
		}
	}
	return values
}

// CheckContents fails the test unless the live rows of t are expected.
func CheckContents(t *testing.T, tx mvcc.Tx, expected ...int64) {
	t.Helper()
	if got := ReadRows(tx); !slices.Equal(got, expected) || GetTable(tx).Rows-GetTable(tx).Deleted != int64(len(expected)) {
		t.Errorf("the table has %d rows, starting %v; expected %d", GetTable(tx).Rows, got[:min(len(got), 9)], len(expected))
	}
}

// NewStoreWithOneRow returns a store with a table t that holds the value 1.
func NewStoreWithOneRow(t *testing.T) *mvcc.Store {
	store := mvcc.NewMemoryStore()
	tx := store.Begin()
	CheckNoError(t, errors.Join(CreateTable(tx, "t"), InsertRows(tx, 1), tx.Commit()))
	return store
}

// AddKey adds key to t.
func AddKey(tx mvcc.Tx, key catalog.Key) error {
	return tx.Redefine(context.Background(), catalog.PublicName("t"), func(table *catalog.Table) error {
		table.Keys = append(table.Keys, key)
		return nil
	})
}

// RunAndCommit calls change in a new transaction, which it commits if that succeeds.
func RunAndCommit(s Beginner, change func(mvcc.Tx) error) error {
	tx := s.Begin()
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// MakeSeries returns count increasing values that take 8 bytes each in a block.
func MakeSeries(from, count int64) []int64 {
	values := make([]int64, count)
	for i := range values {
		values[i] = (from + int64(i)) << 32 // too wide to be narrowed
	}
	return values
}

// DeleteRows deletes the rows of t at positions.
func DeleteRows(tx mvcc.Tx, positions ...int64) error {
	return DeleteRowsFrom(tx, GetTable(tx), positions...)
}

// DeleteRowsFrom deletes the rows of table at positions.
func DeleteRowsFrom(tx mvcc.Tx, table *catalog.Table, positions ...int64) error {
	deleted := segment.NewDeletionVector(table)
	for _, position := range positions {
		deleted.Add(position)
	}
	_, err := tx.Replace(context.Background(), deleted, func(column.Emit) error { return nil })
	return err
}

// CompactAll compacts until there is no more work.
func CompactAll(s *mvcc.Store) error {
	for {
		if more, err := s.CompactOnce(); err != nil || !more {
			return err
		}
	}
}
