package accumulator

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
)

// binaryAccumulator is an accumulator of two arguments. updateBinary replaces Update, and also receives NULLs.
type binaryAccumulator interface {
	updateBinary(groups []int32, first, second *column.Vector)
}

// binaryOnly supplies the unused Update method of a binaryAccumulator.
type binaryOnly struct{}

func (binaryOnly) Update([]int32, *column.Vector) { panic("an aggregate lacks its second argument") }

// Updater passes argument vectors to the accumulators of one aggregate, and owns the buffers for
// that. The zero value is ready to use.
type Updater struct {
	gathered [2]*column.Vector
	nonNull  column.Vector
	buffer   []int32
}

// Update adds row i of the arguments to group groups[i] of target. second is nil for an aggregate of
// one argument, whose NULLs are skipped.
func (u *Updater) Update(target Accumulator, groups []int32, first, second *column.Vector) {
	if second != nil {
		target.(binaryAccumulator).updateBinary(groups, first, second)
		return
	}
	if vecops.HasNull(first) {
		u.buffer, u.nonNull.Type = vecops.SelectFlags(u.buffer, first.Nulls, false), first.Type
		if _, ignoresValues := target.(*counter); !ignoresValues {
			values := *first
			values.Nulls = nil
			column.Gather(&u.nonNull, &values, u.buffer)
		}
		first, groups = &u.nonNull, column.GatherSlice(u.buffer, groups, u.buffer)
	}
	target.Update(groups, first)
}

// UpdateRows adds row rowIndexes[i] of args to group groups[i] of target.
func (u *Updater) UpdateRows(target Accumulator, groups []int32, args []*column.Vector, rowIndexes []int32) {
	for i, arg := range args {
		if u.gathered[i] == nil {
			u.gathered[i] = &column.Vector{Type: arg.Type}
		}
		column.Gather(u.gathered[i], arg, rowIndexes)
	}
	u.Update(target, groups, u.gathered[0], u.gathered[1])
}
