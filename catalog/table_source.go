package catalog

import (
	"context"
	"fmt"
	"runtime"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/internal/ordered"
)

// TableSource divides the rows of a stored table, some files or a system view into splits.
type TableSource interface {
	// PlanSplits plans one scan of the columns at the indexes in projection. It has no side effects. It may
	// omit splits in which no row satisfies all predicates, so the caller must still evaluate those.
	PlanSplits(projection []int, predicates []RangePredicate) ScanPlan
}

// RangePredicate holds for a row whose value in an exact column is not NULL and is in Range.
type RangePredicate struct {
	ColumnIndex int
	Range       column.Range
}

// ScanPlan is the splits of one scan, in row order. Each is read at most once. Splits may be read
// concurrently, but must be started in order: a split may wait for those before it to finish.
type ScanPlan struct {
	Splits []Split
	// Close releases what the splits share. A caller of Read must call it after the last has returned.
	Close func()
}

// Split is consecutive rows of a TableSource. It has either Blocks or Read.
type Split struct {
	// FirstRow is the position of the split in its source, and RowCount its size. Both are exact for a
	// stored table and for Parquet, estimates for other files, and otherwise 0.
	FirstRow, RowCount int64
	// Blocks has the projected columns of a stored segment, with their zone maps. Engines read them in place.
	Blocks []*encoding.Block
	// Read emits the projected columns. It may have side effects.
	Read func(ctx context.Context, emit column.Emit) error
}

// PlanSplits returns a split for each segment whose zone maps do not exclude a predicate.
func (t *Table) PlanSplits(projection []int, predicates []RangePredicate) ScanPlan {
	splits, blocks := make([]Split, 0, len(t.Segments)), make([]*encoding.Block, 0, len(t.Segments)*len(projection))
	var firstRow int64
	for _, segment := range t.Segments {
		if segment.maySatisfy(predicates) {
			for _, index := range projection {
				blocks = append(blocks, segment.Blocks[index])
			}
			splits = append(splits, Split{FirstRow: firstRow, RowCount: int64(segment.Rows), Blocks: blocks[len(blocks)-len(projection):]})
		}
		firstRow += int64(segment.Rows)
	}
	return ScanPlan{Splits: splits, Close: func() {}}
}

func (s *Segment) maySatisfy(predicates []RangePredicate) bool {
	for _, predicate := range predicates {
		block := s.Blocks[predicate.ColumnIndex]
		if overlap := block.Range.Intersect(predicate.Range); block.NullCount == block.Rows || overlap.Max.Less(overlap.Min) {
			return false
		}
	}
	return true
}

// ReadFunc is a TableSource with one split, which calls the function.
type ReadFunc func(ctx context.Context, projection []int, emit column.Emit) error

// PlanSplits returns the one split.
func (read ReadFunc) PlanSplits(projection []int, _ []RangePredicate) ScanPlan {
	split := Split{Read: func(ctx context.Context, emit column.Emit) error { return read(ctx, projection, emit) }}
	return ScanPlan{Splits: []Split{split}, Close: func() {}}
}

// Read emits the projected columns of all rows, in order and on the calling goroutine.
func (v *VirtualTable) Read(ctx context.Context, projection []int, emit column.Emit) error {
	plan := v.PlanSplits(projection, nil)
	defer plan.Close()
	return plan.ReadInOrder(ctx, emit)
}

// ReadInOrder reads all splits for one consumer, which it calls in row order and on the calling goroutine.
// Later splits are started early, so that they can decode ahead. If a split has no Read function, as in a
// Table's plan, it returns an error before it reads any split.
func (p ScanPlan) ReadInOrder(ctx context.Context, emit column.Emit) error {
	for index, split := range p.Splits {
		if split.Read == nil {
			return fmt.Errorf("ScanPlan.ReadInOrder: split %d of %d has no Read function", index, len(p.Splits))
		}
	}
	if len(p.Splits) == 1 {
		return p.Splits[0].Read(ctx, emit)
	}
	// A split releases a batch's memory when its emit returns, so that waits for the consumer.
	type handoff struct {
		batch    *column.Batch
		consumed chan<- struct{}
	}
	tasks := func(yield func(ordered.Task[handoff]) bool) {
		for _, split := range p.Splits {
			task := func(ctx context.Context, send func(handoff) error) error {
				consumed := make(chan struct{}, 1)
				return split.Read(ctx, func(batch *column.Batch) error {
					if err := send(handoff{batch, consumed}); err != nil {
						return err
					}
					select {
					case <-consumed:
						return nil
					case <-ctx.Done():
						return ctx.Err()
					}
				})
			}
			if !yield(task) {
				return
			}
		}
	}
	return ordered.Run(ctx, runtime.GOMAXPROCS(0)+1, 0, tasks, func(h handoff) error {
		err := emit(h.batch)
		if err == nil {
			h.consumed <- struct{}{}
		}
		return err
	})
}
