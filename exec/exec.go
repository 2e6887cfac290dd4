// Package exec executes a physical plan. It runs the stages in order, each on the engine that the planner
// chose (exec/cpu or exec/gpu), and transfers the materialized relations between host and device. The last
// stage's rows are streamed to the caller or exported as Arrow buffers.
//
// If the plan allows it and no row has been delivered, a GPU failure moves the remaining stages to the CPU.
// Every relation is freed when the execution ends.
package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/exec/cpu"
	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/progress"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

// Config holds the engines and the memory budget of an Executor.
type Config struct {
	// GPU is nil without a GPU, in which case no plan may place a stage on it.
	GPU    *gpu.Engine
	Memory *buffer.Budget
	// BatchRows is the CPU engine's batch size, or 0 for the default.
	BatchRows int
}

// Executor runs any number of plans at once.
type Executor struct{ config Config }

// New returns an executor.
func New(config Config) *Executor { return &Executor{config} }

// Run emits a plan's result.
func (e *Executor) Run(ctx context.Context, plan *physical.Plan, emit column.Emit) (*physical.Profile, error) {
	r := e.newExecution(ctx, plan)
	return r.profile, r.execute(false, func(last *physical.Stage) error {
		if ran, err := r.tryOnGPU(last); err != nil {
			return err
		} else if !ran {
			return r.runOnCPU(last, emit)
		}
		return r.download(last, func(batch *column.Batch) error {
			r.canFallBack = false // The CPU cannot continue a result whose first rows were delivered.
			return emit(batch)
		})
	})
}

// execution is the state of one run of a plan.
type execution struct {
	Config
	ctx           context.Context
	plan          *physical.Plan
	profile       *physical.Profile
	reservation   *buffer.Reservation
	device        *gpu.Query
	hostRelations map[*physical.Stage][]*column.Batch
	uploaded      map[*physical.Stage]bool

	// canFallBack reports whether the CPU may take over after a failure of the GPU.
	canFallBack bool
	// dependsOnGPU[i] is set if stage i runs on the GPU or reads such a stage, directly or not.
	dependsOnGPU []bool
	// completed[i] is set once stage i has run.
	completed []bool
}

func (e *Executor) newExecution(ctx context.Context, plan *physical.Plan) *execution {
	return &execution{
		Config: e.config, ctx: ctx, plan: plan, profile: physical.NewProfile(plan),
		hostRelations: map[*physical.Stage][]*column.Batch{}, uploaded: map[*physical.Stage]bool{},
		canFallBack: plan.AllowCPUFallback, dependsOnGPU: findGPUDependents(plan), completed: make([]bool, len(plan.Stages)),
	}
}

// execute runs all stages but the last, passes that to finish, and frees everything.
func (r *execution) execute(needsDevice bool, finish func(last *physical.Stage) error) (err error) {
	defer sqlerr.Recover(&err)
	r.reservation = r.Memory.NewReservation()
	defer r.reservation.Release()
	if err := verifyScans(r.plan.Stages); err != nil {
		return err
	}
	progress.Of(r.ctx).Start(r.plan.EstimateRowsRead())
	if needsDevice || slices.Contains(r.dependsOnGPU, true) {
		r.device, err = r.GPU.Begin(r.ctx, r.plan, r.profile)
		switch {
		case err == nil:
			defer func() {
				// Rows that reached the host stay valid if the device fails afterwards.
				if closeErr := r.device.Close(); needsDevice || !r.plan.AllowCPUFallback {
					err = cmp.Or(err, closeErr)
				}
			}()
		case needsDevice || !r.shouldFallBack(err):
			return err
		default:
			r.fallBack(err)
		}
	}
	err = r.runStages(finish)
	if failure, ok := errors.AsType[gpuFailure](err); ok {
		r.fallBack(failure.error)
		r.discardGPUResults()
		err = r.runStages(finish)
	}
	return err
}

func (r *execution) runStages(finish func(last *physical.Stage) error) error {
	stages := r.plan.Stages
	for _, stage := range stages[:len(stages)-1] {
		if stage.InRecursiveLoop || r.completed[stage.Number] { // A repeated stage is run by its recursion.
			continue
		}
		if err := r.materializeStage(stage); err != nil {
			return err
		}
		r.completed[stage.Number] = true
		r.dropInputs(stage)
	}
	return finish(stages[len(stages)-1])
}

