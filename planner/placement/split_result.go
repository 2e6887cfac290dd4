package placement

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/lower"
	"github.com/gsqld/gsqld/planner/physical"
)

// splitFinalProjections moves the result columns that need the CPU, and that no filter, join or sort
// depends on, into a new final stage. It returns the plan's last stage, and whether that stage has only
// projections.
func splitFinalProjections(result *physical.Stage) (last *physical.Stage, projectionOnly bool) {
	if generic.Is[*physical.Aggregate](result.Sink) {
		return result, false
	}
	trailing := findFinalProjections(result)
	var deferred []physical.Step
	var deferredColumns, reads expr.Set
	var inputs []*expr.Column
	for _, step := range trailing {
		if findCPUOnlyFunction(step.Value) != nil || expr.ReferencedColumns(step.Value).Overlaps(deferredColumns) {
			deferred = append(deferred, step)
			deferredColumns.Add(step.Column)
		}
	}
	if len(deferred) == 0 || expr.ReferencedColumns(physical.SinkExpressions(result.Sink)...).Overlaps(deferredColumns) {
		return result, false
	}
	if isProjectionOnly(result, len(trailing)) {
		return result, true
	}

	addInput := func(e expr.Expr) {
		if c, ok := e.(*expr.Column); ok && !deferredColumns.Has(c) && !reads.Has(c) {
			reads.Add(c)
			inputs = append(inputs, c)
		}
	}
	for _, c := range result.Columns {
		addInput(c)
	}
	for _, step := range deferred {
		expr.Walk(step.(*physical.Project).Value, addInput)
	}
	for _, pipeline := range result.Pipelines {
		pipeline.Steps = slices.DeleteFunc(pipeline.Steps, func(s physical.Step) bool { return slices.Contains(deferred, s) })
	}
	columns := result.Columns
	result.Columns = inputs
	return lower.NewMaterializeStage(result.NewScan(), deferred, columns, result.EstimatedRows), true
}

// findFinalProjections returns the projections that end every pipeline that feeds the sink of stage.
func findFinalProjections(stage *physical.Stage) []*physical.Project {
	var trailing []*physical.Project
	for _, step := range slices.Backward(stage.Pipelines[len(stage.Pipelines)-1].Steps) {
		compute, ok := step.(*physical.Project)
		lacksStep := func(p *physical.Pipeline) bool { return !p.Discard && !slices.Contains(p.Steps, step) }
		if !ok || slices.ContainsFunc(stage.Pipelines, lacksStep) {
			break
		}
		trailing = append(trailing, compute)
	}
	slices.Reverse(trailing)
	return trailing
}

// isProjectionOnly reports whether stage only applies projectionCount projections to another stage's
// rows.
func isProjectionOnly(stage *physical.Stage, projectionCount int) bool {
	collect, ok := stage.Sink.(*physical.Materialize)
	first := stage.Pipelines[0]
	return ok && collect.Limit == physical.Unlimited() && len(stage.Pipelines) == 1 &&
		generic.Is[*physical.StageScan](first.Source) && len(first.Steps) == projectionCount
}
