package cpu

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// extractPredicates returns the range predicates among the filters at the start of steps. columns[i] is the
// source's column indexes[i]. It stops at a condition whose errors or side effects pruning would skip.
func extractPredicates(steps []physical.Step, columns []*expr.Column, indexes []int) (predicates []catalog.RangePredicate) {
	for _, condition := range collectLeadingConditions(steps) {
		if expr.CanFail(condition) || expr.IsVolatile(condition) {
			break
		}
		if operand, allowed := eval.ExtractRange(condition); operand != nil {
			if i := operator.ColumnIndex(columns, operand); i >= 0 {
				predicates = append(predicates, catalog.RangePredicate{ColumnIndex: indexes[i], Range: allowed})
			}
		}
	}
	return predicates
}

// scanVirtual runs the pipeline on the splits of a source that pushes its rows.
func (p *pipelineExecutor) scanVirtual(ctx context.Context, scan *physical.VirtualScan) error {
	if err := p.buildJoinTables(ctx, scan.Relation.EstimatedRows); err != nil {
		return err
	}
	plan := scan.Relation.PlanSplits(scan.Indexes, extractPredicates(p.plan.Steps, scan.Columns, scan.Indexes))
	defer plan.Close()
	firstIndex, workerCount := p.parent.nextMorselIndex, min(p.parent.stage.Scheduler.Workers, len(plan.Splits))
	if workerCount <= 1 {
		p.parent.nextMorselIndex++
		w := newSplitWorker(ctx, p, 0, scan.Columns, firstIndex)
		return w.endMorsel(w.consumeSplit(plan.ReadInOrder))
	}
	p.parent.nextMorselIndex += int64(len(plan.Splits))
	// completed[i] is closed when split i has succeeded.
	completed := make([]chan struct{}, len(plan.Splits))
	for i := range completed {
		completed[i] = make(chan struct{})
	}
	var claimed atomic.Int64
	return morsel.RunParallel(ctx, workerCount, func(ctx context.Context, workerIndex int) error {
		for i := claimed.Add(1) - 1; i < int64(len(plan.Splits)); i = claimed.Add(1) - 1 {
			// A new worker for each split drops all references to the previous split, whose memory is released.
			w := newSplitWorker(ctx, p, workerIndex, scan.Columns, firstIndex+i)
			err := w.consumeSplit(plan.Splits[i].Read)
			if isDataError(err) {
				claimed.Store(int64(len(plan.Splits)))
				waitForAll(ctx, completed[:i]) // An error or a LIMIT in an earlier split takes precedence.
			}
			if err := w.endMorsel(err); err != nil {
				return err
			}
			close(completed[i])
		}
		return nil
	})
}

// isDataError reports whether err is an error that depends on the rows, and so is reported in row order.
func isDataError(err error) bool {
	return err != nil && !errors.Is(err, errLimitReached) && sqlerr.From(err).Code != sqlerr.OutOfMemory
}

// waitForAll blocks until all of events are closed or ctx ends.
func waitForAll(ctx context.Context, events []chan struct{}) {
	for _, event := range events {
		select {
		case <-event:
		case <-ctx.Done():
			return
		}
	}
}

// splitWorker runs a pipeline on one split, which is one morsel.
type splitWorker struct {
	*pipelineWorker
	slots []*eval.Slot
}

func newSplitWorker(ctx context.Context, p *pipelineExecutor, workerIndex int, columns []*expr.Column, morselIndex int64) splitWorker {
	w := newPipelineWorker(ctx, p, workerIndex)
	slots := w.input.DefineAll(columns)
	w.compile()
	w.morselIndex = morselIndex
	return splitWorker{w, slots}
}

// consumeSplit pushes the batches that read emits.
func (w splitWorker) consumeSplit(read func(context.Context, column.Emit) error) error {
	defer w.reportRowCounts()
	var pipelineErr error
	err := read(w.state.Context, func(batch *column.Batch) error {
		pipelineErr = w.consumeBatch(batch)
		return pipelineErr
	})
	if pipelineErr != nil {
		return pipelineErr // without any wrapping that the source added
	}
	return err
}

func (w splitWorker) consumeBatch(batch *column.Batch) error {
	for row := 0; row < batch.Rows; row += w.input.RowCount() {
		w.startBatch(int64(batch.Rows - row))
		for i, slot := range w.slots {
			slot.SetSlice(batch.Columns[i], row)
		}
		if err := w.pushBatch(); err != nil {
			return err
		}
	}
	// The source is about to release the batch's memory, and may take long to produce the next.
	if sink, ok := w.localSink.(*materializeLocalSink); ok {
		return sink.flush(w.morselIndex)
	}
	return nil
}
