// Package accumulator holds the per-group state of each aggregate operation. Hash aggregation and
// window aggregation share it.
package accumulator

import (
	"unsafe"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// Accumulator holds one aggregate's state for each of a number of groups. It is not safe for concurrent use.
type Accumulator interface {
	// Resize sets the group count to n. Existing states are kept, and new ones are empty.
	Resize(n int)
	// Update adds value i, which is not NULL, to group groups[i]. values is nil for count(*).
	// Arguments that may be NULL go through an Updater.
	Update(groups []int32, values *column.Vector)
	// Merge adds state sourceGroups[i] of source, an accumulator of the same aggregate, to group groups[i].
	Merge(groups []int32, source Accumulator, sourceGroups []int32)
	// Finalize writes each group's result to out, which has one value per group.
	Finalize(out *column.Vector) error
	// StateBytes returns the memory that the owner must charge for.
	StateBytes() int64
}

// StringKeeper is an Accumulator whose states are strings that it was given.
type StringKeeper interface {
	// SetCloning sets whether Update clones the strings that it keeps. By default it does not.
	SetCloning(enabled bool)
}

// New returns an accumulator of aggregate with no groups. Variable-length states are charged to memory.
func New(aggregate expr.Aggregate, memory *accounting.Tracker) Accumulator {
	switch aggregate.Op {
	case expr.Count:
		return &counter{}
	case expr.Sum:
		return newSum(aggregate.Arg.Type())
	case expr.BitOr, expr.BitXor:
		return &bitwise{isXor: aggregate.Op == expr.BitXor}
	case expr.Comoment:
		return &comoment{}
	case expr.Concat, expr.List:
		return &listAccumulator{account: memory.NewAccount(), isArray: aggregate.Op == expr.List}
	}
	return newExtremum(aggregate.Arg.Type(), aggregate.Op == expr.Max)
}

// groupStates stores one S per group. The zero S is the empty state.
type groupStates[S any] struct{ states []S }

func (g *groupStates[S]) Resize(n int) {
	kept := min(n, len(g.states))
	g.states = sliceutil.Extend(g.states[:kept], n-kept)
	clear(g.states[kept:])
}

func (g *groupStates[S]) StateBytes() int64 {
	var state S
	return int64(cap(g.states)) * int64(unsafe.Sizeof(state))
}

type counter struct{ groupStates[int64] }

func (c *counter) Update(groups []int32, _ *column.Vector) {
	counts := c.states
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return
	}
	for _, group := range groups {
		counts[group]++
	}
}

func (c *counter) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	sourceStates := source.(*counter).states
	for i, group := range groups {
		c.states[group] += sourceStates[sourceGroups[i]]
	}
}

func (c *counter) Finalize(out *column.Vector) error {
	copy(out.Ints, c.states)
	return nil
}

func setNull(v *column.Vector, row int) {
	if len(v.Nulls) == 0 {
		v.Nulls = make([]bool, v.Len())
	}
	v.Nulls[row] = true
}
