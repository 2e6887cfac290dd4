// Package cpu runs the stages of a physical plan on the host's cores. It is a vectorized, push-based
// engine with morsel-driven parallelism.
//
// A stage is pipelines that end in one sink. A pipeline's source is divided into morsels, which workers
// claim one at a time. Each worker compiles its own copy of the pipeline, a chain of operator.Step
// closures over eval.DataChunk values that it refills for every batch. Workers share only join tables,
// window relations and the sink. Work that is too small to divide runs on the calling goroutine.
//
// This package schedules stages and pipelines, and connects their operators. The operators are in the
// packages eval, join, aggregate, sort and window, behind the interfaces of package operator.
package cpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/exec/cpu/aggregate"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/exec/cpu/join"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/exec/cpu/sort"
	"github.com/gsqld/gsqld/exec/cpu/window"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// Options configure one run. Zero values are the defaults.
type Options struct {
	Workers   int
	BatchRows int
	// Memory is charged for what the stage holds while it runs. The caller charges for what emit retains.
	Memory *buffer.Reservation
	// Profile, if set, is the plan's profile. It receives the measurements of the stages in a recursion's loop.
	Profile *physical.Profile
}

// Run passes the output of stage to emit, which it may call from any goroutine. inputs has the output
// of each of stage.Inputs(). profile may be nil.
func Run(ctx context.Context, stage *physical.Stage, inputs map[*physical.Stage][]*column.Batch, opts Options,
	profile *physical.StageProfile, emit column.Emit,
) (err error) {
	defer sqlerr.Recover(&err)
	e := newStageExecutor(stage, inputs, opts, profile, emit)
	defer e.stage.Memory.ShrinkTo(0)
	return e.run(ctx)
}

// stageExecutor runs the pipelines of one stage in order, and owns the state that they share.
type stageExecutor struct {
	stage   *operator.StageContext
	inputs  map[*physical.Stage][]*column.Batch
	options Options
	// A join table or window relation is built once, however many pipelines contain its step.
	joinTables      map[*physical.Probe]*join.Table
	windowRelations map[physical.Step]*window.Relation
	// nextMorselIndex continues across pipelines, so that morsel indexes give the stage's row order.
	nextMorselIndex int64
}

func newStageExecutor(plan *physical.Stage, inputs map[*physical.Stage][]*column.Batch, opts Options,
	profile *physical.StageProfile, emit column.Emit,
) *stageExecutor {
	if profile == nil {
		profile = &physical.StageProfile{}
	}
	if len(profile.Pipelines) != len(plan.Pipelines) {
		profile.Pipelines = make([]physical.PipelineProfile, len(plan.Pipelines))
	}
	scheduler := morsel.Scheduler{Workers: cmp.Or(opts.Workers, runtime.GOMAXPROCS(0)), BatchRows: cmp.Or(opts.BatchRows, column.BatchRows)}
	if isOrderSensitive(plan) {
		scheduler.Workers = 1
	}
	stage := &operator.StageContext{
		Plan: plan, Scheduler: scheduler, Memory: accounting.NewTracker(opts.Memory), Hasher: rowkey.NewHasher(), Profile: profile,
		Emit: func(batch *column.Batch) error {
			profile.Rows += int64(batch.Rows)
			return emit(batch)
		},
	}
	return &stageExecutor{
		stage: stage, inputs: inputs, options: opts,
		joinTables: map[*physical.Probe]*join.Table{}, windowRelations: map[physical.Step]*window.Relation{},
	}
}

// isOrderSensitive reports whether the result of stage depends on its morsels being processed in order.
func isOrderSensitive(stage *physical.Stage) bool {
	if sink, ok := stage.Sink.(*physical.Aggregate); ok &&
		slices.ContainsFunc(sink.Aggregates, func(a expr.Aggregate) bool { return a.Op.IsOrdered() }) {
		return true
	}
	for _, pipeline := range stage.Pipelines {
		for _, step := range pipeline.Steps {
			if compute, ok := step.(*physical.Project); ok && expr.Any(compute.Value, isOrderSensitiveCall) {
				return true
			}
		}
	}
	return false
}

func isOrderSensitiveCall(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	return ok && call.Func.OrderSensitive
}

// run executes the stage once, and adds the elapsed time to its profile.
func (e *stageExecutor) run(ctx context.Context) error {
	defer func(start time.Time) { e.stage.Profile.Time += time.Since(start) }(time.Now())
	if err := e.runPipelines(ctx); !errors.Is(err, errLimitReached) {
		return err
	}
	return nil
}

func (e *stageExecutor) runPipelines(ctx context.Context) error {
	var sink operator.Sink
	switch plan := e.stage.Plan.Sink.(type) {
	case *physical.Materialize:
		if plan.Limit.Count == 0 {
			return nil
		}
		sink = newMaterializeSink(e.stage, plan)
	case *physical.Sort:
		if plan.Limit.Count == 0 {
			return nil
		}
		sink = sort.NewSink(e.stage, plan)
	case *physical.Aggregate:
		sink = aggregate.NewSink(e.stage, plan)
	default:
		panic(fmt.Sprintf("the CPU engine has no sink %T", plan))
	}
	e.nextMorselIndex = 0
	for i, pipeline := range e.stage.Plan.Pipelines {
		if err := e.prepareWindowRelations(ctx, pipeline); err != nil {
			return err
		}
		if err := e.runPipeline(ctx, lowerRecursion(e, pipeline), sink, &e.stage.Profile.Pipelines[i]); err != nil {
			return err
		}
	}
	return sink.Finalize(ctx)
}

func (e *stageExecutor) prepareWindowRelations(ctx context.Context, pipeline *physical.Pipeline) error {
	for _, step := range pipeline.Steps {
		scan := physical.GetStageScan(step)
		if _, isJoin := step.(*physical.Probe); isJoin || scan == nil || e.windowRelations[step] != nil {
			continue
		}
		relation, err := window.Prepare(ctx, e.stage, step, e.inputs[scan.Stage])
		if err != nil {
			return err
		}
		e.windowRelations[step] = relation
	}
	return nil
}

// getJoinTable returns the table of probe, and builds it on the first call.
func (e *stageExecutor) getJoinTable(ctx context.Context, probe *physical.Probe, estimatedProbeRows int64) (*join.Table, error) {
	if table, ok := e.joinTables[probe]; ok {
		return table, nil
	}
	table, err := join.Build(ctx, e.stage, probe, e.inputs[probe.Build.Stage], estimatedProbeRows)
	if err == nil {
		e.joinTables[probe] = table
	}
	return table, err
}
