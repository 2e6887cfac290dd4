package placement

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/lower"
	"github.com/gsqld/gsqld/planner/physical"
)

// maxDownloadFraction is the largest fraction of a table's rows that is worth copying from the GPU to
// the CPU.
const maxDownloadFraction = 0.1

// splitHostSources moves a source that runs on the host, with its leading filters and projections, into
// a separate stage if it would keep a join or a table scan off the GPU. A recursion stays in the stage
// of its LIMIT, which may be its only termination condition.
func splitHostSources(stage *physical.Stage) {
	collect, collects := stage.Sink.(*physical.Materialize)
	for _, pipeline := range stage.Pipelines {
		hasJoin := slices.ContainsFunc(pipeline.Steps, func(step physical.Step) bool { return physical.GetStageScan(step) != nil })
		if len(stage.Pipelines) == 1 && !hasJoin {
			return
		}
		stepCount := slices.IndexFunc(pipeline.Steps, func(step physical.Step) bool {
			return !generic.Is[*physical.Filter](step) && !generic.Is[*physical.Project](step)
		})
		if stepCount < 0 {
			stepCount = len(pipeline.Steps)
		}
		switch source := pipeline.Source.(type) {
		case *physical.VirtualScan:
			splitPipeline(pipeline, stepCount, float64(source.Relation.EstimatedRows))
		case *physical.RecursiveCTE:
			if !collects || collect.Limit.Count == physical.NoLimit {
				splitPipeline(pipeline, stepCount, source.Seed.Stage.EstimatedRows+source.Step.Stage.EstimatedRows)
			}
		}
	}
}

// splitGPUPrefix moves the filters and joins that precede a CPU-only operation into a separate stage
// for the GPU, if they keep few rows of a large table.
func splitGPUPrefix(stage *physical.Stage) {
	pipeline := stage.Pipelines[0]
	scan, ok := pipeline.Source.(*physical.TableScan)
	if !ok || len(stage.Pipelines) > 1 || stage.InRecursiveLoop || scan.Table.Rows < minGPURows || gpuUnsupportedReason(stage) == "" {
		return
	}
	var gpuSteps, cpuSteps []physical.Step
	available, selectivity := expr.SetOf(listSourceColumns(scan)...), 1.0
	for _, step := range pipeline.Steps {
		all := expr.NewAnd(physical.StepExpressions(step)...)
		canMoveEarlier := generic.Is[*physical.Filter](step) && expr.IsMovable(all) && expr.ReferencedColumns(all).IsSubsetOf(available)
		if findCPUOnlyFunction(all) != nil || len(cpuSteps) > 0 && !canMoveEarlier {
			cpuSteps = append(cpuSteps, step)
			continue
		}
		gpuSteps, available, selectivity = append(gpuSteps, step), available.Union(expr.SetOf(listStepColumns(step)...)), selectivity*getStepSelectivity(step)
	}
	rows := selectivity * float64(scan.Table.Rows)
	if len(cpuSteps) == 0 {
		rows = pipeline.EstimatedRows
	}
	if max(rows, pipeline.EstimatedRows) <= maxDownloadFraction*float64(scan.Table.Rows) {
		pipeline.Steps = slices.Concat(gpuSteps, cpuSteps)
		splitPipeline(pipeline, len(gpuSteps), rows)
	}
}

func getStepSelectivity(step physical.Step) float64 {
	switch step := step.(type) {
	case *physical.Filter:
		return step.Selectivity
	case *physical.Probe:
		if step.Kind == physical.Inner || step.Kind == physical.Semi {
			return step.Selectivity
		}
	}
	return 1
}

// splitPipeline moves the source and first stepCount steps of pipeline into a new stage, estimated at
// rows, and makes pipeline scan that stage.
func splitPipeline(pipeline *physical.Pipeline, stepCount int, rows float64) {
	columns := slices.Clone(listSourceColumns(pipeline.Source))
	for _, step := range pipeline.Steps[:stepCount] {
		columns = append(columns, listStepColumns(step)...)
	}
	first := lower.NewMaterializeStage(pipeline.Source, pipeline.Steps[:stepCount], columns, max(rows, 1))
	pipeline.Source, pipeline.Steps = first.NewScan(), pipeline.Steps[stepCount:]
}

func listSourceColumns(source physical.Source) []*expr.Column {
	switch source := source.(type) {
	case *physical.VirtualScan:
		return source.Columns
	case *physical.RecursiveCTE:
		return source.Columns
	default:
		scan := source.(*physical.TableScan)
		if scan.Position != nil {
			return append(slices.Clip(scan.Columns), scan.Position)
		}
		return scan.Columns
	}
}

// listStepColumns returns the columns that step defines. step must be in a pipeline that scans a table.
func listStepColumns(step physical.Step) []*expr.Column {
	switch step := step.(type) {
	case *physical.Project:
		return []*expr.Column{step.Column}
	case *physical.Expand:
		return []*expr.Column{step.Index}
	case *physical.Probe:
		switch step.Kind {
		case physical.Mark:
			return []*expr.Column{step.Mark}
		case physical.Inner, physical.Outer, physical.Single:
			return step.Build.Columns
		}
	}
	return nil
}
