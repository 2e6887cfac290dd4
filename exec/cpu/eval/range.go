package eval

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/expr"
)

// UnderlyingColumn returns the column that e is, ignoring binary-coercible casts, or nil.
func UnderlyingColumn(e expr.Expr) *expr.Column {
	if call, ok := e.(*expr.Call); ok && call.Func.BinaryCoercible {
		return UnderlyingColumn(call.Args[0])
	}
	c, _ := e.(*expr.Column)
	return c
}

// mergeLeadingRanges merges the first n conditions, which compare the same exact column with
// constants, into the range of values that satisfy them all. The range may be empty.
func mergeLeadingRanges(conditions []expr.Expr) (operand *expr.Column, allowed column.Range, n int) {
	allowed = column.Numeric.Type().Range()
	for _, condition := range conditions {
		c, r := ExtractRange(condition)
		if c == nil || operand != nil && c.ID != operand.ID {
			break
		}
		operand, allowed, n = c, allowed.Intersect(r), n+1
	}
	return operand, allowed, n
}

// ExtractRange returns the exact column that e compares with a constant, and the range of values that
// satisfy e. The column is nil if e is not such a comparison.
func ExtractRange(e expr.Expr) (*expr.Column, column.Range) {
	r := column.Numeric.Type().Range()
	call, ok := e.(*expr.Call)
	if !ok || len(call.Args) != 2 {
		return nil, r
	}
	left, right := call.Args[0], call.Args[1]
	_, commuted := left.(*expr.Const)
	if commuted {
		left, right = right, left
	}
	operand := UnderlyingColumn(left)
	constant, ok := right.(*expr.Const)
	if operand == nil || !ok || constant.Value.Null || !operand.T.ID.IsExact() || left.Type().ID != right.Type().ID {
		return nil, r
	}
	bound := constant.Value.Int128
	if operand.T.Physical() == column.PhysicalInt64 {
		bound = wide.From64(constant.Value.Int)
	}
	var exclusiveOffset wide.Int128
	switch call.Func.Name {
	case "=":
		return operand, column.Range{Min: bound, Max: bound}
	case "<", ">":
		exclusiveOffset = wide.From64(1)
	case "<=", ">=":
	default:
		return nil, r
	}
	switch isUpperBound := (call.Func.Name[0] == '<') != commuted; {
	case bound == wide.Min() || bound == wide.Max():
		return nil, r
	case isUpperBound:
		r.Max = bound.Sub(exclusiveOffset)
	default:
		r.Min = bound.Add(exclusiveOffset)
	}
	return operand, r
}

// newRangeSelector selects the rows whose value in slot is in allowed. For a table's column it pushes
// the predicate down to the stored block.
func newRangeSelector(slot *Slot, allowed column.Range) selector {
	var buffer []int32
	return func() ([]int32, error) {
		buffer = sliceutil.Resize(buffer, slot.chunk.rowCount)
		if block, start, rowIndexes := slot.StoredIntegers(); block != nil {
			return block.FilterRange(buffer, start, rowIndexes, allowed), nil
		}
		return vecops.FilterRange(buffer, slot.Vector(), allowed), nil
	}
}
