package gpu

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/export"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

// stageRunner runs one stage, with retries, and owns the memory of its output relation.
type stageRunner struct {
	query   *Query
	stage   *physical.Stage
	layout  *codegen.Stage
	profile *physical.StageProfile

	pipelines       []*pipelineRunner
	sink            sinkRunner
	partitionedJoin *partitionedJoin

	// materialized is set while the output can be downloaded.
	materialized bool
	// uploaded is the output if the CPU computed it.
	uploaded *export.Relation
	arenas   []*pool.Arena
	pins     pinSet
}

// sinkRunner runs a stage's pipelines into its codegen.Sink.
type sinkRunner interface {
	// run sets the slots of the stage's output. It may be called again after an error.
	run() error
}

// newStageRunner requires the runners of all earlier stages to be in q.stages.
func newStageRunner(q *Query, stage *physical.Stage, layout *codegen.Stage) *stageRunner {
	s := &stageRunner{query: q, stage: stage, layout: layout, profile: &q.profile.Stages[stage.Number]}
	s.profile.Strategies = slices.Clone(layout.Strategies)
	for i, pipeline := range layout.Pipelines {
		s.pipelines = append(s.pipelines, newPipelineRunner(s, pipeline, &s.profile.Pipelines[i]))
	}
	if layout.PartitionedJoin != nil {
		s.partitionedJoin = newPartitionedJoin(s)
	}
	switch sink := layout.Sink.(type) {
	case nil: // The stage runs on the CPU.
	case *codegen.TableSink:
		s.sink = tableSink{s}
		s.profile.Pipelines[0] = physical.PipelineProfile{RowsIn: s.outputRowCount(), RowsOut: s.outputRowCount()}
	case *codegen.MaterializeSink:
		s.sink = newMaterializeSink(s, sink)
	case *codegen.CompactionSink:
		s.sink = &compactionSink{stage: s, layout: sink, memory: s.newArena()}
	case *codegen.AggregateSink:
		s.sink = newAggregateSink(s, sink)
	case *codegen.SortSink:
		s.sink = newSortSink(s, sink)
	default:
		panic(fmt.Sprintf("no runner for %T", sink))
	}
	return s
}

// run computes the output. After device.ErrOutOfMemory it leaves nothing allocated.
func (s *stageRunner) run() error {
	q := s.query
	for {
		q.control.rollBackHeap()
		s.resetProfile()
		err := q.control.reset()
		if err == nil {
			err = s.runOnce()
		}
		if errors.Is(err, errRetry) {
			continue
		} else if !errors.Is(err, device.ErrOutOfMemory) {
			return err
		}
		if err := q.launcher.releaseScratch(); err != nil {
			return err
		}
		if s.release(); !q.admission.IsExclusive() || !s.partitionedJoin.doublePartitions() {
			return err
		}
	}
}

func (s *stageRunner) runOnce() error {
	q := s.query
	if err := q.launcher.releaseScratch(); err != nil {
		return err
	}
	for _, table := range s.layout.JoinTables {
		if !table.Partitioned {
			if err := buildJoinTable(&q.program, q.launcher.scratch, table); err != nil {
				return err
			}
		}
	}
	for _, tree := range s.layout.SegmentTrees {
		if err := buildSegmentTree(&q.program, q.launcher.scratch, tree); err != nil {
			return err
		}
	}
	return s.sink.run()
}

// complete records a successful run.
func (s *stageRunner) complete(elapsed time.Duration) {
	s.profile.Time, s.materialized = elapsed, !s.layout.InPlace
	// Groups that are read in place are counted by the pipeline that scans them.
	if _, aggregates := s.layout.Sink.(*codegen.AggregateSink); !aggregates || !s.layout.InPlace {
		s.profile.Rows = s.outputRowCount()
	}
}

// forEachPipeline calls run for each pipeline, and again for each further partition of a join.
func (s *stageRunner) forEachPipeline(run func(*pipelineRunner) error) error {
	if s.partitionedJoin != nil {
		return s.partitionedJoin.forEachPartition(s.pipelines, run)
	}
	return runInOrder(s.pipelines, run)
}

// isRepeatable reports whether the pipelines give the same rows on every run.
func (s *stageRunner) isRepeatable() bool {
	return !slices.ContainsFunc(s.layout.Pipelines, func(p *codegen.Pipeline) bool { return p.Volatile }) &&
		(s.partitionedJoin == nil || s.partitionedJoin.buildStage.isRepeatable())
}

func (s *stageRunner) outputRowCount() int64 {
	return s.query.program.slots.integer(s.layout.Output.RowCount)
}

// resolveOutput returns the output with its current addresses.
func (s *stageRunner) resolveOutput() export.Relation {
	if s.uploaded != nil {
		return *s.uploaded
	}
	r := export.Relation{Columns: make([]export.Column, len(s.layout.Output.Columns)), RowCount: s.outputRowCount()}
	for i, c := range s.layout.Output.Columns {
		r.Columns[i] = s.query.program.slots.resolveColumn(c)
	}
	return r
}

// newArena returns an arena that release frees.
func (s *stageRunner) newArena() *pool.Arena {
	s.arenas = append(s.arenas, s.query.engine.memory.NewArena())
	return s.arenas[len(s.arenas)-1]
}

// release frees the output. No pending work may access it.
func (s *stageRunner) release() {
	for _, arena := range s.arenas {
		arena.Release()
	}
	s.query.tables.unpin(&s.pins)
	if s.materialized = false; s.partitionedJoin != nil {
		s.partitionedJoin.release()
	}
}

func (s *stageRunner) resetProfile() {
	for _, p := range s.pipelines {
		*p.profile = physical.PipelineProfile{}
	}
	if s.profile.Rows = 0; s.partitionedJoin != nil {
		s.partitionedJoin.buildStage.resetProfile()
	}
}

// recordStrategy adds a strategy that was chosen at run time to the profile.
func (s *stageRunner) recordStrategy(strategy string) {
	if !slices.Contains(s.profile.Strategies, strategy) {
		s.profile.Strategies = append(s.profile.Strategies, strategy)
	}
}

func checkRelationRows(rowCount int64) error {
	if rowCount <= codegen.MaxRelationRows {
		return nil
	}
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "an intermediate result on the GPU has more than %d rows", codegen.MaxRelationRows).
		WithHint("SET gsql.engine = cpu.")
}
