package coerce

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// oversizedNumber is a literal with more digits than a numeric holds, such as 1e308. It is an error
// unless it is converted directly to a floating-point type, or rounded to a declared precision.
type oversizedNumber struct {
	literal   *fold.Untyped
	err       *sqlerr.Error
	converted bool
}

// bindNumber parses a numeric literal. For an oversized one it returns a placeholder call that fails.
func (c *Coercer) bindNumber(literal *fold.Untyped) expr.Expr {
	value, err := pgcodec.ParseLiteral(column.Numeric, literal.Value.Str, nil)
	if err == nil {
		return fold.Const(value)
	}
	oversized := &oversizedNumber{literal: literal, err: sqlerr.From(err).At(literal.Pos)}
	call := &expr.Call{Func: &function.Function{
		Name: literal.Value.Str, Result: column.NumericType(0, 0), CanFail: true,
		Eval: func([]*column.Vector, *column.Vector) error { return oversized.err },
	}}
	if c.oversizedNumbers == nil {
		c.oversizedNumbers = map[expr.Expr]*oversizedNumber{}
	}
	c.oversizedNumbers[call] = oversized
	return call
}

// convertOversizedNumber returns e as a constant of type t if e is an oversized number that t can
// represent, and otherwise nil.
func (c *Coercer) convertOversizedNumber(e expr.Expr, t column.Type) expr.Expr {
	oversized := c.oversizedNumbers[e]
	if oversized == nil || t.Physical() != column.PhysicalFloat64 && t.Precision == 0 {
		return nil
	}
	oversized.converted = true
	return c.parseAs(oversized.literal, t)
}

// CheckOversizedNumbers raises the error of the first oversized literal that was not converted.
func (c *Coercer) CheckOversizedNumbers() {
	var first *sqlerr.Error
	for _, oversized := range c.oversizedNumbers {
		if !oversized.converted && (first == nil || oversized.err.Position < first.Position) {
			first = oversized.err
		}
	}
	if first != nil {
		panic(first)
	}
}
