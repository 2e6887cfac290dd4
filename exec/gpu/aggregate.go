package gpu

import (
	"errors"

	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

const (
	// A hash table starts with room for at least minHashGroups groups. Above cheapHashGroups, the
	// estimated number of input rows also limits it.
	minHashGroups    = 1 << 12
	cheapHashGroups  = 1 << 19
	hashGrowthFactor = 8
	maxHashSlots     = 1 << 30
	noPartition      = -1
)

// aggregateSink runs a codegen.AggregateSink.
type aggregateSink struct {
	table *groupTable
	// scan and output are nil if the groups are read in place.
	scan   *pipelineRunner
	output *rowBuffer
}

func newAggregateSink(s *stageRunner, layout *codegen.AggregateSink) *aggregateSink {
	a := &aggregateSink{table: &groupTable{stage: s, layout: layout.Table, memory: s.newArena()}}
	if layout.Scan != nil {
		a.scan = newPipelineRunner(s, layout.Scan, &physical.PipelineProfile{})
		a.output = newRowBuffer(s, layout.Output, a.scan)
	}
	return a
}

func (a *aggregateSink) run() error {
	a.table.partition = noPartition
	if err := a.table.aggregatePartition(0); err != nil || a.output == nil {
		return err
	}
	isPartitioned := a.table.partitionCount() > 1
	a.scan.fansOut = isPartitioned // The output may then have more rows than the table has slots.
	err := a.output.fill(a.appendPartitions)
	if errors.Is(err, errRetry) && !isPartitioned {
		// All groups are still in the table, so a larger output needs no second pass over the input.
		err = a.output.fill(a.appendPartitions)
	}
	if err == nil {
		a.table.memory.Release()
	}
	return err
}

func (a *aggregateSink) appendPartitions() error {
	for partition := range a.table.partitionCount() {
		if err := a.table.aggregatePartition(partition); err != nil {
			return err
		}
		if err := a.output.appendPipeline(a.scan); err != nil {
			return err
		}
	}
	return nil
}

// groupTable sizes and fills a codegen.GroupTable.
type groupTable struct {
	stage  *stageRunner
	layout *codegen.GroupTable
	memory *pool.Arena
	// partition is the hash partition that the table holds, or noPartition at the start of an attempt.
	partition int64
}

func (t *groupTable) partitionCount() int64 {
	return t.stage.query.program.slots.integer(t.layout.Partitioning.Count)
}

// aggregatePartition runs the stage's pipelines for one partition, unless the table already holds it.
func (t *groupTable) aggregatePartition(partition int64) error {
	if t.partition == partition {
		return nil
	}
	if err := t.clear(); err != nil {
		return err
	}
	q, inputRows := t.stage.query, int64(0)
	t.partition = partition
	q.program.slots.setInteger(t.layout.Partitioning.Index, partition)
	err := t.stage.forEachPipeline(func(p *pipelineRunner) error {
		before := q.control.state.OutputRows
		err := p.run(0, p.sourceRowCount())
		inputRows += q.control.state.OutputRows - before
		return err
	})
	const maxInputRows = int64(1) << codegen.MaxAggregateRowBits
	switch {
	case errors.Is(err, errGroupTableFull):
		return t.grow()
	case err == nil && inputRows >= maxInputRows:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "an aggregate on the GPU reads more than %d rows", maxInputRows)
	default:
		return err
	}
}

// maxSlotsInBudget returns the size of the largest hash table that leaves memory for the rest of the stage.
func (t *groupTable) maxSlotsInBudget() int64 {
	slotBytes := 8 * int64(t.layout.StateWords)
	if t.layout.Keys != nil {
		slotBytes += t.layout.Keys.RowBytes()
	}
	budgetBytes := t.stage.query.engine.memory.Limit() / codegen.GroupTableMemoryDivisor
	return min(maxHashSlots, codegen.CeilPowerOfTwo(budgetBytes/slotBytes/2+1))
}

// clear empties the table. The first call of an attempt allocates it.
func (t *groupTable) clear() error {
	q := t.stage.query
	slotCount := q.program.slots.integer(t.layout.Slots.RowCount)
	if t.layout.IsHashed() && slotCount == 0 {
		input := estimateCardinality(t.stage.pipelines)
		groupCount := min(max(t.stage.stage.EstimatedRows, minHashGroups), max(input.estimatedRows, cheapHashGroups))
		slotCount = min(t.maxSlotsInBudget(), codegen.CeilPowerOfTwo(2*input.clamp(groupCount)))
		q.program.slots.setInteger(t.layout.Slots.RowCount, slotCount)
	}
	bytes := slotCount * 8 * int64(t.layout.StateWords)
	if t.partition != noPartition {
		return q.launcher.stream.Zero(q.program.slots.address(t.layout.States), bytes)
	}
	t.memory.Release()
	if err := q.program.allocateZeroed(t.memory, t.layout.States, bytes, bytes); err != nil || t.layout.Keys == nil {
		return err
	}
	return q.program.allocateRelation(t.memory, t.layout.Keys, slotCount)
}

// grow gives the next attempt a larger table or, at the memory budget, more partitions. It returns errRetry
// unless neither is possible.
func (t *groupTable) grow() error {
	slots := t.stage.query.program.slots
	switch slotCount := slots.integer(t.layout.Slots.RowCount); {
	case slotCount < t.maxSlotsInBudget():
		slots.setInteger(t.layout.Slots.RowCount, min(t.maxSlotsInBudget(), hashGrowthFactor*slotCount))
	case t.partitionCount() < maxPartitions && t.stage.isRepeatable():
		slots.setInteger(t.layout.Partitioning.Count, 2*t.partitionCount())
		t.stage.recordStrategy("partitioned aggregate")
	case slotCount < maxHashSlots:
		slots.setInteger(t.layout.Slots.RowCount, 2*slotCount)
	default:
		return checkRelationRows(2 * slotCount)
	}
	return errRetry
}
