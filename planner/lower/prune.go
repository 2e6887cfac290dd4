package lower

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// PruneColumns is projection pushdown: it removes the columns, steps and stages that result does not
// depend on, and returns the plan of the rest. It is not optional: as in PostgreSQL, an unused column
// raises no error.
func PruneColumns(result *physical.Stage) *physical.Plan {
	consumers := map[*physical.Stage][]*physical.StageScan{}
	for _, stage := range slices.Backward(sortStages(result)) {
		if stage != result {
			if len(consumers[stage]) == 0 {
				continue
			}
			pruneStageColumns(stage, consumers[stage])
		}
		for _, scan := range pruneStage(stage) {
			consumers[scan.Stage] = append(consumers[scan.Stage], scan)
		}
	}
	stages := sortStages(result)
	assignLoopStages(stages)
	return &physical.Plan{Stages: stages}
}

// sortStages returns result and its dependencies in topological order, and numbers them.
func sortStages(result *physical.Stage) []*physical.Stage {
	var stages []*physical.Stage
	seen := map[*physical.Stage]bool{}
	var visit func(*physical.Stage)
	visit = func(stage *physical.Stage) {
		if seen[stage] {
			return
		}
		seen[stage] = true
		for _, input := range stage.Dependencies() {
			visit(input)
		}
		stage.Number = len(stages)
		stages = append(stages, stage)
	}
	visit(result)
	return stages
}

// pruneStageColumns reduces the columns of stage to those that consumers read, and updates their
// indexes.
func pruneStageColumns(stage *physical.Stage, consumers []*physical.StageScan) {
	keep := make([]bool, len(stage.Columns))
	for _, consumer := range consumers {
		for _, index := range consumer.Indexes {
			keep[index] = true
		}
	}
	if sink, ok := stage.Sink.(*physical.Aggregate); ok {
		for i := range sink.Keys {
			keep[i] = true
		}
		sink.Aggregates = selectItems(sink.Aggregates, keep[len(sink.Keys):])
	}
	stage.Columns = selectItems(stage.Columns, keep)

	newIndexes, next := make([]int, len(keep)), 0
	for i := range keep {
		if newIndexes[i] = next; keep[i] {
			next++
		}
	}
	for _, consumer := range consumers {
		for i, index := range consumer.Indexes {
			consumer.Indexes[i] = newIndexes[index]
		}
	}
}

func selectItems[T any](items []T, keep []bool) []T {
	var result []T
	for i, item := range items {
		if keep[i] {
			result = append(result, item)
		}
	}
	return result
}

// pruneStage does a liveness analysis from the sink back to the sources, removes the dead steps and
// columns, and returns the stage's scans of other stages.
func pruneStage(stage *physical.Stage) []*physical.StageScan {
	live := expr.SetOf(stage.Columns...)
	if sort, ok := stage.Sink.(*physical.Sort); ok {
		sort.Positions = slices.DeleteFunc(slices.Clone(sort.Positions), func(p expr.Position) bool { return !live.Has(p.Column) })
	}
	live.AddReferences(physical.SinkExpressions(stage.Sink)...)
	for _, pipeline := range slices.Backward(stage.Pipelines) {
		keep := make([]bool, len(pipeline.Steps))
		for i, step := range slices.Backward(pipeline.Steps) {
			if keep[i] = isLive(step, live); keep[i] {
				live.AddReferences(physical.StepExpressions(step)...)
			}
		}
		pipeline.Steps = selectItems(pipeline.Steps, keep)
	}

	var scans []*physical.StageScan
	pruneStageScan := func(scan *physical.StageScan) {
		if !slices.Contains(scans, scan) {
			scan.Columns, scan.Indexes = pruneScanColumns(scan.Columns, scan.Indexes, live)
			scans = append(scans, scan)
		}
	}
	for _, pipeline := range stage.Pipelines {
		switch source := pipeline.Source.(type) {
		case *physical.TableScan:
			source.Columns, source.Indexes = pruneScanColumns(source.Columns, source.Indexes, live)
			if source.Position != nil && !live.Has(source.Position) {
				source.Position = nil
			}
		case *physical.VirtualScan:
			source.Columns, source.Indexes = pruneScanColumns(source.Columns, source.Indexes, live)
		case *physical.StageScan:
			pruneStageScan(source)
		case *physical.RecursiveCTE:
			scans = append(scans, source.Seed, source.Step)
		}
		for _, step := range pipeline.Steps {
			if scan := physical.GetStageScan(step); scan != nil {
				pruneStageScan(scan)
			}
		}
	}
	return scans
}

// isLive reports whether step changes the row count, has side effects or defines a live column.
func isLive(step physical.Step, live expr.Set) bool {
	switch step := step.(type) {
	case *physical.Project:
		return live.Has(step.Column) || expr.IsVolatile(step.Value)
	case *physical.WindowValue:
		return live.Has(step.Column)
	case *physical.WindowBound:
		return live.Has(step.Column)
	case *physical.WindowAggregate:
		return live.Has(step.Aggregate.Column)
	case *physical.Probe:
		switch step.Kind {
		case physical.Mark:
			return live.Has(step.Mark)
		case physical.Single:
			return slices.ContainsFunc(step.Build.Columns, live.Has)
		}
	}
	return true
}

func pruneScanColumns(columns []*expr.Column, indexes []int, live expr.Set) ([]*expr.Column, []int) {
	keep := make([]bool, len(columns))
	for i, c := range columns {
		keep[i] = live.Has(c)
	}
	return selectItems(columns, keep), selectItems(indexes, keep)
}