// dropInputs frees the host relations whose last reader is done. The inputs of a stage that depends on the GPU
// are kept, because a fallback may run that stage again.
func (r *execution) dropInputs(done *physical.Stage) {
	for _, input := range done.Inputs() {
		needs := func(s *physical.Stage) bool {
			return (s.Number > done.Number || r.dependsOnGPU[s.Number]) && slices.Contains(s.Inputs(), input)
		}
		if !slices.ContainsFunc(r.plan.Stages[input.Number:], needs) {
			r.dropRelation(input)
		}
	}
}

func (r *execution) dropRelation(stage *physical.Stage) {
	for _, batch := range r.hostRelations[stage] {
		r.reservation.Shrink(batch.Bytes())
	}
	delete(r.hostRelations, stage)
}

// verifyScans validates the stored columns that stages scan, so that neither engine reads corrupt data.
func verifyScans(stages []*physical.Stage) error {
	for _, stage := range stages {
		for _, pipeline := range stage.Pipelines {
			if scan, ok := pipeline.Source.(*physical.TableScan); ok {
				if err := scan.Table.Verify(scan.Indexes); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *execution) materializeStage(stage *physical.Stage) error {
	if ran, err := r.tryOnGPU(stage); ran || err != nil {
		return err
	}
	return r.runOnCPU(stage, r.newHostSink(stage))
}

// tryOnGPU runs a stage that is placed on the GPU, and reports whether it did.
func (r *execution) tryOnGPU(stage *physical.Stage) (bool, error) {
	if stage.Engine == physical.CPU || r.profile.Fallback != "" {
		return false, nil
	}
	err := r.runOnGPU(stage)
	if errors.Is(err, device.ErrOutOfMemory) && r.shouldFallBack(err) {
		r.fallBack(err) // The relations of earlier stages are intact, and can be downloaded.
		return false, nil
	}
	return err == nil, r.classifyGPUError(err)
}

func (r *execution) runOnGPU(stage *physical.Stage) (err error) {
	defer sqlerr.Recover(&err)
	for _, input := range stage.Inputs() {
		if input.Engine == physical.CPU {
			if err := r.upload(input); err != nil {
				return err
			}
		}
	}
	return r.device.Run(stage)
}

// download emits a relation that the GPU holds. An error of emit is not a failure of the GPU.
func (r *execution) download(stage *physical.Stage, emit column.Emit) (err error) {
	var emitErr error
	defer func() {
		if emitErr == nil {
			err = r.classifyGPUError(err)
		}
	}()
	defer sqlerr.Recover(&err)
	return r.device.Download(stage, func(batch *column.Batch) error {
		emitErr = emit(batch)
		return emitErr
	})
}

func (r *execution) upload(stage *physical.Stage) error {
	if r.uploaded[stage] {
		return nil
	}
	r.uploaded[stage] = true
	return r.device.Upload(stage, r.hostRelations[stage])
}

func (r *execution) ensureOnHost(stage *physical.Stage) error {
	switch _, isOnHost := r.hostRelations[stage]; {
	case isOnHost:
		return nil
	case r.device.Holds(stage):
		return r.download(stage, r.newHostSink(stage))
	default: // The GPU would have scanned it in place, or computed it in partitions.
		return r.runOnCPU(stage, r.newHostSink(stage))
	}
}

func (r *execution) runOnCPU(stage *physical.Stage, emit column.Emit) error {
	for _, input := range stage.Inputs() {
		if err := r.ensureOnHost(input); err != nil {
			return err
		}
	}
	if stage.Engine == physical.GPU {
		r.profile.Stages[stage.Number] = physical.StageProfile{FellBack: true}
	}
	options := cpu.Options{BatchRows: r.BatchRows, Memory: r.reservation, Profile: r.profile}
	return cpu.Run(r.ctx, stage, r.hostRelations, options, &r.profile.Stages[stage.Number], emit)
}

// newHostSink returns an Emit that collects stage's rows in hostRelations.
func (r *execution) newHostSink(stage *physical.Stage) column.Emit {
	r.hostRelations[stage] = nil
	return func(batch *column.Batch) error {
		r.hostRelations[stage] = append(r.hostRelations[stage], batch)
		return r.reservation.Grow(batch.Bytes())
	}
}
