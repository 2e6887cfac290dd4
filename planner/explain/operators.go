package explain

import (
	"fmt"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// formatPipeline returns a line for each operator of pipeline, from its source to the sink of stage.
func (f *formatter) formatPipeline(stage *physical.Stage, pipeline *physical.Pipeline) []string {
	operators := []string{f.formatSource(pipeline.Source)}
	for _, step := range pipeline.Steps {
		operators = append(operators, f.formatStep(step))
	}
	if pipeline.Discard {
		return append(operators, "Discard")
	}
	return append(operators, f.formatSink(stage))
}

func (f *formatter) formatSource(source physical.Source) string {
	switch s := source.(type) {
	case *physical.TableScan:
		scan := "Scan " + s.Table.Name + f.formatColumnList(s.Columns)
		if s.Position != nil {
			scan += " with " + f.formatColumn(s.Position)
		}
		return scan
	case *physical.VirtualScan:
		return "Scan " + s.Relation.Name + f.formatColumnList(s.Columns)
	case *physical.Series:
		return fmt.Sprintf("Series of %d (%s)", s.Count, f.formatColumn(s.Index))
	case *physical.StageScan:
		return "Scan " + f.formatStageScan(s)
	case *physical.RecursiveCTE:
		text := fmt.Sprintf("Recursion%s from stage %d, repeating %s", f.formatColumnList(s.Columns), s.Seed.Stage.Number+1,
			formatList(s.Loop, func(stage *physical.Stage) string { return fmt.Sprint("stage ", stage.Number+1) }))
		if s.Distinct {
			text += ", without duplicates"
		}
		return text
	default:
		scan := s.(*physical.MatchScan)
		return "Scan " + f.formatStageScan(scan.Probe.Build) + " with " + f.formatColumn(scan.Matched)
	}
}

func (f *formatter) formatStageScan(scan *physical.StageScan) string {
	return fmt.Sprintf("stage %d%s", scan.Stage.Number+1, f.formatColumnList(scan.Columns))
}

func (f *formatter) formatStep(step physical.Step) string {
	switch s := step.(type) {
	case *physical.Filter:
		return "Filter " + f.formatExpr(s.Condition)
	case *physical.Project:
		return "Project " + f.formatAssignment(s.Assignment)
	case *physical.Expand:
		return fmt.Sprintf("Expand %s times (%s)", f.formatExpr(s.Count), f.formatColumn(s.Index))
	case *physical.WindowValue:
		return fmt.Sprintf("WindowValue %s := row %s of %s", f.formatColumn(s.Column), f.formatExpr(s.Row), f.formatStageScan(s.From))
	case *physical.WindowBound:
		return fmt.Sprintf("WindowBound %s := first of rows %s of %s where %s",
			f.formatColumn(s.Column), f.formatRowRange(s.Within), f.formatStageScan(s.From), f.formatExpr(s.Condition))
	case *physical.WindowAggregate:
		return fmt.Sprintf("WindowAggregate %s over rows %s of %s", f.formatAggregate(s.Aggregate), formatList(s.Ranges, f.formatRowRange), f.formatStageScan(s.From))
	default:
		return f.formatProbe(s.(*physical.Probe))
	}
}

func (f *formatter) formatRowRange(rows expr.RowRange) string {
	return fmt.Sprintf("[%s, %s)", f.formatExpr(rows.Start), f.formatExpr(rows.End))
}

func (f *formatter) formatProbe(p *physical.Probe) string {
	kind := [...]string{
		physical.Inner: "Inner", physical.Outer: "Outer", physical.Single: "Single",
		physical.Semi: "Semi", physical.Anti: "Anti", physical.Mark: "Mark",
	}[p.Kind]
	text := kind + " join with " + f.formatStageScan(p.Build) + formatClause(" on ", p.Keys, f.formatJoinKey)
	if len(p.Conditions) > 0 {
		text += " where " + f.formatExpr(expr.NewAnd(p.Conditions...))
	}
	if p.Mark != nil {
		text += " giving " + f.formatColumn(p.Mark)
	}
	if p.TrackMatches {
		text += ", tracking matches"
	}
	return text
}

func (f *formatter) formatJoinKey(key physical.JoinKey) string {
	if key.NullsEqual {
		return f.formatExpr(&expr.NotDistinct{Left: key.Probe, Right: key.Build})
	}
	return f.formatExpr(key.Probe) + " = " + f.formatColumn(key.Build)
}

func (f *formatter) formatSink(stage *physical.Stage) string {
	switch s := stage.Sink.(type) {
	case *physical.Aggregate:
		return f.formatAggregation(s.Aggregates, s.Keys)
	case *physical.Sort:
		return "Sort" + f.formatColumnList(stage.Columns) + formatClause(" by ", s.Keys, f.formatSortKey) + formatLimit(s.Limit)
	default:
		return "Materialize" + f.formatColumnList(stage.Columns) + formatLimit(s.(*physical.Materialize).Limit)
	}
}

func (f *formatter) formatAggregation(aggregates []expr.Aggregate, keys []expr.Assignment) string {
	return "Aggregate" + formatClause(" ", aggregates, f.formatAggregate) + formatClause(" by ", keys, f.formatAssignment)
}

func (f *formatter) formatAggregate(a expr.Aggregate) string {
	arg := "*"
	if a.Arg != nil {
		arg = formatList(a.Arguments(), f.formatExpr)
	}
	if a.Distinct != nil {
		arg = "DISTINCT " + arg
	}
	arg += formatClause(" ORDER BY ", a.Order, f.formatSortKey)
	return fmt.Sprintf("%s := %s(%s)", f.formatColumn(a.Column), a.Op, arg)
}

func (f *formatter) formatSortKey(key expr.SortKey) string {
	text := f.formatColumn(key.Column)
	if key.Descending {
		text += " DESC"
	}
	switch {
	case key.NullsFirst == key.Descending:
		return text
	case key.NullsFirst:
		return text + " NULLS FIRST"
	default:
		return text + " NULLS LAST"
	}
}

func formatLimit(w physical.LimitOffset) (text string) {
	if w.Count != physical.NoLimit {
		text = fmt.Sprintf(" limit %d", w.Count)
	}
	if w.Offset > 0 {
		text += fmt.Sprintf(" offset %d", w.Offset)
	}
	return text
}

func (f *formatter) formatAssignment(a expr.Assignment) string {
	value := f.formatExpr(a.Value)
	return f.formatColumn(a.Column) + " := " + value
}
