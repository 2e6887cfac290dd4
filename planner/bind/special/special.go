// Package special expands the functions that no overload can implement, because they accept any type or
// are not strict, into expressions over other functions. Its arguments are already bound.
package special

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/identifier"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// Expand returns the expansion of call with args, or nil if call is not a special form.
func Expand(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) expr.Expr {
	name, pos := call.Name, call.Position()
	castTarget, _ := column.FindTypeByShortName(name)
	switch {
	case len(args) == 0:
		return nil
	case name == "coalesce":
		return fold.Coalesce(b.Types.Unify("COALESCE", args, call.Args)...)
	case name == "greatest", name == "least":
		return b.Funcs.Reduce(name, pos, b.Types.Unify(strings.ToUpper(name), args, call.Args))
	case name == "nullif" && len(args) == 2:
		return NullIf(b, pos, args[0], args[1])
	case name == "concat":
		return concat(b, fold.Text(""), args)
	case name == "concat_ws" && len(args) > 1 && (args[0].Type().ID.IsText() || args[0].Type().ID == column.Unknown):
		return b.ShareOne(b.Cast(args[0], column.Text), func(separator expr.Expr) expr.Expr {
			skip := b.Funcs.Apply("+", pos, b.Funcs.Apply("length", pos, separator), fold.Int4(1))
			return b.Funcs.Apply("substr", pos, concat(b, separator, args[1:]), skip)
		})
	case name == "pg_typeof" && len(args) == 1:
		return fold.Const(identifier.TypeAlias(args[0].Type().ID))
	case castTarget != column.Unknown && len(args) == 1:
		return b.Cast(args[0], castTarget)
	default:
		return nil
	}
}

// NullIf returns NULLIF(value, other), whose type is that of the left parameter of =. PostgreSQL has an =
// for each pair of integer, floating-point and datetime types, so those are not converted.
func NullIf(b *build.ExprBuilder, pos int, value, other expr.Expr) expr.Expr {
	compared := b.Funcs.ResolveParamKinds("=", pos, value, other)[0]
	if k := value.Type().ID; k.Physical() == column.PhysicalString || k.Physical() != compared.Physical() || compared == column.OID {
		value = b.Cast(value, compared)
	}
	return b.ShareOne(value, func(value expr.Expr) expr.Expr {
		return fold.If(b.Funcs.Apply("=", pos, value, other), expr.Null(value.Type()), value)
	})
}

// concat concatenates the args that are not NULL, each preceded by prefix.
func concat(b *build.ExprBuilder, prefix expr.Expr, args []expr.Expr) expr.Expr {
	return b.Funcs.Reduce("||", 0, sliceutil.Map(args, func(arg expr.Expr) expr.Expr {
		formatted := b.Funcs.FormatValue(arg)
		if !expr.Equal(prefix, fold.Text("")) {
			formatted = b.Funcs.Apply("||", 0, prefix, formatted)
		}
		return fold.Coalesce(formatted, fold.Text(""))
	}))
}

// Overlaps implements OVERLAPS. args are two periods, each as two endpoints in either order or as a start
// and an interval. If one endpoint is NULL, the other is the start.
func Overlaps(b *build.ExprBuilder, pos int, args []expr.Expr) expr.Expr {
	args = slices.Clone(args)
	for i := 1; i < len(args); i += 2 {
		if args[i].Type().ID == column.Interval {
			args[i] = b.Funcs.Apply("+", pos, args[i-1], args[i])
		}
	}
	args = b.Types.Unify("OVERLAPS", args, nil)
	if !slices.Contains([]column.TypeID{column.Date, column.Time, column.Timestamp, column.TimestampTZ}, args[0].Type().ID) {
		panic(binderr.At(pos, sqlerr.UndefinedFunction, "OVERLAPS does not take type %s", args[0].Type().ID))
	}
	unknown := expr.Null(column.Bool.Type())
	startA, startB := b.Funcs.Apply("least", pos, args[0], args[1]), b.Funcs.Apply("least", pos, args[2], args[3])
	startsWithin := func(start expr.Expr, own, other []expr.Expr) expr.Expr {
		beforeEnd := fold.Or(b.Funcs.Apply("<", pos, start, other[0]), b.Funcs.Apply("<", pos, start, other[1]))
		return fold.Or(beforeEnd, fold.And(fold.Or(fold.IsNull(own[0]), fold.IsNull(own[1])), unknown))
	}
	return fold.If(b.Funcs.Apply(">", pos, startA, startB), startsWithin(startA, args[:2], args[2:]),
		fold.If(b.Funcs.Apply("<", pos, startA, startB), startsWithin(startB, args[2:], args[:2]),
			fold.Or(fold.Not(fold.Or(sliceutil.Map(args, fold.IsNull)...)), unknown)))
}
