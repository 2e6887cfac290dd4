package mvcc_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

// newKeyedStore returns a store with a table t with a primary key, without background compaction.
func newKeyedStore(t *testing.T, values ...int64) *mvcc.Store {
	s := mvcc.NewMemoryStore()
	s.StopCompaction()
	CheckNoError(t, RunAndCommit(s, func(tx mvcc.Tx) error {
		return errors.Join(CreateTable(tx, "t"), InsertRows(tx, values...), AddKey(tx, catalog.Key{Columns: []int{0}, Primary: true}))
	}))
	return s
}

func TestDeletesFindTheirRowsAfterCompaction(t *testing.T) {
	values := MakeSeries(0, 10_000)
	s := newKeyedStore(t, values[:5000]...)
	CheckNoError(t, RunAndCommit(s, func(tx mvcc.Tx) error { return errors.Join(InsertRows(tx, values[5000:]...), DeleteRows(tx, 0)) }))
	first, second, same := s.Begin(), s.Begin(), s.Begin()
	CheckNoError(t, errors.Join(DeleteRows(first, 9999, 1, 1), DeleteRows(second, 2), DeleteRows(same, 9999), CompactAll(s)))
	if compacted := GetTable(s.Begin()); len(compacted.Segments) != 1 || compacted.Deleted != 0 || len(compacted.Stats) != 1 {
		t.Errorf("compaction left %d segments and %d deleted rows", len(compacted.Segments), compacted.Deleted)
	}
	CheckNoError(t, errors.Join(first.Commit(), second.Commit()))
	CheckCode(t, same.Commit(), sqlerr.SerializationFailure)
	CheckContents(t, s.Begin(), values[3:9999]...)
}

func TestCompactionKeepsDeletesAndDoesNotConflictWithDDL(t *testing.T) {
	values := MakeSeries(0, 10_000)
	s := newKeyedStore(t, values[:5000]...)
	CheckNoError(t, RunAndCommit(s, func(tx mvcc.Tx) error { return InsertRows(tx, values[5000:]...) }))
	old := GetTable(s.Begin())
	merged, err := mvcc.NewWriter(s).Rewrite(old, old.Segments)
	CheckNoError(t, errors.Join(err, RunAndCommit(s, func(tx mvcc.Tx) error { return DeleteRows(tx, 9999) })))
	if now := GetTable(s.Begin()); now.Segments[0].Blocks[0] != old.Segments[0].Blocks[0] || now.Segments[1].Blocks[0] != old.Segments[1].Blocks[0] {
		t.Error("a delete replaced a block")
	}
	renamer := s.Begin()
	CheckNoError(t, renamer.RenameColumn(catalog.PublicName("t"), "n", "m"))
	CheckNoError(t, s.Publish(func(latest *catalog.Snapshot) (*catalog.Snapshot, error) {
		return mvcc.ReplaceSegments(latest, old, old.Segments, merged)
	}))
	CheckContents(t, s.Begin(), values[:9999]...)
	CheckNoError(t, renamer.Commit())
	CheckContents(t, s.Begin(), values[:9999]...)
}

func TestFewDeadRowsDoNotShiftManyRows(t *testing.T) {
	s := mvcc.NewMemoryStore()
	s.StopCompaction()
	CheckNoError(t, RunAndCommit(s, func(tx mvcc.Tx) error {
		return errors.Join(CreateTable(tx, "t"), InsertRows(tx, make([]int64, 10*segment.MaxRows)...))
	}))
	for _, step := range []struct{ from, left int64 }{{0, segment.MaxRows / 4}, {segment.MaxRows / 4, 0}} {
		positions := MakeSeries(step.from, segment.MaxRows/4)
		for i := range positions {
			positions[i] >>= 32
		}
		CheckNoError(t, errors.Join(RunAndCommit(s, func(tx mvcc.Tx) error { return DeleteRows(tx, positions...) }), CompactAll(s)))
		if left := GetTable(s.Begin()).Deleted; left != step.left {
			t.Errorf("%d deleted rows are left, expected %d", left, step.left)
		}
	}
}

