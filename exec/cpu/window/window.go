// Package window evaluates the steps that window functions are lowered to. Each step reads a sorted,
// materialized relation by row number, and defines one column.
//
// A window value (lag, lead, first_value) is a gather. A window bound (RANGE and GROUPS frames) is a
// binary search. A window aggregate reads a segment tree, so its cost is logarithmic in the frame size.
package window

import (
	"context"
	"fmt"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// Relation is the materialized input of one window step. Workers share it read-only.
type Relation struct {
	step physical.Step
	rows *column.Batch
	// tree is set for a window aggregate.
	tree segmentTree
}

// Prepare materializes batches, the output of the stage that step scans.
func Prepare(ctx context.Context, stage *operator.StageContext, step physical.Step, batches []*column.Batch) (*Relation, error) {
	rows, err := operator.ConcatScan(ctx, stage, physical.GetStageScan(step), batches)
	if err != nil {
		return nil, err
	}
	relation := &Relation{step: step, rows: rows}
	if reduce, ok := step.(*physical.WindowAggregate); ok {
		relation.tree, err = buildSegmentTree(ctx, stage, reduce.Aggregate, rows)
	}
	return relation, err
}

// Compile returns the column that the step defines, and one worker's evaluator of it for the rows of input.
func (r *Relation) Compile(input *eval.DataChunk) (*expr.Column, eval.Evaluator) {
	switch step := r.step.(type) {
	case *physical.WindowValue:
		return step.Column, compileValue(input, step, r.rows)
	case *physical.WindowBound:
		return step.Column, compileBound(input, step, r.rows)
	case *physical.WindowAggregate:
		return step.Aggregate.Column, newFrameAggregator(input, step, r).evaluate
	default:
		panic(fmt.Sprintf("%T is not a window step", step))
	}
}

// compileValue reads the relation's only column at the row number step.Row. A NULL row number yields NULL.
func compileValue(input *eval.DataChunk, step *physical.WindowValue, rows *column.Batch) eval.Evaluator {
	evaluateRow, out := eval.Compile(input, step.Row), &column.Vector{Type: step.Column.T}
	var rowIndexes []int32
	return func() (*column.Vector, error) {
		rowNumbers, err := evaluateRow()
		if err != nil {
			return nil, err
		}
		rowIndexes = sliceutil.Resize(rowIndexes, input.RowCount())
		for i, rowNumber := range rowNumbers.Ints {
			if rowIndexes[i] = int32(rowNumber); rowNumbers.IsNull(i) {
				rowIndexes[i] = column.NoRow
			}
		}
		column.GatherPadded(out, rows.Columns[0], rowIndexes)
		return out, nil
	}
}

// compileBound runs the binary searches of all rows of a batch in lockstep, so that the condition is
// evaluated on vectors.
func compileBound(input *eval.DataChunk, step *physical.WindowBound, rows *column.Batch) eval.Evaluator {
	bounds := []eval.Evaluator{eval.Compile(input, step.Within.Start), eval.Compile(input, step.Within.End)}
	boundValues := make([]*column.Vector, 2)
	active := input.Derive()
	midpointSlots := active.DefineAll(step.From.Columns)
	condition, out := eval.Compile(active, step.Condition), &column.Vector{Type: step.Column.T}
	var low, high []int64
	var selection, midpoints []int32
	return func() (*column.Vector, error) {
		if err := eval.EvaluateAll(boundValues, bounds); err != nil {
			return nil, err
		}
		low, high = append(low[:0], boundValues[0].Ints...), append(high[:0], boundValues[1].Ints...)
		for {
			selection, midpoints = selection[:0], midpoints[:0]
			for i := range low {
				if low[i] < high[i] {
					selection, midpoints = append(selection, int32(i)), append(midpoints, int32((low[i]+high[i])/2))
				}
			}
			if len(selection) == 0 {
				out.Ints = high
				return out, nil
			}
			active.SetSelection(selection)
			for i, slot := range midpointSlots {
				column.Gather(slot.Allocate(), rows.Columns[i], midpoints)
			}
			results, err := condition()
			if err != nil {
				return nil, err
			}
			for i, row := range selection {
				if results.Ints[i] != 0 && !results.IsNull(i) {
					high[row] = int64(midpoints[i])
				} else {
					low[row] = int64(midpoints[i]) + 1
				}
			}
		}
	}
}
