package cpu

import (
	"context"
	"maps"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/aggregate"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/exec/cpu/join"
	"github.com/gsqld/gsqld/planner/physical"
)

// lowerRecursion returns pipeline with its RecursiveCTE source, if it has one, replaced by a virtual
// relation. That relation pushes the rows of each iteration as they are found, so a LIMIT stops it.
func lowerRecursion(parent *stageExecutor, pipeline *physical.Pipeline) *physical.Pipeline {
	plan, ok := pipeline.Source.(*physical.RecursiveCTE)
	if !ok {
		return pipeline
	}
	read := func(ctx context.Context, _ []int, emit column.Emit) error {
		return newRecursionExecutor(parent, plan).run(ctx, emit)
	}
	lowered := *pipeline
	lowered.Source = &physical.VirtualScan{
		Relation: &catalog.VirtualTable{EstimatedRows: int64(plan.Step.Stage.EstimatedRows), TableSource: catalog.ReadFunc(read)},
		Columns:  plan.Columns, Indexes: plan.Seed.Indexes,
	}
	return &lowered
}

// recursionExecutor iterates a recursive query until its working table is empty.
type recursionExecutor struct {
	plan *physical.RecursiveCTE
	// relations has the parent stage's inputs, and the outputs of the current iteration, which account covers.
	relations map[*physical.Stage][]*column.Batch
	account   accounting.Account
	// loop is reused by all iterations, and keeps the join tables of loop-invariant relations.
	loop []*stageExecutor
	// distinct holds the rows emitted so far. It is nil for UNION ALL.
	distinct *aggregate.DistinctSet
}

func newRecursionExecutor(parent *stageExecutor, plan *physical.RecursiveCTE) *recursionExecutor {
	r := &recursionExecutor{plan: plan, relations: maps.Clone(parent.inputs), account: parent.stage.Memory.NewAccount()}
	for _, stage := range plan.Loop {
		var profile *physical.StageProfile
		if parent.options.Profile != nil {
			profile = &parent.options.Profile.Stages[stage.Number]
		}
		r.loop = append(r.loop, newStageExecutor(stage, r.relations, parent.options, profile, func(batch *column.Batch) error {
			r.relations[stage] = append(r.relations[stage], batch)
			return r.account.Grow(batch.Bytes())
		}))
	}
	if plan.Distinct {
		r.distinct = aggregate.NewDistinctSet(parent.stage, plan.Columns)
	}
	return r
}

func (r *recursionExecutor) run(ctx context.Context, emit column.Emit) error {
	defer func() {
		for _, executor := range r.loop {
			executor.stage.Memory.ShrinkTo(0)
		}
	}()
	retainedBytes := make([]int64, len(r.loop))
	for batches := r.relations[r.plan.Seed.Stage]; ; batches = r.relations[r.plan.Step.Stage] {
		workingTable, err := r.emitNewRows(ctx, batches, emit)
		if err != nil || workingTable == nil {
			return err
		}
		r.relations[r.plan.Seed.Stage] = workingTable
		for i, executor := range r.loop {
			r.relations[executor.stage.Plan] = nil
			if err := r.rerunStage(ctx, executor); err != nil {
				return err
			}
			// The stage's reservation after its first run bounds the join tables that it retains.
			if retainedBytes[i] == 0 {
				retainedBytes[i] = executor.stage.Memory.Bytes()
			}
			executor.stage.Memory.ShrinkTo(retainedBytes[i])
		}
	}
}

// emitNewRows emits one iteration's batches, without duplicates if the query is distinct, and returns
// the emitted rows as the next working table.
func (r *recursionExecutor) emitNewRows(ctx context.Context, batches []*column.Batch, emit column.Emit,
) (workingTable []*column.Batch, err error) {
	var bytes int64
	for _, batch := range batches {
		if r.distinct != nil {
			if batch, err = r.distinct.Insert(ctx, batch); err != nil {
				return nil, err
			}
		}
		if batch.Rows > 0 {
			if err := emit(batch); err != nil {
				return nil, err
			}
			workingTable, bytes = append(workingTable, batch), bytes+batch.Bytes()
		}
	}
	return workingTable, r.account.Resize(bytes)
}

// rerunStage discards what executor built from the previous iteration, runs it again, and sums its pipeline profiles.
func (r *recursionExecutor) rerunStage(ctx context.Context, executor *stageExecutor) error {
	maps.DeleteFunc(executor.joinTables, func(probe *physical.Probe, _ *join.Table) bool {
		return probe.TrackMatches || probe.Build.Stage == r.plan.Seed.Stage || slices.Contains(r.plan.Loop, probe.Build.Stage)
	})
	clear(executor.windowRelations)
	profiles := executor.stage.Profile.Pipelines
	previous := slices.Clone(profiles)
	err := executor.run(ctx)
	for i, earlier := range previous {
		p := &profiles[i]
		p.RowsIn, p.RowsOut, p.Time = p.RowsIn+earlier.RowsIn, p.RowsOut+earlier.RowsOut, p.Time+earlier.Time
	}
	return err
}
