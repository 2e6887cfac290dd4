package expr

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// Equality is a condition that can be a join key.
type Equality struct {
	Left, Right Expr
	// NullsEqual lets NULL match NULL.
	NullsEqual bool
}

// AsEquality matches = and IS NOT DISTINCT FROM.
func AsEquality(e Expr) (Equality, bool) {
	switch e := e.(type) {
	case *Call:
		if e.Func.Name == "=" {
			return Equality{Left: e.Args[0], Right: e.Args[1]}, true
		}
	case *NotDistinct:
		return Equality{Left: e.Left, Right: e.Right, NullsEqual: true}, true
	}
	return Equality{}, false
}

// AsEquiJoinPredicate matches an equi-join predicate: an equality in which one operand reads only columns in
// right, and the other only columns outside it. The former becomes Right.
func AsEquiJoinPredicate(e Expr, right Set) (Equality, bool) {
	eq, ok := AsEquality(e)
	if !ok {
		return eq, false
	}
	a, b := ReferencedColumns(eq.Left), ReferencedColumns(eq.Right)
	if a.Overlaps(right) {
		a, b, eq.Left, eq.Right = b, a, eq.Right, eq.Left
	}
	return eq, !a.IsEmpty() && !b.IsEmpty() && !a.Overlaps(right) && b.IsSubsetOf(right)
}

// Comparison is Operand Operator Value, where the value is not NULL.
type Comparison struct {
	Operand  Expr
	Operator string
	Value    column.Value
}

// AsComparison matches a comparison with a non-NULL constant on either side.
func AsComparison(e Expr) (Comparison, bool) {
	call, ok := e.(*Call)
	if !ok || commuteOperator(call.Func.Name) == "" {
		return Comparison{}, false
	}
	if c, ok := call.Args[1].(*Const); ok {
		return Comparison{Operand: call.Args[0], Operator: call.Func.Name, Value: c.Value}, !c.Value.Null
	}
	if c, ok := call.Args[0].(*Const); ok {
		return Comparison{Operand: call.Args[1], Operator: commuteOperator(call.Func.Name), Value: c.Value}, !c.Value.Null
	}
	return Comparison{}, false
}

// commuteOperator returns the comparison operator for swapped operands, or "" if operator is not a
// comparison.
func commuteOperator(operator string) string {
	switch operator {
	case "=", "<>":
		return operator
	case "<":
		return ">"
	case "<=":
		return ">="
	case ">":
		return "<"
	case ">=":
		return "<="
	default:
		return ""
	}
}

// StripCasts returns e without the casts around it.
func StripCasts(e Expr) Expr {
	for {
		call, ok := e.(*Call)
		if !ok || call.Func.Name != function.CastName {
			return e
		}
		e = call.Args[0]
	}
}
