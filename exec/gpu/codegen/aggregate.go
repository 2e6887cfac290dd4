package codegen

import (
	"math/bits"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// MaxAggregateRowBits bounds the input of an aggregate to fewer than 2^MaxAggregateRowBits rows. The
// launcher must check that bound, because the size of a join's output is not known in advance.
const MaxAggregateRowBits = 38

// AggregateSink accumulates the stage's pipelines in Table.
type AggregateSink struct {
	Table *GroupTable
	// Scan writes the groups of Table to Output. Both are nil if the stage is InPlace.
	Scan   *Pipeline
	Output *RowBuffer
}

// aggregateInputs returns the keys, followed by the argument of each aggregate that has one.
func aggregateInputs(sink *physical.Aggregate) (inputs []expr.Expr) {
	for _, key := range sink.Keys {
		inputs = append(inputs, key.Value)
	}
	for _, aggregate := range sink.Aggregates {
		if aggregate.Arg != nil {
			inputs = append(inputs, aggregate.Arg)
		}
	}
	return inputs
}

// rowCountBits returns a bit length that holds the number of output rows of pipelines. It is rounded
// up in steps, so that a growing table seldom changes a kernel.
func rowCountBits(pipelines []*pipelineBuilder) int {
	var rowCount uint64
	for _, p := range sinkInputs(pipelines) {
		if p.layout.FansOut {
			return MaxAggregateRowBits
		}
		rowCount += uint64(min(p.maxRows, 1<<MaxAggregateRowBits))
	}
	return min(MaxAggregateRowBits, (max(bits.Len64(rowCount), 16)+3)/4*4)
}

func generateAggregate(s *stageBuilder, sink *physical.Aggregate) (*Relation, Sink) {
	for _, p := range sinkInputs(s.pipelines) {
		p.outputs = p.exprs.compileAll(aggregateInputs(sink))
	}
	table := newGroupTableBuilder(s, sink)
	s.addStrategy(string(table.layout.Strategy))
	for _, p := range s.pipelines {
		if !p.layout.Discard {
			emitAggregateUpdate(p, table)
		}
		p.finish()
	}
	if canReadGroupsInPlace(s, table) {
		s.inPlaceGroups = table
		s.markInPlace()
		return table.layout.Slots, &AggregateSink{Table: table.layout}
	}
	scan, outputs := generateGroupScan(s, table)
	scan.outputs, scan.layout.EstimatedRows = outputs, s.stage.EstimatedRows
	output := generateRowBuffer(s.generator, []*pipelineBuilder{scan}, NoRowLimit)
	return output.Relation, &AggregateSink{Table: table.layout, Scan: scan.layout, Output: output}
}

// canReadGroupsInPlace reports whether the only consumer of s can scan the slots of table, which saves
// writing the groups that it filters out. A hash table may hold only one partition of the groups.
func canReadGroupsInPlace(s *stageBuilder, table *groupTableBuilder) bool {
	if table.layout.IsHashed() || len(s.consumers) != 1 || s.isDownloaded() {
		return false
	}
	consumer := s.consumers[0].stage
	sink, materializes := consumer.Sink.(*physical.Materialize)
	// Preserving the order of the slots, most of which are empty, would take two passes.
	return countAccesses(consumer, s.stage) == accessCounts{scans: 1} && (!materializes || !sink.Ordered || len(table.keys) == 0)
}

// generateGroupScan starts a pipeline over the group table of s, and returns the keys and aggregates.
func generateGroupScan(s *stageBuilder, table *groupTableBuilder) (*pipelineBuilder, []value) {
	p := s.generator.newPipeline(table.layout.Slots, MaxRelationRows)
	p.layout.GroupStage = s.stage.Number
	p.openRowLoop()
	k := p.kernel
	state := k.src.declareConst("Word*", "%s + (i64)%s * %d", table.bindStates(k), p.rowIndex.code, table.layout.StateWords)
	if p.dropsRows = len(table.keys) > 0; p.dropsRows {
		k.src.openBlock("if (%s[0])", state)
	}
	p.emitCounter("group_rows")
	outputs := table.loadKeys(k, p.rowIndex.code, state)
	for _, finalize := range table.state.finalizers {
		outputs = append(outputs, finalize(k, state))
	}
	return p, outputs
}
