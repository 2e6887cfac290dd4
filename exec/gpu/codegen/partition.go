package codegen

import (
	"slices"

	"github.com/gsqld/gsqld/planner/physical"
)

// A partition is selected by the bits of a hash from these upwards. Hash table slots use the low bits,
// and a join and the aggregate above it may have the same keys.
const joinPartitionShift, groupPartitionShift = 32, 48

// Partitioning restricts a kernel to the keys in hash partition Index of Count, a power of two that
// starts at 1.
type Partitioning struct{ Index, Count IntegerSlot }

func newPartitioning(slots *slotTable) Partitioning {
	return Partitioning{Index: slots.newInteger("partition index", 0), Count: slots.newInteger("partition count", 1)}
}

// openFilter opens a block for the rows whose hash is in the current partition.
func (p Partitioning) openFilter(k *kernelBuilder, hash string, shift int) {
	k.src.openBlock("if ((i64)(%s >> %d & (%s - 1)) == %s)", hash, shift, k.params.bindInteger(p.Count), k.params.bindInteger(p.Index))
}

// PartitionedJoin is a join whose build stage and table are recomputed for each hash partition, while
// the probe stage runs. The build stage has a MaterializeSink.
type PartitionedJoin struct {
	Partitioning Partitioning
	BuildStage   int
	Table        *JoinTable
}

// partitionedJoinBuilder generates the partition filters on both sides of a PartitionedJoin.
type partitionedJoinBuilder struct {
	layout *PartitionedJoin
	probe  *physical.Probe
}

// EstimateStageBytes estimates the size of a stage's output together with a join table over it.
func EstimateStageBytes(stage *physical.Stage) float64 {
	return stage.EstimatedRows * float64(8*len(stage.Columns)+JoinTableBytesPerRow)
}

// choosePartitionedJoin makes the largest join of s partitionable, if it may not fit in memory.
func choosePartitionedJoin(s *stageBuilder) {
	var probes []*physical.Probe
	for _, pipeline := range s.stage.Pipelines {
		for _, step := range pipeline.Steps {
			if probe, ok := step.(*physical.Probe); ok && s.stage.Engine == physical.GPU {
				probes = append(probes, probe)
			}
		}
	}
	g := s.generator
	var largest *physical.Probe
	largestBytes := float64(g.limits.MemoryBytes / pinnedMemoryDivisor)
	for _, probe := range probes {
		// The match flags of another join would be complete only after the last partition.
		conflicts := func(other *physical.Probe) bool { return other != probe && other.TrackMatches }
		if bytes := EstimateStageBytes(probe.Build.Stage); bytes > largestBytes && canPartition(s, probe) && !slices.ContainsFunc(probes, conflicts) {
			largest, largestBytes = probe, bytes
		}
	}
	if largest == nil {
		return
	}
	build := g.stages[largest.Build.Stage.Number]
	s.layout.PartitionedJoin = &PartitionedJoin{Partitioning: newPartitioning(&g.slots), BuildStage: build.stage.Number}
	s.partitionedJoin = &partitionedJoinBuilder{layout: s.layout.PartitionedJoin, probe: largest}
	build.buildSideOf, build.layout.IsPartitionedBuild = s.partitionedJoin, true
}

// canPartition reports whether probe, a step of s, is an equi-join and the only use of a build stage
// that can be computed one partition at a time.
func canPartition(s *stageBuilder, probe *physical.Probe) bool {
	build := probe.Build.Stage
	sink, materializes := build.Sink.(*physical.Materialize)
	return len(probe.Keys) > 0 && build.Engine == physical.GPU && materializes && sink.Limit == physical.Unlimited() &&
		len(s.generator.stages[build.Number].consumers) == 1 && countAccesses(s.stage, build) == accessCounts{lookups: 1}
}

// openKeyFilter opens a block for the rows whose keys are in the current partition.
func (j *partitionedJoinBuilder) openKeyFilter(p *pipelineBuilder, keys []value) {
	j.layout.Partitioning.openFilter(p.kernel, emitDecodedHash(p.kernel, keys), joinPartitionShift)
	p.dropsRows = true
}

// openBuildFilter is openKeyFilter at the end of a pipeline of the build stage.
func (j *partitionedJoinBuilder) openBuildFilter(p *pipelineBuilder) {
	build := j.probe.Build
	var keys []value
	for _, key := range j.probe.Keys {
		keys = append(keys, p.exprs.compile(build.Stage.Columns[build.Indexes[indexOfColumn(build.Columns, key.Build)]]))
	}
	j.openKeyFilter(p, keys)
}