// Overlapping transactions toggle random keys. A commit must fail if and only if another has deleted one of
// its rows, or added one of its keys.
func TestOverlappingTransactionsAgreeWithAModel(t *testing.T) {
	type openTx struct {
		mvcc.Tx
		key, row int64
	}
	s, random := newKeyedStore(t), rand.New(rand.NewPCG(3, 4))
	rows, running := map[int64]int64{}, []openTx{} // a number for the row that has each key
	for step := range int64(3000) {
		o := openTx{Tx: s.Begin(), key: random.Int64N(40)}
		if o.row = rows[o.key]; o.row == 0 {
			CheckNoError(t, InsertRows(o, o.key))
		} else {
			CheckCode(t, InsertRows(o, o.key), sqlerr.UniqueViolation)
			CheckNoError(t, DeleteRows(o, findPosition(GetTable(o), o.key)))
		}
		if running = append(running, o); len(running) < 8 {
			continue
		}
		at := random.IntN(len(running))
		o, running = running[at], slices.Delete(slices.Clone(running), at, at+1)
		switch err := o.Commit(); {
		case rows[o.key] != o.row && o.row == 0:
			CheckCode(t, err, sqlerr.UniqueViolation)
		case rows[o.key] != o.row:
			CheckCode(t, err, sqlerr.SerializationFailure)
		case err != nil:
			t.Fatal(err)
		case o.row == 0:
			rows[o.key] = step
		default:
			delete(rows, o.key)
		}
		if got := slices.Sorted(slices.Values(ReadRows(s.Begin()))); !slices.Equal(got, slices.Sorted(maps.Keys(rows))) {
			t.Fatalf("step %d: got %v, expected %v", step, got, rows)
		}
	}
}

func findPosition(table *catalog.Table, value int64) (position int64) {
	for _, s := range table.Segments {
		batch, _ := segment.Decode(s, []int{0}, 0, s.Rows)
		for row, v := range batch.Columns[0].Ints {
			if v == value && !s.IsDeleted(row) {
				return position
			}
			position++
		}
	}
	return -1
}

// Every code path of the check must find a single duplicate at any position.
func TestKeysFindOneDuplicateAmongManySegments(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	s := newKeyedStore(t)
	tx := s.Begin()
	for round := range 40 {
		values := MakeSeries(0, 3*mvcc.SliceRows)
		if round%2 == 0 {
			random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		}
		const existing = mvcc.SliceRows / 2
		if at := existing + random.IntN(len(values)-existing); round >= 4 {
			values[at] = values[[]int{random.IntN(existing), at - 1, random.IntN(at)}[round%3]]
		}
		var segments []*catalog.Segment
		for part := range slices.Chunk(values, existing/2) {
			encoded, err := mvcc.NewWriter(s).Write(t.Context(), GetTable(tx), func(emit column.Emit) error { return emit(NewBatch(part...)) })
			CheckNoError(t, err)
			segments = append(segments, encoded...)
		}
		if err := mvcc.CheckKeys(s, t.Context(), GetTable(tx), segments[:2], segments[2:]); round >= 4 {
			CheckCode(t, err, sqlerr.UniqueViolation)
		} else {
			CheckNoError(t, err)
		}
	}
}

func BenchmarkUnorderedKeys(b *testing.B) {
	for _, millions := range []int64{1, 4, 16} {
		b.Run(fmt.Sprint(millions, "M"), func(b *testing.B) {
			values := MakeSeries(0, millions<<20)
			rand.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			for b.Loop() {
				tx := mvcc.NewMemoryStore().Begin()
				err := errors.Join(CreateTable(tx, "t"), AddKey(tx, catalog.Key{Columns: []int{0}}), InsertRows(tx, values...))
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(values)), "ns/row")
		})
	}
}

func TestKeysHoldAcrossLargeSegments(t *testing.T) {
	values := MakeSeries(0, 2*segment.MaxRows+10)
	rand.New(rand.NewPCG(5, 6)).Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	tx := newKeyedStore(t).Begin()
	CheckCode(t, InsertRows(tx, append(values, values[7])...), sqlerr.UniqueViolation)
	CheckNoError(t, InsertRows(tx, values...))
	CheckCode(t, InsertRows(tx, values[segment.MaxRows+1]), sqlerr.UniqueViolation)
	CheckNoError(t, errors.Join(DeleteRows(tx, segment.MaxRows+1), InsertRows(tx, values[segment.MaxRows+1])))
}

func TestWideRowsProduceShortSegmentsThatAreNotMerged(t *testing.T) {
	const rowsPerSegment = 64
	wide := column.TextValue(strings.Repeat("w", segment.MaxBytes/rowsPerSegment))
	batch := &column.Batch{Rows: 2*rowsPerSegment + 1}
	batch.Columns = []*column.Vector{column.VectorOf(wide.Type, slices.Repeat([]column.Value{wide}, batch.Rows)...)}
	s := mvcc.NewMemoryStore()
	s.StopCompaction()
	CheckNoError(t, RunAndCommit(s, func(tx mvcc.Tx) error {
		created, err := tx.CreateTable(catalog.PublicName("t"), []catalog.Column{{Field: column.Field{Name: "s", Type: wide.Type}}})
		if err == nil {
			_, err = tx.Append(t.Context(), created, func(emit column.Emit) error { return emit(batch) })
		}
		return err
	}))
	CheckNoError(t, CompactAll(s))
	var rows []int
	for _, s := range GetTable(s.Begin()).Segments {
		rows = append(rows, s.Rows)
	}
	if !slices.Equal(rows, []int{rowsPerSegment, rowsPerSegment, 1}) {
		t.Errorf("the segments have %v rows", rows)
	}
}
