package gpu

import (
	"context"
	"errors"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// Query is one run of a plan. It owns a stream and device memory until Close. It is not safe for
// concurrent use.
type Query struct {
	ctx     context.Context
	engine  *Engine
	profile *physical.Profile
	// memory holds the buffers that live until Close.
	memory *pool.Arena

	admission buffer.QueueTicket
	launcher  launcher
	control   controlBlock
	tables    tableColumns
	program   programInstance
	// stages has an entry for each stage of the plan, whichever engine runs it.
	stages []*stageRunner
}

// Begin waits for admission, and starts to compile the kernels of the plan's GPU stages.
func (e *Engine) Begin(ctx context.Context, plan *physical.Plan, profile *physical.Profile) (*Query, error) {
	stream, err := e.acquireStream()
	if err != nil {
		return nil, err
	}
	var estimatedBytes float64
	for _, stage := range plan.Stages {
		estimatedBytes += codegen.EstimateStageBytes(stage)
	}
	q := &Query{
		ctx: ctx, engine: e, profile: profile, memory: e.memory.NewArena(), admission: e.admission.NewTicket(ctx, estimatedBytes),
		launcher: launcher{ctx: ctx, engine: e, profile: profile, stream: stream, scratch: e.memory.NewArena()},
		control:  controlBlock{ctx: ctx, engine: e, stream: stream},
		tables:   newTableColumns(ctx, e.columns),
	}
	profile.Device = e.Name()
	if err := q.prepare(plan); err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

func (q *Query) prepare(plan *physical.Plan) (err error) {
	defer sqlerr.Recover(&err)
	err = q.admission.Run(func() error {
		if err := q.control.allocate(q.memory); err != nil {
			return err
		}
		defer q.launcher.recordTransfer(q.launcher.now())
		return q.tables.open(plan)
	})
	if err != nil {
		return err
	}
	limits := codegen.Limits{MemoryBytes: q.engine.memory.Limit(), BlockThreads: q.engine.info.BlockThreads}
	program := codegen.Generate(plan, q.tables.describe(), limits, func(predicate expr.Expr, operand *expr.Column, dictionary *column.Vector) *column.Vector {
		return eval.ComputeTruthTable(q.ctx, predicate, operand, dictionary)
	})
	q.program = newProgramInstance(program, &q.launcher, q.memory)
	q.program.slots.setAddress(program.Control, q.control.address)
	q.tables.bind(program, q.program.slots)
	for i, stage := range plan.Stages {
		q.stages = append(q.stages, newStageRunner(q, stage, program.Stages[i]))
	}
	q.yieldUnlessOnGPU(0)
	q.control.forwardCancellation()
	return nil
}

// Run computes the relation of a GPU stage. Its inputs must have been run or uploaded. After
// device.ErrOutOfMemory, the query still holds every relation that it held before.
func (q *Query) Run(stage *physical.Stage) error {
	s := q.stages[stage.Number]
	defer q.yieldUnlessOnGPU(stage.Number + 1)
	if s.layout.IsPartitionedBuild { // The probe stage runs it.
		return nil
	}
	start := q.launcher.now()
	if err := q.admission.Run(s.run); err != nil {
		return err
	}
	s.complete(q.launcher.now().Sub(start))
	q.control.commitHeap()
	if err := q.launcher.releaseScratch(); err != nil {
		return err
	}
	for _, earlier := range q.stages[:stage.Number] {
		if earlier.layout.LastUse == stage.Number {
			earlier.release()
		}
	}
	return nil
}

// Holds reports whether the stage's relation is on the device, and can be downloaded.
func (q *Query) Holds(stage *physical.Stage) bool { return q.stages[stage.Number].materialized }

// Yield releases the query's admission ticket. The next Run, Upload or Export waits for admission again.
func (q *Query) Yield() { q.admission.Release() }

// yieldUnlessOnGPU keeps other queries from waiting for one that waits for the CPU or for its client.
func (q *Query) yieldUnlessOnGPU(nextStage int) {
	if nextStage == len(q.stages) || q.stages[nextStage].stage.Engine != physical.GPU {
		q.Yield()
	}
}

// Close waits for the query's kernels and releases all its resources.
func (q *Query) Close() error {
	if q.control.stopForwarding != nil {
		q.control.stopForwarding()
	}
	err := q.launcher.close()
	q.control.releaseHeap()
	q.memory.Release()
	for _, s := range q.stages {
		s.release()
	}
	q.tables.close()
	q.Yield()
	return err
}
