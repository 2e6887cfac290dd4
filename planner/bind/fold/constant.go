package fold

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// Untyped is a quoted literal, a NULL or a parameter whose type its context has yet to determine.
// A bound tree contains none.
type Untyped struct {
	Value column.Value
	// Param is the number of a parameter that is being described, or 0.
	Param int
	Pos   int
}

func (u *Untyped) Type() column.Type { return column.Unknown.Type() }

func (u *Untyped) Children() []expr.Expr { return nil }

func (u *Untyped) WithChildren([]expr.Expr) expr.Expr { return u }

// IsNullLiteral reports whether e is an untyped NULL, other than a parameter that is being described.
func IsNullLiteral(e expr.Expr) bool {
	u, ok := e.(*Untyped)
	return ok && u.Value.Null && u.Param == 0
}

// IsVariable reports whether e is anything but a typed constant.
func IsVariable(e expr.Expr) bool {
	_, ok := e.(*expr.Const)
	return !ok
}

// Const returns the constant v.
func Const(v column.Value) expr.Expr { return &expr.Const{Value: v} }

// Int4 returns an integer constant.
func Int4(n int32) expr.Expr { return Const(column.IntValue(column.Int4, int64(n))) }

// Int8 returns a bigint constant.
func Int8(n int64) expr.Expr { return Const(column.IntValue(column.Int8, n)) }

// Float8 returns a double precision constant.
func Float8(v float64) expr.Expr { return Const(column.Value{Type: column.Float8.Type(), Float: v}) }

// Text returns a text constant.
func Text(s string) expr.Expr { return Const(column.TextValue(s)) }

// NullOf returns a NULL of the type k that does not widen a numeric that it is combined with.
func NullOf(k column.TypeID) expr.Expr { return expr.Null(column.Type{ID: k}) }
