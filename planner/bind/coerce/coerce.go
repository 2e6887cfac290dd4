// Package coerce applies PostgreSQL's type coercion rules to bound expressions: it gives types to
// untyped literals and parameters, inserts casts, and finds the common type of a construct's operands.
package coerce

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// Coercer converts the expressions of one statement, and infers the types of its parameters.
type Coercer struct {
	Env *function.Env
	// Params is nil for a statement that can have no parameters.
	Params *Params
	// Stored is set if the statement's text will be stored and bound again, as a view's or a default's is.
	Stored bool

	// storedZone names the time zone of the view, default or constraint being bound, if any.
	storedZone string
	// oversizedNumbers maps the placeholder of each oversized numeric literal to its state.
	oversizedNumbers map[expr.Expr]*oversizedNumber
}

// DefaultTo gives e the type k if e is untyped.
func (c *Coercer) DefaultTo(e expr.Expr, k column.TypeID) expr.Expr {
	if u, ok := e.(*fold.Untyped); ok {
		return c.parseAs(u, k.Type())
	}
	return e
}

// DefaultToText gives e the type text if e is untyped.
func (c *Coercer) DefaultToText(e expr.Expr) expr.Expr { return c.DefaultTo(e, column.Text) }

// Convert converts e to exactly the type to. It returns an error if context allows no such cast.
func (c *Coercer) Convert(e expr.Expr, to column.Type, context function.CastContext) (expr.Expr, error) {
	if u, ok := e.(*fold.Untyped); ok {
		e = c.parseAs(u, to)
	}
	cast, err := builtin.Cast(c.Env, e.Type(), to, context)
	return c.ApplyCast(cast, e), err
}

// ApplyCast applies the function cast to e. A nil cast is the identity.
func (c *Coercer) ApplyCast(cast *function.Function, e expr.Expr) expr.Expr {
	if cast == nil {
		return e
	}
	if parsed := c.convertOversizedNumber(e, cast.Result); parsed != nil {
		return parsed
	}
	return fold.Expr(&expr.Call{Func: cast, Args: []expr.Expr{e}})
}

// FindCast returns the cast that was applied to a column to give operand, or nil if operand is the column.
func FindCast(operand expr.Expr) *function.Function {
	if call, ok := operand.(*expr.Call); ok {
		return call.Func
	}
	return nil
}

// castExplicitly returns e::target, or raises an error at pos.
func (c *Coercer) castExplicitly(e expr.Expr, target column.Type, pos int) expr.Expr {
	if u, ok := e.(*fold.Untyped); ok {
		e = c.parseAs(u, target)
	}
	converted, err := c.Convert(e, builtin.CastTarget(e.Type(), target), function.Explicit)
	binderr.Check(err, pos)
	return converted
}

// BindCast applies a cast from the statement's text to e. A cast to unconstrained numeric or varchar removes
// e's type modifiers, which a table created from the result would otherwise apply to later rows.
func (c *Coercer) BindCast(e expr.Expr, syntax *sql.Cast) expr.Expr {
	e = c.castExplicitly(e, syntax.Type, syntax.Position())
	if t := e.Type(); syntax.Type == t.ID.Type() && t.ID.Element() != column.Char {
		t.Precision, t.Length, t.DroppedDigits = 0, 0, 0
		cast, err := builtin.Cast(c.Env, e.Type(), t, function.Explicit)
		binderr.Check(err, syntax.Position())
		return c.ApplyCast(cast, e)
	}
	return e
}

// Cast converts e to the type k by a cast that is known to exist.
func (c *Coercer) Cast(e expr.Expr, k column.TypeID) expr.Expr {
	return c.castExplicitly(e, k.Type(), 0)
}

// FindCommonType returns the type to which all of exprs convert, and whether there is one.
func FindCommonType(exprs []expr.Expr) (column.Type, bool) {
	return builtin.CommonType(sliceutil.Map(exprs, expr.Expr.Type))
}

// Unify converts exprs, the alternatives of construct, to their common type. syntax gives the
// position of an error, and may be nil.
func (c *Coercer) Unify(construct string, exprs []expr.Expr, syntax []sql.Expr) []expr.Expr {
	common, ok := FindCommonType(exprs)
	if !ok {
		panic(newMismatchError(construct, exprs, syntax))
	}
	// Once parsed, a literal may need more scale or length than the other operands, and so may a
	// parameter that is being described.
	exprs = slices.Clone(exprs)
	for i, e := range exprs {
		if u, ok := e.(*fold.Untyped); ok && !fold.IsNullLiteral(u) {
			exprs[i] = c.parseAs(u, common.ID.Type())
		}
	}
	common, _ = FindCommonType(exprs)
	return sliceutil.Map(exprs, func(e expr.Expr) expr.Expr {
		converted, err := c.Convert(e, common, function.Assignment)
		binderr.Check(err, 0)
		return converted
	})
}

// newMismatchError reports the first of exprs that has no common type with those before it.
func newMismatchError(construct string, exprs []expr.Expr, syntax []sql.Expr) *sqlerr.Error {
	common := column.Unknown.Type()
	for i, e := range exprs {
		if e.Type().ID == column.Unknown {
			continue
		}
		next, ok := builtin.CommonType([]column.Type{common, e.Type()})
		if !ok {
			err := sqlerr.New(sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common.ID, e.Type().ID)
			if common.ID.Category() == e.Type().ID.Category() {
				err = sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type().ID, common.ID)
			}
			if syntax != nil {
				return err.At(binderr.StartOf(syntax[i]))
			}
			return err
		}
		common = next
	}
	return sqlerr.New(sqlerr.DatatypeMismatch, "%s types cannot be matched", construct)
}

// IsNumeric reports whether k is an integer type, numeric or a floating-point type.
func IsNumeric(k column.TypeID) bool {
	return k.IsInteger() || k == column.Numeric || k == column.Float4 || k == column.Float8
}
