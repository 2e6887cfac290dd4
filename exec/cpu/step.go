package cpu

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// collectLeadingConditions returns the conditions of the filters at the start of steps. They share one
// ConjunctionFilter, so that both bounds of a range become one test.
func collectLeadingConditions(steps []physical.Step) (conditions []expr.Expr) {
	for _, step := range steps {
		filter, ok := step.(*physical.Filter)
		if !ok {
			break
		}
		conditions = append(conditions, filter.Condition)
	}
	return conditions
}

func compileFilter(input *eval.DataChunk, conditions []expr.Expr, rest operator.Continuation) operator.Step {
	filter := eval.NewConjunctionFilter(input, conditions...)
	next := rest(filter.Output())
	return func() error {
		if passed, err := filter.Apply(); !passed {
			return err
		}
		return next()
	}
}

func compileProject(input *eval.DataChunk, step *physical.Project, rest operator.Continuation) operator.Step {
	if c, ok := step.Value.(*expr.Column); ok && c.T == step.Column.T {
		input.DefineAlias(step.Column, c)
		return rest(input)
	}
	return defineColumn(input, step.Column, eval.Compile(input, step.Value), rest)
}

// defineColumn returns the step that adds c to input, with the values of evaluate.
func defineColumn(input *eval.DataChunk, c *expr.Column, evaluate eval.Evaluator, rest operator.Continuation) operator.Step {
	slot := input.Define(c)
	next := rest(input)
	return func() error {
		values, err := evaluate()
		if err != nil {
			return err
		}
		slot.Set(values)
		return next()
	}
}

// compileExpand returns the step that repeats each row step.Count times, and numbers the copies in step.Index.
func compileExpand(input *eval.DataChunk, step *physical.Expand, rest operator.Continuation) operator.Step {
	worker, evaluateCount, output := input.Worker(), eval.Compile(input, step.Count), input.Derive()
	indexSlot, copyIndexes := output.Define(step.Index), &column.Vector{Type: step.Index.T}
	next := rest(output)
	var rowIndexes []int32
	flush := func() error {
		if err := worker.Context.Err(); err != nil || len(rowIndexes) == 0 {
			return err
		}
		output.SetRowIndexes(rowIndexes)
		indexSlot.Set(copyIndexes)
		err := next()
		rowIndexes, copyIndexes.Ints = rowIndexes[:0], copyIndexes.Ints[:0]
		return err
	}
	return func() error {
		counts, err := evaluateCount()
		if err != nil {
			return err
		}
		for row, count := range counts.Ints {
			for i := int64(0); i < count && !counts.IsNull(row); i++ {
				rowIndexes, copyIndexes.Ints = append(rowIndexes, int32(row)), append(copyIndexes.Ints, i)
				if len(rowIndexes) < worker.BatchSize.MaxRows() {
					continue
				}
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return flush()
	}
}
