package accumulator

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
)

func newExtremum(t column.Type, isMax bool) Accumulator {
	switch physicalType := t.Physical(); {
	case physicalType == column.PhysicalInt64:
		return &intExtremum{extremum[int64]{isMax: isMax, less: cmp.Less[int64]}}
	case physicalType == column.PhysicalString:
		return &stringExtremum{extremum: extremum[string]{isMax: isMax, less: cmp.Less[string], size: func(s string) int { return len(s) }}}
	case physicalType == column.PhysicalFloat64:
		return newExtremumFunc(isMax, func(a, b float64) bool { return column.CompareFloats(a, b) < 0 })
	case t.ID == column.Interval:
		return newExtremumFunc(isMax, func(a, b wide.Int128) bool {
			return column.UnpackInterval(a).Length().Less(column.UnpackInterval(b).Length())
		})
	default:
		return newExtremumFunc(isMax, wide.Int128.Less)
	}
}

// extremum is min or max.
type extremum[T column.Element] struct {
	groupStates[optional[T]]
	isMax bool
	less  func(a, b T) bool
	// size is nil unless values reference memory. bytes is then the total size of the states' values.
	size  func(T) int
	bytes int
}

type optional[T column.Element] struct {
	value    T
	hasValue bool
}

func newExtremumFunc[T column.Element](isMax bool, less func(a, b T) bool) Accumulator {
	return &extremum[T]{isMax: isMax, less: less}
}

// updateState keeps the later of two equal values, as PostgreSQL does. That matters for 0 and -0.
func (e *extremum[T]) updateState(state *optional[T], value T) {
	low, high := state.value, value
	if e.isMax {
		low, high = high, low
	}
	if !state.hasValue || !e.less(low, high) {
		if e.size != nil {
			e.bytes += e.size(value) - e.size(state.value)
		}
		state.value, state.hasValue = value, true
	}
}

func (e *extremum[T]) Resize(n int) {
	for i := n; i < len(e.states) && e.size != nil; i++ {
		e.bytes -= e.size(e.states[i].value)
	}
	e.groupStates.Resize(n)
}

func (e *extremum[T]) StateBytes() int64 { return e.groupStates.StateBytes() + int64(e.bytes) }

func (e *extremum[T]) Update(groups []int32, values *column.Vector) {
	for i, value := range column.Elements[T](values) {
		e.updateState(&e.states[groups[i]], value)
	}
}

func (e *extremum[T]) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	sourceStates := source.(*extremum[T]).states
	for i, group := range groups {
		if other := sourceStates[sourceGroups[i]]; other.hasValue {
			e.updateState(&e.states[group], other.value)
		}
	}
}

func (e *extremum[T]) Finalize(out *column.Vector) error { return finalizeOptionals(out, e.states) }

func finalizeOptionals[T column.Element](out *column.Vector, states []optional[T]) error {
	results := column.Elements[T](out)
	for group, state := range states {
		if results[group] = state.value; !state.hasValue {
			setNull(out, group)
		}
	}
	return nil
}

// intExtremum specializes Update to compare without an indirect call.
type intExtremum struct{ extremum[int64] }

func (e *intExtremum) Update(groups []int32, values *column.Vector) {
	flip, states := -column.BoolInt(e.isMax), e.states // ^ reverses the order
	for i, value := range values.Ints {
		if state := &states[groups[i]]; value^flip < state.value^flip || !state.hasValue {
			state.value, state.hasValue = value, true
		}
	}
}

func (e *intExtremum) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	e.extremum.Merge(groups, &source.(*intExtremum).extremum, sourceGroups)
}

// stringExtremum is a StringKeeper.
type stringExtremum struct {
	extremum[string]
	clones bool
}

func (e *stringExtremum) SetCloning(enabled bool) { e.clones = enabled }

func (e *stringExtremum) Update(groups []int32, values *column.Vector) {
	e.extremum.Update(groups, values)
	if !e.clones {
		return
	}
	// A second pass clones at most one string per group, however often its state changed.
	for i, value := range values.Strings {
		if state := &e.states[groups[i]]; unsafe.StringData(state.value) == unsafe.StringData(value) {
			state.value = strings.Clone(state.value)
		}
	}
}

func (e *stringExtremum) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	e.extremum.Merge(groups, &source.(*stringExtremum).extremum, sourceGroups)
}

// bitwise is bit_or, or bit_xor.
type bitwise struct {
	groupStates[optional[int64]]
	isXor bool
}

func (b *bitwise) updateState(state *optional[int64], value int64) {
	if state.hasValue = true; b.isXor {
		state.value ^= value
	} else {
		state.value |= value
	}
}

func (b *bitwise) Update(groups []int32, values *column.Vector) {
	for i, value := range values.Ints {
		b.updateState(&b.states[groups[i]], value)
	}
}

func (b *bitwise) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	sourceStates := source.(*bitwise).states
	for i, group := range groups {
		if other := sourceStates[sourceGroups[i]]; other.hasValue {
			b.updateState(&b.states[group], other.value)
		}
	}
}

func (b *bitwise) Finalize(out *column.Vector) error { return finalizeOptionals(out, b.states) }
