package accumulator

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// maxListBytes is PostgreSQL's limit on one value.
const maxListBytes = 1<<30 - 1

// listAccumulator computes expr.Concat or expr.List. Its states grow, so it charges for their contents itself.
type listAccumulator struct {
	groupStates[listState]
	binaryOnly
	isArray bool
	// bytes is the size of all states. They stop growing once err is set.
	bytes   int64
	account accounting.Account
	err     error
}

// listState is one group's string or array.
type listState struct {
	// text starts with the first separator, of separatorBytes, which is needed if it is merged after another state.
	text           []byte
	separatorBytes int
	array          column.ArrayBuilder
	hasValue       bool
}

func (l *listState) size() int { return len(l.text) + l.array.Bytes() }

func (l *listAccumulator) Resize(n int) {
	for i := n; i < len(l.states); i++ {
		l.bytes -= int64(l.states[i].size())
	}
	l.groupStates.Resize(n)
}

// appendToGroup calls grow on a group's state, and charges for the growth.
func (l *listAccumulator) appendToGroup(group int32, grow func(*listState)) {
	if l.err != nil {
		return
	}
	state := &l.states[group]
	before := state.size()
	grow(state)
	state.hasValue = true
	// A slice's capacity is up to twice its length, and the result is one more copy.
	if l.bytes += int64(state.size() - before); 2*l.bytes > l.account.Bytes() {
		l.err = l.account.Resize(3 * l.bytes)
	}
	if state.size() > maxListBytes {
		l.err = sqlerr.New(sqlerr.ProgramLimitExceeded, "an aggregated string or array exceeds the maximum of %d bytes", maxListBytes)
	}
}

func (l *listAccumulator) updateBinary(groups []int32, values, others *column.Vector) {
	for i, group := range groups {
		switch {
		case l.isArray && !others.IsNull(i) && others.Ints[i] != 0:
			l.appendToGroup(group, func(state *listState) { state.array.Append(values.Value(i)) })
		case !l.isArray && !values.IsNull(i):
			l.appendToGroup(group, func(state *listState) {
				if !state.hasValue {
					state.separatorBytes = len(others.Strings[i])
				}
				state.text = append(append(state.text, others.Strings[i]...), values.Strings[i]...)
			})
		}
	}
}

func (l *listAccumulator) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	others := source.(*listAccumulator)
	if l.err == nil {
		l.err = others.err
	}
	for i, group := range groups {
		if other := &others.states[sourceGroups[i]]; other.hasValue {
			l.appendToGroup(group, func(state *listState) {
				if !state.hasValue {
					state.separatorBytes = other.separatorBytes
				}
				state.text = append(state.text, other.text...)
				state.array.Extend(&other.array)
			})
		}
	}
}

func (l *listAccumulator) Finalize(out *column.Vector) error {
	for group := 0; group < len(l.states) && l.err == nil; group++ {
		switch state := l.states[group]; {
		case !state.hasValue:
			setNull(out, group)
		case l.isArray:
			out.Strings[group] = state.array.Finish(1)
		default:
			out.Strings[group] = string(state.text[state.separatorBytes:])
		}
	}
	return l.err
}
