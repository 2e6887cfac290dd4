// Package sort implements ORDER BY, top-N, and the row positions that window functions are computed from.
//
// The sort is stable and compares no values. Each key is normalized to a sequence of 64-bit digits that
// have the order of its values. Rows are radix sorted by their first digit, each run of ties by the
// next digit, and so on. Only row indexes move; the columns are gathered once, on output.
//
// In a top-N sort each worker periodically truncates its rows to the first N. The last of those is a
// threshold, which filters later rows before their other columns are materialized.
package sort

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// maxTopN is the largest OFFSET plus LIMIT for which repeated truncation costs less than it saves.
const maxTopN = 1 << 24

// sink buffers its input and emits it in order. Rows with equal keys keep the order of their source.
type sink struct {
	stage *operator.StageContext
	plan  *physical.Sort
	// columns are the keys and the stage's output columns, without duplicates. types has their types.
	// A top-N sort buffers one more vector, the morsel index, which breaks ties once rows of several
	// morsels are mixed.
	columns []*expr.Column
	types   []column.Type
	// topN is the number of rows that a top-N sort needs, or 0 in a full sort.
	topN        int
	localStates []localSortState // by worker
}

// localSortState is the rows that one worker has buffered, over all pipelines.
type localSortState struct {
	batches  []morselBatch
	rowCount int
	account  accounting.Account
	// threshold, once set, is the last of the best topN rows. No row that sorts after it is needed.
	threshold []*column.Vector
}

type morselBatch struct {
	morselIndex int64
	batch       *column.Batch
}

// NewSink returns the sink of plan, which emits the sorted rows when it is finalized.
func NewSink(stage *operator.StageContext, plan *physical.Sort) operator.Sink {
	s := &sink{stage: stage, plan: plan, localStates: make([]localSortState, stage.Scheduler.Workers)}
	for i := range s.localStates {
		s.localStates[i].account = stage.Memory.NewAccount()
	}
	for _, key := range plan.Keys {
		s.addColumn(key.Column)
	}
	var positionColumns expr.Set
	for _, position := range plan.Positions {
		positionColumns.Add(position.Column)
	}
	for _, c := range stage.Plan.Columns {
		if !positionColumns.Has(c) {
			s.addColumn(c)
		}
	}
	s.types = operator.ColumnTypes(s.columns)
	if end := operator.LimitEnd(plan.Limit); end <= maxTopN && plan.Positions == nil {
		s.topN, s.types = int(end), append(s.types, column.Int8.Type())
		stage.RecordStrategy("top-N sort")
	} else {
		stage.RecordStrategy("radix sort")
	}
	return s
}

func (s *sink) addColumn(c *expr.Column) {
	if operator.ColumnIndex(s.columns, c) < 0 {
		s.columns = append(s.columns, c)
	}
}

// bindKeys returns the sort keys of vectors, which have s.types.
func (s *sink) bindKeys(vectors []*column.Vector) []sortKey {
	keys := make([]sortKey, len(s.plan.Keys), len(s.plan.Keys)+1)
	for i, key := range s.plan.Keys {
		keys[i] = sortKey{vectors[operator.ColumnIndex(s.columns, key.Column)], key.Descending, key.NullsFirst}
	}
	if s.topN > 0 {
		keys = append(keys, sortKey{values: vectors[len(s.columns)]})
	}
	return keys
}

// sortBatches concatenates buffered, charging account for the copy, and returns the permutation that sorts its rows.
func (s *sink) sortBatches(ctx context.Context, buffered []morselBatch, account *accounting.Account,
) (vectors []*column.Vector, permutation []int32, err error) {
	batches, indexes := make([]*column.Batch, len(buffered)), make([]int, len(s.types))
	for i, b := range buffered {
		batches[i] = b.batch
	}
	for i := range indexes {
		indexes[i] = i
	}
	rows, err := operator.Concat(ctx, s.stage.Scheduler, account, batches, indexes, s.types)
	if err != nil {
		return nil, nil, err
	}
	permutation, err = computePermutation(ctx, s.stage, s.bindKeys(rows.Columns), rows.Rows)
	return rows.Columns, permutation, err
}

func (s *sink) Finalize(ctx context.Context) error {
	var buffered []morselBatch
	for i := range s.localStates {
		buffered, s.localStates[i].batches = append(buffered, s.localStates[i].batches...), nil
	}
	slices.SortStableFunc(buffered, func(a, b morselBatch) int { return cmp.Compare(a.morselIndex, b.morselIndex) })
	account := s.stage.Memory.NewAccount()
	vectors, permutation, err := s.sortBatches(ctx, buffered, &account)
	if err != nil {
		return err
	}
	rowCount := int64(len(permutation))
	permutation = permutation[min(s.plan.Limit.Offset, rowCount):min(operator.LimitEnd(s.plan.Limit), rowCount)]
	positions, err := computePositions(ctx, s.stage, s.plan.Positions, s.bindKeys(vectors), permutation)
	if err != nil {
		return err
	}
	output := make([]*column.Vector, len(s.stage.Plan.Columns))
	for i, c := range s.stage.Plan.Columns {
		if output[i] = positions[c.ID]; output[i] == nil {
			output[i] = vectors[operator.ColumnIndex(s.columns, c)]
		}
	}
	return emitPermuted(ctx, s.stage, output, permutation)
}

// emitPermuted gathers the rows of output in parallel, and emits them in the order of permutation.
func emitPermuted(ctx context.Context, stage *operator.StageContext, output []*column.Vector, permutation []int32) error {
	reorder := morsel.NewReorderBuffer(stage.Scheduler, stage.Memory, stage.Emit)
	rowCount, batchRows := len(permutation), stage.Scheduler.BatchRows
	return stage.Scheduler.ForEach(ctx, (rowCount+batchRows-1)/batchRows, rowCount, func(ctx context.Context, i int) error {
		batch := column.GatherBatch(output, permutation[i*batchRows:min((i+1)*batchRows, rowCount)])
		return reorder.End(ctx, int64(i), reorder.Add(ctx, int64(i), batch))
	})
}
