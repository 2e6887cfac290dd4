package gpu

import (
	"slices"

	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

// maxPartitions limits the hash partitions of a join or an aggregate that does not fit in memory. Each
// partition reads the whole input again, and keeps only its own rows.
const maxPartitions = 256

// partitionedJoin runs a codegen.PartitionedJoin.
type partitionedJoin struct {
	layout                 *codegen.PartitionedJoin
	buildStage, probeStage *stageRunner
	// scratch holds the join table of the current partition.
	scratch *pool.Arena
}

func newPartitionedJoin(probeStage *stageRunner) *partitionedJoin {
	q, layout := probeStage.query, probeStage.layout.PartitionedJoin
	return &partitionedJoin{layout: layout, buildStage: q.stages[layout.BuildStage], probeStage: probeStage, scratch: q.engine.memory.NewArena()}
}

// forEachPartition calls run for the pipelines that take part in the join once for each partition, and
// for the others once.
func (j *partitionedJoin) forEachPartition(pipelines []*pipelineRunner, run func(*pipelineRunner) error) error {
	slots := j.probeStage.query.program.slots
	for index := range slots.integer(j.layout.Partitioning.Count) {
		slots.setInteger(j.layout.Partitioning.Index, index)
		if err := j.buildPartition(); err != nil {
			return err
		}
		if err := runInOrder(pipelines, run); err != nil {
			return err
		}
		pipelines = slices.DeleteFunc(slices.Clone(pipelines), func(p *pipelineRunner) bool { return !p.layout.PerPartition })
	}
	return nil
}

// buildPartition runs the build stage and builds the join table. It substitutes its own scratch arena,
// because the query's holds the other tables of the probe stage.
func (j *partitionedJoin) buildPartition() error {
	q := j.probeStage.query
	defer func(outer *pool.Arena) { q.launcher.scratch = outer }(q.launcher.scratch)
	q.launcher.scratch = j.scratch
	if err := j.buildStage.runOnce(); err != nil {
		return err
	}
	j.buildStage.profile.Rows += j.buildStage.outputRowCount()
	if err := q.launcher.releaseScratch(); err != nil {
		return err
	}
	return buildJoinTable(&q.program, j.scratch, j.layout.Table)
}

// doublePartitions doubles the partition count of j, which may be nil, or of a join in its build stage.
// It returns false if neither would free a significant amount of memory.
func (j *partitionedJoin) doublePartitions() bool {
	if j == nil {
		return false
	}
	q, buffer := j.probeStage.query, j.buildStage.sink.(*materializeSink).buffer
	count := q.program.slots.integer(j.layout.Partitioning.Count)
	bytes := buffer.capacity * (buffer.layout.Relation.RowBytes() + codegen.JoinTableBytesPerRow)
	if count == maxPartitions || bytes < q.engine.memory.Limit()/codegen.BufferMemoryDivisor || !j.probeStage.isRepeatable() {
		return j.buildStage.partitionedJoin.doublePartitions()
	}
	q.program.slots.setInteger(j.layout.Partitioning.Count, 2*count)
	buffer.minCapacity /= 2
	for _, p := range j.buildStage.pipelines {
		p.estimatedRows /= 2
	}
	j.probeStage.recordStrategy("partitioned join")
	return true
}

// release frees the current partition. No pending work may access it.
func (j *partitionedJoin) release() {
	j.scratch.Release()
	j.buildStage.release()
}
