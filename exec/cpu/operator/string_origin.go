package operator

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// MustCloneStrings reports whether the values of e at the end of pipeline may be substrings of a larger
// buffer, such as a file reader's or a function's. A sink that keeps only some rows must clone those, or
// it keeps whole buffers alive while it is charged for the substrings. Strings of stored tables need no copy.
func MustCloneStrings(pipeline *physical.Pipeline, e expr.Expr) bool {
	if e.Type().Physical() != column.PhysicalString {
		return false
	}
	c := eval.UnderlyingColumn(e)
	if c == nil {
		return true
	}
	var scans []*physical.StageScan
	switch source := pipeline.Source.(type) {
	case *physical.TableScan:
		if ColumnIndex(source.Columns, c) >= 0 {
			return false
		}
	case *physical.StageScan:
		scans = append(scans, source)
	case *physical.MatchScan:
		scans = append(scans, source.Probe.Build)
	}
	for _, step := range pipeline.Steps {
		switch step := step.(type) {
		case *physical.Project:
			if step.Column.ID == c.ID {
				return MustCloneStrings(pipeline, step.Value)
			}
		case *physical.Probe:
			scans = append(scans, step.Build)
		}
	}
	for _, scan := range scans {
		if i := ColumnIndex(scan.Columns, c); i >= 0 {
			return mustCloneOutput(scan.Stage, scan.Stage.Columns[scan.Indexes[i]])
		}
	}
	return true
}

// mustCloneOutput is MustCloneStrings for an output column of stage.
func mustCloneOutput(stage *physical.Stage, c *expr.Column) bool {
	if stage.Engine != physical.CPU || stage.InRecursiveLoop {
		return true
	}
	if _, isAggregate := stage.Sink.(*physical.Aggregate); isAggregate {
		return false // It has cloned its keys and states.
	}
	return slices.ContainsFunc(stage.Pipelines, func(p *physical.Pipeline) bool { return !p.Discard && MustCloneStrings(p, c) })
}
