package mvcc_test

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

func TestSnapshotsAndSavepoints(t *testing.T) {
	store := NewStoreWithOneRow(t)
	reader, first, second := store.Begin(), store.Begin(), store.Begin()
	CheckNoError(t, errors.Join(InsertRows(first, 2), InsertRows(second, 3)))
	savepoint := first.Savepoint()
	CheckNoError(t, errors.Join(first.Truncate(catalog.PublicName("t")), InsertRows(first, 9), CreateTable(first, "u")))
	CheckContents(t, first, 9)
	first.RollbackTo(savepoint)
	CheckNoError(t, errors.Join(InsertRows(first, 4), second.Commit(), first.Commit()))
	CheckContents(t, reader, 1)
	CheckContents(t, store.Begin(), 1, 3, 2, 4)
	if store.Begin().Snapshot().Relation(catalog.PublicName("u")) != nil {
		t.Error("a table outlived the rollback of its creation")
	}
}

func TestConflicts(t *testing.T) {
	type change = func(mvcc.Tx) error
	var (
		add      = func(tx mvcc.Tx) error { return InsertRows(tx, 2) }
		truncate = func(tx mvcc.Tx) error { return tx.Truncate(catalog.PublicName("t")) }
		recreate = func(tx mvcc.Tx) error { return errors.Join(DropTable(tx), CreateTable(tx, "t")) }
		createU  = func(tx mvcc.Tx) error { return CreateTable(tx, "u") }
		view     = func(tx mvcc.Tx) error { return CreateView(tx, "v", "t") }
		keyU     = func(tx mvcc.Tx) error { return AddKey(tx, catalog.Key{Name: "u", Columns: []int{0}}) }
	)
	for name, pair := range map[string][2]change{
		"append after drop": {DropTable, add}, "append after recreate": {recreate, add}, "truncate after append": {add, truncate},
		"same name": {createU, createU}, "view after drop": {DropTable, view}, "drop after view": {view, DropTable},
		"key after table of its name": {createU, keyU}, "table after key of its name": {keyU, createU},
	} {
		t.Run(name, func(t *testing.T) {
			store := NewStoreWithOneRow(t)
			first, second := store.Begin(), store.Begin()
			CheckNoError(t, errors.Join(pair[0](first), pair[1](second), CreateTable(second, "other"), first.Commit()))
			CheckCode(t, second.Commit(), sqlerr.SerializationFailure)
			if store.Begin().Snapshot().Relation(catalog.PublicName("other")) != nil {
				t.Error("part of a failed commit is visible")
			}
		})
	}
}

func TestKeyUnderAViewDoesNotConflictWithOtherDefinitions(t *testing.T) {
	store := NewStoreWithOneRow(t)
	CheckNoError(t, RunAndCommit(store, func(tx mvcc.Tx) error { return CreateView(tx, "v", "t") }))
	first, second := store.Begin(), store.Begin()
	CheckNoError(t, errors.Join(AddKey(first, catalog.Key{Columns: []int{0}}), CreateTable(second, "u"), first.Commit(), second.Commit()))
}

func TestViewDependencies(t *testing.T) {
	tx := NewStoreWithOneRow(t).Begin()
	CheckNoError(t, errors.Join(CreateView(tx, "v", "t"), CreateView(tx, "w", "v")))
	checkError(t, CreateView(tx, "v", "w"), &catalog.DefinitionError{Violation: catalog.ViewCycle, Name: "v"})
	checkError(t, CreateView(tx, "t", "v"), &catalog.WrongKindError{Name: "t", Expected: catalog.KindView, Actual: catalog.KindTable})
	checkError(t, CreateTable(tx, "v"), &catalog.DuplicateError{Kind: catalog.KindRelation, Name: "v"})
	if blocked, ok := errors.AsType[*catalog.DependencyError](DropTable(tx)); !ok || len(blocked.Dependencies) != 2 {
		t.Errorf("got %+v, expected two dependencies", blocked)
	}
	cascaded, err := tx.Drop(catalog.KindTable, []catalog.Name{catalog.PublicName("t")}, true)
	if err != nil || !slices.Equal(cascaded, []string{"v", "w"}) || len(tx.Snapshot().Relations()) != 0 {
		t.Errorf("cascaded to %v, %v", cascaded, err)
	}
}

func TestLargeAppendKeepsOrderOrChangesNothing(t *testing.T) {
	values := make([]int64, 3*segment.MaxRows+5)
	for i := range values {
		values[i] = int64(i + 1)
	}
	tx := NewStoreWithOneRow(t).Begin()
	load := func(last *column.Batch) error {
		_, err := tx.Append(t.Context(), GetTable(tx), func(emit column.Emit) error {
			for part := range slices.Chunk(values[1:], 50_000) {
				CheckNoError(t, emit(NewBatch(part...)))
			}
			return emit(last)
		})
		return err
	}
	null := NewBatch(0)
	null.Columns[0].SetNull(0)
	CheckCode(t, load(null), sqlerr.NotNullViolation)
	CheckContents(t, tx, 1)
	CheckNoError(t, load(NewBatch()))
	CheckContents(t, tx, values...)
	stats, rows := GetTable(tx).Stats[0], int64(len(values))
	if stats.Range != column.IntRange(1, rows) || stats.Distinct < rows*9/10 || len(GetTable(tx).Segments) != 5 {
		t.Errorf("got %+v over %d segments", stats, len(GetTable(tx).Segments))
	}
}

func TestConcurrentSmallAppendsLeaveFewSegments(t *testing.T) {
	store := NewStoreWithOneRow(t)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 500 {
				tx := store.Begin()
				CheckNoError(t, errors.Join(InsertRows(tx, 1), InsertRows(tx, 1), tx.Commit()))
			}
		})
	}
	writers.Wait()
	CheckContents(t, store.Begin(), slices.Repeat([]int64{1}, 4001)...)
	if n := len(GetTable(store.Begin()).Segments); n > 12 {
		t.Errorf("4001 rows lie in %d segments", n)
	}
}

func checkError(t *testing.T, err, expected error) {
	t.Helper()
	if !reflect.DeepEqual(err, expected) {
		t.Errorf("got %#v, expected %#v", err, expected)
	}
}
