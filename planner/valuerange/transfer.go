// Package valuerange is the range analysis: it derives an interval that contains every value of an
// integer, numeric or date/time expression from the minimum and maximum of the snapshot's columns.
//
// A range is a proof, not an estimate: it removes overflow checks, so a range that is too narrow gives a
// wrong result. It says nothing about the placeholder that is stored for a NULL.
//
// The functions in this file are the transfer functions, which map the ranges of an operation's inputs
// to the range of its result. Two traversals apply them. Analysis walks a logical plan for the rewrite
// rules. Kernel generation applies them as it emits each expression, because it also knows the row
// counts of materialized stages and the ranges of dictionary codes.
package valuerange

import (
	"math"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// OfTableColumn returns the range of the table's column at index, which must have an exact type.
func OfTableColumn(table *catalog.Table, index int) column.Range { return table.Stats[index].Range }

// OfConstant returns the range that contains only v, which must have an exact type and not be NULL.
func OfConstant(v column.Value) column.Range {
	if v.Type.Physical() == column.PhysicalInt64 {
		return column.IntRange(v.Int, v.Int)
	}
	return column.Range{Min: v.Int128, Max: v.Int128}
}

// OfCall returns the range of f's result. It returns false unless args prove that f cannot fail.
func OfCall(f *function.Function, args []column.Range) (column.Range, bool) {
	switch {
	case f.BinaryCoercible:
		return args[0], true
	case f.ResultRange == nil:
		return column.Range{}, false
	default:
		return f.ResultRange(args)
	}
}

// OfSeriesIndex returns the range of the index of a Series of rowCount rows.
func OfSeriesIndex(rowCount int64) column.Range { return column.IntRange(0, max(rowCount-1, 0)) }

// OfExpandIndex returns the range of the index of an Expand whose repeat count lies in count.
func OfExpandIndex(count column.Range) column.Range { return count.Union(column.IntRange(0, 0)) }

// OfWindowPosition returns the range of an expr.Position. Neither engine sorts more than 2^31-1 rows.
func OfWindowPosition() column.Range { return column.IntRange(0, math.MaxInt32) }

// OfCount returns the range of a count over at most maxRows rows.
func OfCount(maxRows int64) column.Range { return column.IntRange(0, maxRows) }

// OfSum returns the range of a sum of 1 to maxRows values in arg. It returns false if a bound
// overflows 128 bits.
func OfSum(arg column.Range, maxRows int64) (column.Range, bool) {
	low, lowFits := arg.Min.MulChecked(wide.From64(maxRows))
	high, highFits := arg.Max.MulChecked(wide.From64(maxRows))
	return column.Range{Min: low, Max: high}.Union(arg), lowFits && highFits
}
