package eval

import (
	"slices"
	"sort"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/planner/expr"
)

func newBooleanVector() *column.Vector { return &column.Vector{Type: column.Bool.Type()} }

// compileUnaryPredicate compiles a boolean function of arg. apply also receives the NULL rows.
func (c compiler) compileUnaryPredicate(arg expr.Expr, apply func(out, v *column.Vector)) Evaluator {
	operand, out := c.compile(arg), newBooleanVector()
	return func() (*column.Vector, error) {
		v, err := operand()
		if err != nil {
			return nil, err
		}
		out.Reset(c.chunk.rowCount)
		apply(out, v)
		return out, nil
	}
}

func evaluateNot(out, v *column.Vector) {
	for i, b := range v.Ints {
		out.Ints[i] = b ^ 1
	}
	out.Nulls = append(out.Nulls, v.Nulls...)
}

func evaluateIsNull(out, v *column.Vector) {
	clear(out.Ints)
	for i, null := range v.Nulls {
		out.Ints[i] = column.BoolInt(null)
	}
}

// evaluateIn tests each value of v for membership in members, which is sorted.
func evaluateIn(out, v, members *column.Vector) {
	switch v.Type.Physical() {
	case column.PhysicalInt64:
		searchSorted(out.Ints, v.Ints, members.Ints)
	case column.PhysicalString:
		searchSorted(out.Ints, v.Strings, members.Strings)
	default:
		for i := range out.Ints {
			value := v.Value(i)
			_, found := sort.Find(members.Len(), func(m int) int { return column.Compare(value, members.Value(m)) })
			out.Ints[i] = column.BoolInt(found)
		}
	}
	out.Nulls = append(out.Nulls, v.Nulls...)
}

func searchSorted[T int64 | string](out []int64, values, members []T) {
	const maxLinearSearch = 12 // up to this many members, linear search is faster than binary search
	for i, value := range values {
		found := 0
		if len(members) <= maxLinearSearch {
			for _, member := range members {
				found |= vecops.BoolToInt(member == value)
			}
		} else if _, ok := slices.BinarySearch(members, value); ok {
			found = 1
		}
		out[i] = int64(found)
	}
}

func (c compiler) compileNotDistinct(e *expr.NotDistinct) Evaluator {
	operands, values, out := c.compileAll(e.Children()), make([]*column.Vector, 2), newBooleanVector()
	var allRows []int32
	var mismatches []bool
	return func() (*column.Vector, error) {
		if err := EvaluateAll(values, operands); err != nil {
			return nil, err
		}
		allRows = vecops.SelectAll(allRows, c.chunk.rowCount)
		mismatches = rowkey.CompareRows(mismatches, values[:1], allRows, values[1:], allRows)
		out.Reset(len(allRows))
		for i, mismatch := range mismatches {
			out.Ints[i] = column.BoolInt(!mismatch)
		}
		return out, nil
	}
}
