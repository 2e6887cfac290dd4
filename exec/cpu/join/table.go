// Package join builds the index of a join's build side, and probes it.
//
// Build chooses one of three strategies. A single integer key with a dense enough range gets a bitmap
// join: a perfect hash by rank in a bitmap, probed directly on the stored narrow integers, with zone
// map pruning. Other keys get a chained hash table whose buckets carry a Bloom filter tag. A join
// without keys is a nested loop. In each, the candidate build rows of a probe row form a linked list.
//
// A probe copies no values: its output chunk maps rows to the probe and build sides.
package join

import (
	"context"
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/physical"
)

// Table is the indexed build side of a join. Workers share it, and write only its match flags.
type Table struct {
	plan *physical.Probe
	rows *column.Batch
	keys []*column.Vector
	// rowBytes is the average total length of a row's strings.
	rowBytes int
	// batchRows is the stage's batch size.
	batchRows int
	// next[row] is the following row of the same chain, or column.NoRow. It is nil if no chain has two rows.
	next []int32
	// At most one index is set. Without keys, all rows are in one chain.
	bitmapIndex *bitmapIndex
	hashIndex   *hashIndex
	// matched has a flag per row if plan.TrackMatches is set.
	matched []atomic.Bool
}

// Build indexes batches, the output of plan.Build.Stage. estimatedProbeRows bounds the size of a bitmap.
func Build(ctx context.Context, stage *operator.StageContext, plan *physical.Probe, batches []*column.Batch,
	estimatedProbeRows int64,
) (*Table, error) {
	rows, err := operator.ConcatScan(ctx, stage, plan.Build, batches)
	if err != nil {
		return nil, err
	}
	t := &Table{plan: plan, rows: rows, batchRows: stage.Scheduler.BatchRows}
	for _, v := range rows.Columns {
		t.rowBytes += v.StringBytes() / max(len(v.Strings), 1)
	}
	for _, key := range plan.Keys {
		t.keys = append(t.keys, rows.Columns[operator.ColumnIndex(plan.Build.Columns, key.Build)])
	}
	const maxBytesPerRow = 12 // a chain head, a link and a match flag
	if err := stage.Memory.Grow(maxBytesPerRow * int64(rows.Rows)); err != nil {
		return nil, err
	}
	if plan.TrackMatches {
		t.matched = make([]atomic.Bool, rows.Rows)
	}
	return t, t.buildIndex(ctx, stage, estimatedProbeRows)
}

// Rows returns the build side, with a vector for each of plan.Build.Columns.
func (t *Table) Rows() *column.Batch { return t.rows }

// IsMatched reports whether a probe row has matched the build row. plan.TrackMatches must be set.
func (t *Table) IsMatched(row int64) bool { return t.matched[row].Load() }

func (t *Table) buildIndex(ctx context.Context, stage *operator.StageContext, estimatedProbeRows int64) error {
	if len(t.keys) == 0 {
		stage.RecordStrategy("nested loop join")
		return t.chainAllRows(ctx, stage.Scheduler)
	}
	key := t.keys[0]
	if len(t.keys) == 1 && key.Type.Physical() == column.PhysicalInt64 && (!t.plan.Keys[0].NullsEqual || !vecops.HasNull(key)) {
		low, high, err := computeKeyRange(ctx, stage.Scheduler, key)
		if err != nil {
			return err
		}
		if low <= high && uint64(high-low) < maxBitmapBits(t.rows.Rows, estimatedProbeRows) {
			stage.RecordStrategy("bitmap join")
			return t.buildBitmapIndex(ctx, stage, low, high)
		}
	}
	stage.RecordStrategy("hash join")
	return t.buildHashIndex(ctx, stage)
}

func (t *Table) chainAllRows(ctx context.Context, scheduler morsel.Scheduler) error {
	t.next = make([]int32, t.rows.Rows)
	err := scheduler.ForEachMorsel(ctx, len(t.next), func(from, to int) {
		for row := from; row < to; row++ {
			t.next[row] = int32(row + 1)
		}
	})
	if len(t.next) > 0 {
		t.next[len(t.next)-1] = column.NoRow
	}
	return err
}

// nextInChain returns the row that follows row in its chain, or column.NoRow.
func (t *Table) nextInChain(row int32) int32 {
	if t.next == nil {
		return column.NoRow
	}
	return t.next[row]
}

func (t *Table) markMatched(rows []int32) {
	for _, row := range rows {
		if !t.matched[row].Load() { // a load keeps the cache line shared
			t.matched[row].Store(true)
		}
	}
}

// isExistenceJoin reports whether the join outputs only whether a probe row has a match.
func isExistenceJoin(plan *physical.Probe) bool {
	return plan.Kind == physical.Semi || plan.Kind == physical.Anti || plan.Kind == physical.Mark
}
