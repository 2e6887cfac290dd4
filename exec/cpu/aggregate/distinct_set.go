package aggregate

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// DistinctSet eliminates duplicates from a stream of rows. It is not safe for concurrent use.
//
// A rehash cannot be interrupted, so a large set is radix partitioned. A small set uses only the first
// table, which is faster for small batches.
type DistinctSet struct {
	stage         *operator.StageContext
	columns       []*expr.Column
	tables        [partitionCount]*groupTable
	isPartitioned bool

	hashes          []uint64
	rowsByPartition [partitionCount][]int32
	isReported      []bool
}

// NewDistinctSet returns an empty set of rows of columns.
func NewDistinctSet(stage *operator.StageContext, columns []*expr.Column) *DistinctSet {
	return &DistinctSet{stage: stage, columns: columns}
}

// Insert adds the rows of batch, and returns those that were not in the set, in their original order.
func (s *DistinctSet) Insert(ctx context.Context, batch *column.Batch) (*column.Batch, error) {
	if first := s.tables[0]; !s.isPartitioned && first != nil && first.groupCount > partitionCount*s.stage.Scheduler.MorselRows() {
		if err := s.partitionRows(ctx); err != nil {
			return nil, err
		}
	}
	s.hashes = s.stage.Hasher.HashRows(s.hashes, batch.Columns, batch.Rows)
	for row, hash := range s.hashes[:batch.Rows] {
		var p uint64
		if s.isPartitioned {
			p = partitionIndex(hash)
		}
		s.rowsByPartition[p] = append(s.rowsByPartition[p], int32(row))
	}
	var newRows []int32
	for p := range s.rowsByPartition {
		rows := s.rowsByPartition[p]
		if len(rows) == 0 {
			continue
		}
		if s.rowsByPartition[p] = rows[:0]; s.tables[p] == nil {
			s.tables[p] = newGroupTable(s.stage, s.columns)
			s.tables[p].clonesKey = slices.Repeat([]bool{true}, len(s.columns))
		}
		newRows = s.insertRows(newRows, s.tables[p], batch, rows)
		if err := cmp.Or(s.tables[p].updateReservation(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	slices.Sort(newRows)
	result := column.GatherBatch(batch.Columns, newRows)
	for _, v := range result.Columns {
		vecops.CloneStrings(v) // The duplicates may share their buffers.
	}
	return result, nil
}

// partitionRows redistributes the rows of the first table over all tables.
func (s *DistinctSet) partitionRows(ctx context.Context) error {
	old := s.tables[0]
	s.tables[0], s.isPartitioned = nil, true
	rows, morselRows := &column.Batch{Rows: old.groupCount, Columns: old.keys}, s.stage.Scheduler.MorselRows()
	for from := 0; from < rows.Rows; from += morselRows {
		if _, err := s.Insert(ctx, rows.Slice(from, min(from+morselRows, rows.Rows))); err != nil {
			return err
		}
	}
	return old.account.Resize(0)
}

// insertRows inserts rows of batch into table, and appends the first row of each new group to newRows.
func (s *DistinctSet) insertRows(newRows []int32, table *groupTable, batch *column.Batch, rows []int32) []int32 {
	firstNewGroup := int32(table.groupCount)
	groups := table.findOrInsert(batch.Columns, s.hashes, rows)
	s.isReported = sliceutil.ResizeZeroed(s.isReported, table.groupCount-int(firstNewGroup))
	for i, group := range groups {
		if group >= firstNewGroup && !s.isReported[group-firstNewGroup] {
			s.isReported[group-firstNewGroup], newRows = true, append(newRows, rows[i])
		}
	}
	return newRows
}
