package expr

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/internal/generic"
)

// Equal reports whether a and b are structurally equal and not volatile, and so have the same value in
// every row.
func Equal(a, b Expr) bool {
	return a.Type() == b.Type() && haveSameOperator(a, b) && slices.EqualFunc(a.Children(), b.Children(), Equal)
}

// Equal reports whether a and b are proven to have the same value in every group.
func (a Aggregate) Equal(b Aggregate) bool {
	return a.Op == b.Op && slices.Equal(a.Distinct, b.Distinct) && slices.Equal(a.Order, b.Order) &&
		slices.EqualFunc(a.Arguments(), b.Arguments(), func(x, y Expr) bool { return x == y || Equal(x, y) })
}

func haveSameOperator(a, b Expr) bool {
	switch a := a.(type) {
	case *Column:
		b, ok := b.(*Column)
		return ok && a.ID == b.ID
	case *Const:
		b, ok := b.(*Const)
		return ok && isIdentical(a.Value, b.Value)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Func.Name == b.Func.Name && a.Func.CanFail == b.Func.CanFail && !a.Func.Volatile
	case *In:
		b, ok := b.(*In)
		return ok && haveSameValues(a.Values, b.Values)
	case *And:
		return generic.Is[*And](b)
	case *Or:
		return generic.Is[*Or](b)
	case *Not:
		return generic.Is[*Not](b)
	case *IsNull:
		return generic.Is[*IsNull](b)
	case *NotDistinct:
		return generic.Is[*NotDistinct](b)
	case *Case:
		return generic.Is[*Case](b)
	case *Coalesce:
		return generic.Is[*Coalesce](b)
	default:
		return a == b
	}
}

// isIdentical compares floats by their bits: -0 differs from 0, and NaN equals itself.
func isIdentical(a, b column.Value) bool {
	sameFloat := math.Float64bits(a.Float) == math.Float64bits(b.Float)
	a.Float, b.Float = 0, 0
	return sameFloat && a == b
}

func haveSameValues(a, b *column.Vector) bool {
	return slices.Equal(a.Ints, b.Ints) && slices.Equal(a.Floats, b.Floats) &&
		slices.Equal(a.Int128s, b.Int128s) && slices.Equal(a.Strings, b.Strings)
}
