package expr

import "github.com/gsqld/gsqld/column"

// Bool returns the constant true or false.
func Bool(b bool) Expr { return &Const{Value: column.BoolValue(b)} }

// Null returns the NULL of type t.
func Null(t column.Type) Expr { return &Const{Value: column.Null(t)} }

// IsBool reports whether the boolean e is the constant b.
func IsBool(e Expr, b bool) bool {
	c, ok := e.(*Const)
	return ok && !c.Value.Null && c.Value.Int == column.BoolInt(b)
}

// When returns value where condition is true, and NULL elsewhere without evaluating it.
func When(condition, value Expr) Expr {
	return &Case{Branches: []Branch{{When: condition, Then: value}}, Else: Null(value.Type())}
}

// NewAnd returns the AND of any number of operands.
func NewAnd(args ...Expr) Expr {
	switch len(args) {
	case 0:
		return Bool(true)
	case 1:
		return args[0]
	default:
		return &And{Args: args}
	}
}

// NewOr returns the OR of any number of operands.
func NewOr(args ...Expr) Expr {
	switch len(args) {
	case 0:
		return Bool(false)
	case 1:
		return args[0]
	default:
		return &Or{Args: args}
	}
}

// Conjuncts returns the conditions in order, with each AND replaced by its operands.
func Conjuncts(conditions ...Expr) []Expr {
	flat := make([]Expr, 0, len(conditions))
	for _, condition := range conditions {
		if and, ok := condition.(*And); ok {
			flat = append(flat, Conjuncts(and.Args...)...)
		} else {
			flat = append(flat, condition)
		}
	}
	return flat
}

// IsMovable reports whether e can neither fail nor be volatile, and so may be evaluated for more rows,
// or more often, than the query specifies.
func IsMovable(e Expr) bool {
	return !Any(e, func(e Expr) bool {
		call, ok := e.(*Call)
		return ok && (call.Func.CanFail || call.Func.Volatile)
	})
}

// Size returns the number of nodes in e.
func Size(e Expr) int {
	size := 0
	Walk(e, func(Expr) { size++ })
	return size
}

// Substitution maps columns to the expressions that replace them.
type Substitution map[ID]Expr

// Apply returns e with the columns replaced.
func (s Substitution) Apply(e Expr) Expr {
	return Transform(e, func(e Expr) Expr {
		if c, ok := e.(*Column); ok && s[c.ID] != nil {
			return s[c.ID]
		}
		return e
	})
}

// Map applies change to each of exprs.
func Map(exprs []Expr, change func(Expr) Expr) []Expr {
	changed := make([]Expr, len(exprs))
	for i, e := range exprs {
		changed[i] = change(e)
	}
	return changed
}
