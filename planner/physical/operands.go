package physical

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
)

// StepExpressions returns the expressions that step evaluates.
func StepExpressions(step Step) []expr.Expr {
	switch step := step.(type) {
	case *Filter:
		return []expr.Expr{step.Condition}
	case *Project:
		return []expr.Expr{step.Value}
	case *Expand:
		return []expr.Expr{step.Count}
	case *WindowValue:
		return []expr.Expr{step.Row, step.From.Columns[0]}
	case *WindowBound:
		return []expr.Expr{step.Within.Start, step.Within.End, step.Condition}
	case *WindowAggregate:
		exprs := step.Aggregate.Arguments()
		for _, rows := range step.Ranges {
			exprs = append(exprs, rows.Start, rows.End)
		}
		return exprs
	default:
		probe := step.(*Probe)
		exprs := slices.Clone(probe.Conditions)
		for _, key := range probe.Keys {
			exprs = append(exprs, key.Probe, key.Build)
		}
		return exprs
	}
}

// SinkExpressions returns the expressions that sink evaluates.
func SinkExpressions(sink Sink) []expr.Expr {
	var exprs []expr.Expr
	switch sink := sink.(type) {
	case *Sort:
		for _, key := range sink.Keys {
			exprs = append(exprs, key.Column)
		}
	case *Aggregate:
		for _, key := range sink.Keys {
			exprs = append(exprs, key.Value)
		}
		for _, aggregate := range sink.Aggregates {
			exprs = append(exprs, aggregate.Arguments()...)
		}
	}
	return exprs
}
