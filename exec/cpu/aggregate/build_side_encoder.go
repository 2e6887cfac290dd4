package aggregate

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/physical"
)

// buildSideEncoder encodes all the keys that come from one join's build side, such as the attributes of
// a dimension table. It numbers their distinct combinations once, as soon as the worker has consumed as
// many rows as the build side has.
type buildSideEncoder struct {
	ctx   context.Context
	stage *operator.StageContext
	// consumedRows points to the local sink's count.
	consumedRows *int64
	// slot is any one of the keys. keys has the build side's vector of each.
	slot      *eval.Slot
	keys      []*column.Vector
	numbering *buildNumbering
}

// buildNumbering is shared by the workers. One computes it, while the others bypass the group cache.
type buildNumbering struct {
	claimed, ready atomic.Bool
	// digits[1+row] is the digit of a build row. digits[0], that of a NULL-padded row, is 0.
	digits []int32
	radix  uint64
}

// buildNumberingKey includes the pipeline, because another pipeline may take other keys from the same join.
type buildNumberingKey struct {
	pipeline  *physical.Pipeline
	buildRows *column.Batch
}

func (e *buildSideEncoder) prepareBatch() (radix uint64, renumbered bool, err error) {
	numbering := e.numbering
	if !numbering.ready.Load() {
		if *e.consumedRows < int64(e.keys[0].Len()) || numbering.claimed.Swap(true) {
			return 0, false, nil
		}
		if err := e.numberBuildRows(); err != nil {
			return 0, false, err
		}
	}
	return numbering.radix, false, nil
}

func (e *buildSideEncoder) numberBuildRows() error {
	build := &column.Batch{Rows: e.keys[0].Len(), Columns: e.keys}
	if err := e.stage.Memory.Grow(4 * int64(build.Rows)); err != nil {
		return err
	}
	table := newGroupTable(e.stage, nil)
	for _, key := range e.keys {
		table.addKeyColumn(key.Type)
	}
	digits, allRows := make([]int32, 1, 1+build.Rows), vecops.SelectAll(nil, min(e.stage.Scheduler.BatchRows, build.Rows))
	var hashes []uint64
	for from := 0; from < build.Rows; from += len(allRows) {
		batch := build.Slice(from, min(from+len(allRows), build.Rows))
		hashes = e.stage.Hasher.HashRows(hashes, batch.Columns, batch.Rows)
		for _, group := range table.findOrInsert(batch.Columns, hashes, allRows[:batch.Rows]) {
			digits = append(digits, group+1)
		}
		if err := cmp.Or(e.ctx.Err(), table.updateReservation()); err != nil {
			return err
		}
	}
	e.numbering.digits, e.numbering.radix = digits, uint64(table.groupCount+1)
	e.numbering.ready.Store(true)
	return table.account.Resize(0)
}

func (e *buildSideEncoder) appendDigits(codes []uint64) {
	digits, radix := e.numbering.digits, e.numbering.radix
	for i, row := range e.slot.OriginRowIndexes()[:len(codes)] {
		codes[i] = codes[i]*radix + uint64(digits[1+row])
	}
}
