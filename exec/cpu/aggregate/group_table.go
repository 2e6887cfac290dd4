package aggregate

import (
	"math/bits"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/accumulator"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// groupTable is a hash table that assigns consecutive group indexes to distinct keys, and holds each
// group's aggregate states.
type groupTable struct {
	keys         []*column.Vector
	accumulators []accumulator.Accumulator
	groupCount   int
	hashes       []uint64
	// slots uses open addressing with linear probing. The high 32 bits of a slot are those of the hash,
	// which also give its home index. The low 32 bits are the group plus one.
	slots []uint64
	shift int

	// groupBytes is the fixed size of one group's keys and hash. stringBytes is the size of all key strings.
	groupBytes, stringBytes int64
	account                 accounting.Account
	// maxInsertRows bounds the groups that are inserted between two calls of updateReservation.
	maxInsertRows int

	// clonesKey[k] is set if the strings of key k are cloned when they are inserted.
	clonesKey []bool

	groups, insertedRows []int32
	mismatches           []bool
}

const slotHashMask = 0xffffffff << 32

// newGroupTable returns an empty table of the given key columns, without accumulators.
func newGroupTable(stage *operator.StageContext, keys []*expr.Column) *groupTable {
	t := &groupTable{groupBytes: 8, account: stage.Memory.NewAccount(), maxInsertRows: stage.Scheduler.MorselRows()}
	for _, key := range keys {
		t.addKeyColumn(key.T)
	}
	return t
}

func (t *groupTable) addKeyColumn(keyType column.Type) {
	t.keys, t.clonesKey = append(t.keys, &column.Vector{Type: keyType}), append(t.clonesKey, false)
	t.groupBytes += vecops.ElementBytes(keyType)
}

// findOrInsert returns the group of each of rows, which index keys and hashes. The result is valid
// until the next call.
//
// It probes by hash alone and then compares the keys one column at a time, which keeps types out of the
// probe loop and lets cache misses overlap. A row with a hash collision is probed again on its own.
func (t *groupTable) findOrInsert(keys []*column.Vector, hashes []uint64, rows []int32) []int32 {
	t.reserveSlots(len(rows))
	t.groups, t.insertedRows = sliceutil.Resize(t.groups, len(rows)), t.insertedRows[:0]
	groups, slots, shift, mask := t.groups, t.slots, t.shift&63, uint64(len(t.slots)-1)
	if t.groupCount > rowkey.PrefetchThreshold {
		rowkey.PrefetchSlots(slots, shift, hashes, rows)
	}
	for i, row := range rows {
		hash := hashes[row]
		index := hash >> shift
		for slots[index] != 0 && (slots[index]^hash)&slotHashMask != 0 {
			index = (index + 1) & mask
		}
		if slots[index] == 0 {
			t.insertedRows = append(t.insertedRows, row)
			slots[index] = hash&slotHashMask | uint64(t.groupCount+len(t.insertedRows))
		}
		groups[i] = int32(slots[index]) - 1
	}
	t.appendGroups(keys, hashes, t.insertedRows)
	t.mismatches = rowkey.CompareRows(t.mismatches, keys, rows, t.keys, groups)
	for i, mismatch := range t.mismatches {
		if mismatch {
			groups[i] = t.resolveCollision(keys, hashes, rows[i])
		}
	}
	return groups
}

// resolveCollision is findOrInsert for one row, with a key comparison at each slot.
func (t *groupTable) resolveCollision(keys []*column.Vector, hashes []uint64, row int32) int32 {
	hash := hashes[row]
	for index := hash >> t.shift; ; index = (index + 1) & uint64(len(t.slots)-1) {
		if t.slots[index] == 0 {
			t.appendGroups(keys, hashes, []int32{row})
			t.slots[index] = hash&slotHashMask | uint64(t.groupCount)
		}
		group := int32(t.slots[index]) - 1
		if t.hashes[group] == hash && !rowkey.CompareRows(nil, keys, []int32{row}, t.keys, []int32{group})[0] {
			return group
		}
	}
}

func (t *groupTable) appendGroups(keys []*column.Vector, hashes []uint64, rows []int32) {
	if len(rows) == 0 {
		return
	}
	for k, key := range t.keys {
		column.AppendGather(key, keys[k], rows)
		inserted := key.Slice(t.groupCount, t.groupCount+len(rows))
		if t.clonesKey[k] {
			vecops.CloneStrings(inserted)
		}
		t.stringBytes += int64(inserted.StringBytes())
	}
	t.hashes = column.AppendGatherSlice(t.hashes, hashes, rows)
	t.resize(t.groupCount + len(rows))
}

// resize sets the group count of the table and of its accumulators.
func (t *groupTable) resize(groupCount int) {
	t.groupCount = groupCount
	for _, a := range t.accumulators {
		a.Resize(groupCount)
	}
}

// reserveSlots rehashes if n more groups would raise the load factor above one half.
func (t *groupTable) reserveSlots(n int) {
	if 2*(t.groupCount+n) <= len(t.slots) {
		return
	}
	old, slotBits := t.slots, bits.Len(uint(t.groupCount+n))+1
	t.slots, t.shift = make([]uint64, 1<<slotBits), 64-slotBits
	clear(t.slots) // a new page that is read before it is written faults twice
	used := 0
	for _, entry := range old {
		old[used] = entry
		used += vecops.BoolToInt(entry != 0)
	}
	slots, shift := t.slots, t.shift&63
	for _, entry := range old[:used] {
		index := int(entry >> shift)
		for slots[index] != 0 {
			index = (index + 1) & (len(slots) - 1)
		}
		slots[index] = entry
	}
}

// merge adds sourceGroups of source, which has the same keys and aggregates.
func (t *groupTable) merge(source *groupTable, sourceGroups []int32) error {
	groups := sourceGroups
	if len(t.keys) > 0 {
		groups = t.findOrInsert(source.keys, source.hashes, sourceGroups)
	}
	for i, a := range t.accumulators {
		a.Merge(groups, source.accumulators[i], sourceGroups)
	}
	return t.updateReservation()
}

// finalize returns the keys and the results of aggregates. It frees the states and the index, whose
// reservation then covers the results.
func (t *groupTable) finalize(aggregates []expr.Aggregate) (*column.Batch, error) {
	result := &column.Batch{Rows: t.groupCount, Columns: t.keys}
	for i, a := range t.accumulators {
		out := column.NewVector(aggregates[i].Column.T, t.groupCount)
		if err := a.Finalize(out); err != nil {
			return nil, err
		}
		result.Columns = append(result.Columns, out)
	}
	t.accumulators, t.slots, t.hashes = nil, nil, nil
	return result, nil
}

// clear removes all groups and keeps the capacity.
func (t *groupTable) clear() {
	for _, key := range t.keys {
		clear(key.Strings)
		key.Reset(0)
	}
	clear(t.slots)
	t.hashes, t.stringBytes = t.hashes[:0], 0
	t.resize(0)
}

// updateReservation charges for the table's current size, and checks the limit on its group count.
func (t *groupTable) updateReservation() error {
	if err := operator.CheckRowCount(t.groupCount + t.maxInsertRows); err != nil {
		return err
	}
	bytes := int64(cap(t.hashes))*t.groupBytes + t.stringBytes + 8*int64(len(t.slots))
	for _, a := range t.accumulators {
		bytes += a.StateBytes()
	}
	return t.account.Resize(bytes)
}
