// Package placement assigns each stage of a physical plan to the CPU or the GPU, and records the reason
// for each stage that stays on the CPU. It is the only place where that is decided, so EXPLAIN can show
// it. A stage that the GPU can run only in part is split in two.
package placement

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/lower"
	"github.com/gsqld/gsqld/planner/physical"
)

const (
	// minGPURows is the input size below which the CPU finishes before a kernel is compiled and
	// launched.
	minGPURows = 100_000
	// maxKernelNodes limits the expression nodes of one pipeline, and therefore its kernel's compile
	// time.
	maxKernelNodes = 2000
)

// Mode is the setting gsql.engine.
type Mode uint8

// The modes.
const (
	Auto Mode = iota
	ForceGPU
	ForceCPU
)

// Options is what placement depends on besides the plan. See planner.Options.
type Options struct {
	Mode           Mode
	GPUUnavailable string
	Export         bool
}

// workload summarizes a stage and all the stages that it depends on.
type workload struct{ readsTable, isLarge bool }

// AssignEngines sets each stage's engine, after splitting off the parts that need the CPU. It modifies
// plan. With ForceGPU, it returns 0A000 if a stage that reads a table cannot run on the GPU.
func AssignEngines(plan *physical.Plan, opts Options) (*physical.Plan, error) {
	if opts.Mode == ForceCPU {
		return assignAllToCPU(plan, "gsql.engine is cpu"), nil
	}
	total := summarizeWorkloads(plan)[len(plan.Stages)-1]
	switch required := opts.Mode == ForceGPU && total.readsTable; {
	case opts.GPUUnavailable != "" && required:
		return nil, newGPUUnsupportedError(opts.GPUUnavailable)
	case opts.GPUUnavailable != "":
		return assignAllToCPU(plan, opts.GPUUnavailable), nil
	case required || opts.Export:
	case !total.isLarge:
		return assignAllToCPU(plan, "the input is small"), nil
	case opts.Mode == Auto && len(plan.Stages) == 1 && isPlainCopy(plan.Stages[0]):
		return assignAllToCPU(plan, "rows are only copied"), nil
	}

	result, finishesOnCPU := splitFinalProjections(plan.Stages[len(plan.Stages)-1])
	for _, stage := range plan.Stages {
		if splitHostSources(stage); opts.Mode == Auto {
			splitGPUPrefix(stage)
		}
	}
	plan = lower.PruneColumns(result)
	plan.AllowCPUFallback = opts.Mode == Auto
	workloads := summarizeWorkloads(plan)
	feedsGPUStage := make([]bool, len(plan.Stages))
	for i, stage := range slices.Backward(plan.Stages) {
		required := opts.Mode == ForceGPU && workloads[i].readsTable
		stage.Reason = gpuUnsupportedReason(stage)
		switch {
		case stage.Reason != "" && required && (stage != result || !finishesOnCPU):
			return nil, newGPUUnsupportedError(stage.Reason)
		case stage.Reason != "":
		case required || workloads[i].isLarge || workloads[i].readsTable && feedsGPUStage[i] || opts.Export && stage == result:
			stage.Engine = physical.GPU
			for _, input := range stage.Inputs() {
				feedsGPUStage[input.Number] = true
			}
		default:
			stage.Reason = "the input is small"
		}
	}
	return plan, nil
}

func assignAllToCPU(plan *physical.Plan, reason string) *physical.Plan {
	for _, stage := range plan.Stages {
		stage.Reason = reason
	}
	return plan
}

func newGPUUnsupportedError(reason string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "the query cannot run on the GPU: %s", reason).
		WithHint("SET gsql.engine = auto lets the CPU do what the GPU cannot.")
}

// summarizeWorkloads returns the workload of each stage. Rows generated on the host never make one
// large, because uploading them costs more than the GPU saves.
func summarizeWorkloads(plan *physical.Plan) []workload {
	workloads := make([]workload, len(plan.Stages))
	for i, stage := range plan.Stages {
		w := &workloads[i]
		for _, input := range stage.Dependencies() {
			w.readsTable = w.readsTable || workloads[input.Number].readsTable
			w.isLarge = w.isLarge || workloads[input.Number].isLarge
		}
		for _, pipeline := range stage.Pipelines {
			switch source := pipeline.Source.(type) {
			case *physical.TableScan:
				w.readsTable, w.isLarge = true, w.isLarge || source.Table.Rows >= minGPURows
			case *physical.Series:
				w.isLarge = w.isLarge || source.Count >= minGPURows
			}
			w.isLarge = w.isLarge || w.readsTable && pipeline.EstimatedRows >= minGPURows
		}
	}
	return workloads
}

func isPlainCopy(stage *physical.Stage) bool {
	return generic.Is[*physical.Materialize](stage.Sink) &&
		!slices.ContainsFunc(stage.Pipelines, func(p *physical.Pipeline) bool { return len(p.Steps) > 0 })
}

// gpuUnsupportedReason returns why the GPU cannot run stage, or "" if it can.
func gpuUnsupportedReason(stage *physical.Stage) string {
	if stage.InRecursiveLoop || len(stage.Recursions()) > 0 {
		return "a recursive query runs only on the CPU"
	}
	if name := findCPUOnlyAggregate(stage); name != "" {
		return name + " runs only on the CPU"
	}
	for _, pipeline := range stage.Pipelines {
		if scan, ok := pipeline.Source.(*physical.VirtualScan); ok {
			return fmt.Sprintf("the rows of %s are made on the host", scan.Relation.Name)
		}
		exprs, nodeCount := physical.SinkExpressions(stage.Sink), 0
		for _, step := range pipeline.Steps {
			exprs = append(exprs, physical.StepExpressions(step)...)
		}
		for _, e := range exprs {
			if f := findCPUOnlyFunction(e); f != nil {
				return describeFunction(f) + " runs only on the CPU"
			}
			nodeCount += expr.Size(e)
		}
		if nodeCount > maxKernelNodes {
			return fmt.Sprintf("a pipeline has more than %d expression nodes", maxKernelNodes)
		}
	}
	return ""
}

// findCPUOnlyAggregate returns the name of an aggregate in stage that the GPU engine lacks, or "".
func findCPUOnlyAggregate(stage *physical.Stage) string {
	var aggregates []expr.Aggregate
	if sink, ok := stage.Sink.(*physical.Aggregate); ok {
		aggregates = slices.Clone(sink.Aggregates)
	}
	for _, pipeline := range stage.Pipelines {
		for _, step := range pipeline.Steps {
			if reduce, ok := step.(*physical.WindowAggregate); ok {
				aggregates = append(aggregates, reduce.Aggregate)
			}
		}
	}
	for _, a := range aggregates {
		if a.Op.IsOrdered() {
			return a.Op.String()
		}
	}
	return ""
}

// findCPUOnlyFunction returns a function in e that has no device body, or nil.
func findCPUOnlyFunction(e expr.Expr) (found *function.Function) {
	expr.Walk(e, func(e expr.Expr) {
		if call, ok := e.(*expr.Call); ok && call.Func.Device == "" && !call.Func.BinaryCoercible {
			found = call.Func
		}
	})
	return found
}

func describeFunction(f *function.Function) string {
	switch {
	case f.Name == function.CastName:
		return fmt.Sprintf("the cast from %s to %s", f.Args[0].ID, f.Result.ID)
	case expr.IsOperator(f.Name):
		return "operator " + f.Name
	default:
		return "function " + f.Name
	}
}
