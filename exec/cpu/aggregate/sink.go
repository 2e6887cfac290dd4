// Package aggregate implements hash aggregation, and the duplicate elimination of recursive queries.
//
// Each worker pre-aggregates into a thread-local hash table. A table that outgrows the core's cache is
// flushed into shared radix partitions and reused, so a few groups cause no contention and many groups
// are stored only once.
//
// In front of the local table is a direct-mapped group cache. Its key is one 64-bit code made of
// dictionary codes, integers and the numbered rows of a join's build side. Rows that hit it never have
// their keys materialized, hashed or compared.
package aggregate

import (
	"cmp"
	"context"
	"sync"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/accumulator"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/physical"
)

// partitionCount is the number of radix partitions of a large aggregation.
const partitionCount = 64

// partitionIndex uses hash bits that a table's slot index does not.
func partitionIndex(hash uint64) uint64 { return hash >> 24 % partitionCount }

// sink is the shared state of a hash aggregation.
type sink struct {
	stage       *operator.StageContext
	plan        *physical.Aggregate
	localTables []*groupTable // by worker
	// flushThreshold is the group count at which a local table is flushed to the partitions.
	flushThreshold int
	partitions     [partitionCount]partition
	// buildNumberings maps a buildNumberingKey to its *buildNumbering.
	buildNumberings sync.Map
}

// partition holds the groups of one partitionIndex. table is nil until the first flush.
type partition struct {
	mutex sync.Mutex
	table *groupTable
}

// NewSink returns the sink of plan, which emits each group's keys and aggregates when it is finalized.
func NewSink(stage *operator.StageContext, plan *physical.Aggregate) operator.Sink {
	if len(plan.Keys) > 0 {
		stage.RecordStrategy("hash aggregate")
	}
	localTables := make([]*groupTable, stage.Scheduler.Workers)
	return &sink{stage: stage, plan: plan, localTables: localTables, flushThreshold: chooseFlushThreshold(stage)}
}

// chooseFlushThreshold returns the group count that fits in a core's cache, unless a larger table is
// estimated to hold all groups with several rows each, which saves a second lookup for most rows.
func chooseFlushThreshold(stage *operator.StageContext) int {
	var inputRows float64
	for _, pipeline := range stage.Plan.Pipelines {
		inputRows += pipeline.EstimatedRows
	}
	cacheResident, estimatedGroups := 2*stage.Scheduler.MorselRows(), 1.25*stage.Plan.EstimatedRows
	if estimatedGroups < float64(8*cacheResident) && 3*estimatedGroups < inputRows/float64(stage.Scheduler.Workers) {
		return max(cacheResident, int(estimatedGroups))
	}
	return cacheResident
}

func (s *sink) newTable() *groupTable {
	table := newGroupTable(s.stage, s.stage.Plan.Columns[:len(s.plan.Keys)])
	for _, aggregate := range s.plan.Aggregates {
		table.accumulators = append(table.accumulators, accumulator.New(aggregate, s.stage.Memory))
	}
	if len(s.plan.Keys) == 0 {
		table.resize(1)
	}
	return table
}

// flushToPartitions merges a worker's local table into the partitions, and clears it.
func (s *sink) flushToPartitions(ctx context.Context, local *groupTable, worker int) error {
	var groupsByPartition [partitionCount][]int32
	capacity := local.groupCount/partitionCount*5/4 + 1
	buffer := make([]int32, partitionCount*capacity)
	for p := range groupsByPartition {
		groupsByPartition[p] = buffer[p*capacity : p*capacity : (p+1)*capacity]
	}
	for group, hash := range local.hashes {
		p := partitionIndex(hash)
		groupsByPartition[p] = append(groupsByPartition[p], int32(group))
	}
	// Workers start at different partitions. The first pass skips locked partitions; the second waits for them.
	for i := range 2 * partitionCount {
		p := (i + worker*partitionCount/s.stage.Scheduler.Workers) % partitionCount
		switch mutex := &s.partitions[p].mutex; {
		case len(groupsByPartition[p]) == 0:
			continue
		case i >= partitionCount:
			mutex.Lock()
		case !mutex.TryLock():
			continue
		}
		if err := cmp.Or(s.mergeAndUnlock(&s.partitions[p], local, groupsByPartition[p]), ctx.Err()); err != nil {
			return err
		}
		groupsByPartition[p] = nil
	}
	local.clear()
	return nil
}

// mergeAndUnlock merges groups of source into target, which the caller has locked.
func (s *sink) mergeAndUnlock(target *partition, source *groupTable, groups []int32) error {
	defer target.mutex.Unlock()
	if target.table == nil {
		target.table = s.newTable()
	}
	return target.table.merge(source, groups)
}

func (s *sink) Finalize(ctx context.Context) error {
	tables, err := s.mergeLocalTables(ctx)
	if err != nil {
		return err
	}
	// All results are computed before any is emitted, because a sum can still overflow.
	results := make([]*column.Batch, len(tables))
	err = s.stage.Scheduler.ForEach(ctx, len(tables), countGroups(tables), func(_ context.Context, i int) (err error) {
		results[i], err = tables[i].finalize(s.plan.Aggregates)
		return err
	})
	batchRows := s.stage.Scheduler.BatchRows
	for _, result := range results {
		for from := 0; err == nil && from < result.Rows; from += batchRows {
			if err = ctx.Err(); err == nil {
				err = s.stage.Emit(result.Slice(from, min(from+batchRows, result.Rows)))
			}
		}
	}
	return err
}

// mergeLocalTables returns tables that together hold each group exactly once.
func (s *sink) mergeLocalTables(ctx context.Context) ([]*groupTable, error) {
	var locals []*groupTable
	for _, table := range s.localTables {
		if table != nil {
			locals = append(locals, table)
		}
	}
	if len(locals) == 0 {
		return []*groupTable{s.newTable()}, nil
	}
	groupCount := countGroups(locals)
	if len(s.partitionTables()) == 0 && (len(s.plan.Keys) == 0 || len(locals) == 1 || groupCount < s.stage.Scheduler.MorselRows()) {
		for _, table := range locals[1:] {
			if err := locals[0].merge(table, vecops.SelectAll(nil, table.groupCount)); err != nil {
				return nil, err
			}
		}
		return locals[:1], nil
	}
	err := s.stage.Scheduler.ForEach(ctx, len(locals), 4*groupCount, func(ctx context.Context, i int) error {
		return s.flushToPartitions(ctx, locals[i], i)
	})
	return s.partitionTables(), err
}

func (s *sink) partitionTables() (tables []*groupTable) {
	for p := range s.partitions {
		if table := s.partitions[p].table; table != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

func countGroups(tables []*groupTable) (groupCount int) {
	for _, table := range tables {
		groupCount += table.groupCount
	}
	return groupCount
}
