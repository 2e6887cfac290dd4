package cpu

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

const testSplitCount = 100

// testSource has testSplitCount splits. Split i calls beforeEmit, and then emits the row i.
type testSource struct {
	beforeEmit             func(ctx context.Context, index int) error
	readCount, closedCount atomic.Int64
}

func (s *testSource) PlanSplits([]int, []catalog.RangePredicate) catalog.ScanPlan {
	plan := catalog.ScanPlan{Close: func() { s.closedCount.Add(1) }}
	for i := range testSplitCount {
		plan.Splits = append(plan.Splits, catalog.Split{Read: func(ctx context.Context, emit column.Emit) error {
			s.readCount.Add(1)
			if err := s.beforeEmit(ctx, i); err != nil {
				return err
			}
			return emit(&column.Batch{Rows: 1, Columns: []*column.Vector{column.VectorOf(column.Int8.Type(), bigint(int64(i)))}})
		}})
	}
	return plan
}

// scanSplits runs source into sink on four workers. Split 0 proceeds only after split 2 has run beforeEmit.
func scanSplits(ctx context.Context, t *testing.T, sink physical.Sink, beforeEmit func(ctx context.Context, index int) error,
) (rows []int64, readCount int64, err error) {
	laterSplitRan := make(chan struct{})
	source := &testSource{beforeEmit: func(ctx context.Context, index int) error {
		switch index {
		case 0:
			<-laterSplitRan
		case 2:
			defer close(laterSplitRan)
		}
		return beforeEmit(ctx, index)
	}}
	columns := []*expr.Column{newFixture(t).column(column.Int8)}
	scan := &physical.VirtualScan{Columns: columns, Indexes: []int{0}, Relation: &catalog.VirtualTable{TableSource: source}}
	batches, err := runWithInputs(ctx, stageOf(sink, columns, scan), Options{Workers: 4})
	for _, batch := range batches {
		rows = append(rows, batch.Columns[0].Ints...)
	}
	if source.closedCount.Load() != 1 {
		t.Errorf("the plan was closed %d times", source.closedCount.Load())
	}
	return rows, source.readCount.Load(), err
}

func TestSplitsAreReadConcurrentlyAndEmittedInOrder(t *testing.T) {
	sink := &physical.Materialize{Ordered: true, Limit: physical.Unlimited()}
	rows, readCount, err := scanSplits(t.Context(), t, sink, func(context.Context, int) error { return nil })
	if err != nil || len(rows) != testSplitCount || readCount != testSplitCount || !slices.IsSorted(rows) {
		t.Errorf("got %v from %d reads, and %v", rows, readCount, err)
	}
}

func TestErrorOfEarliestSplitIsReported(t *testing.T) {
	splitErrors := map[int]error{0: errors.New("split 0"), 2: errors.New("split 2")}
	for _, isOrdered := range []bool{false, true} {
		sink := &physical.Materialize{Ordered: isOrdered, Limit: physical.Unlimited()}
		_, _, err := scanSplits(t.Context(), t, sink, func(_ context.Context, index int) error { return splitErrors[index] })
		if !errors.Is(err, splitErrors[0]) {
			t.Errorf("with Ordered = %t: got %v, expected the error of split 0", isOrdered, err)
		}
	}
}

func TestLimitStopsSplitsAndPrecedesLaterErrors(t *testing.T) {
	sink := &physical.Materialize{Ordered: true, Limit: physical.LimitOffset{Count: 2}}
	for _, laterError := range []error{nil, errors.New("split 2")} {
		rows, readCount, err := scanSplits(t.Context(), t, sink, func(_ context.Context, index int) error {
			return map[int]error{2: laterError}[index]
		})
		if err != nil || !slices.Equal(rows, []int64{0, 1}) || readCount == testSplitCount {
			t.Errorf("with %v: got %v from %d reads, and %v", laterError, rows, readCount, err)
		}
	}
}

func TestCancellationStopsAllSplits(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, readCount, err := scanSplits(ctx, t, &physical.Materialize{Limit: physical.Unlimited()}, func(ctx context.Context, index int) error {
		if index == 2 {
			cancel()
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, context.Canceled) || readCount > 4 {
		t.Errorf("got %v after %d reads", err, readCount)
	}
}
