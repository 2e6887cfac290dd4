package table

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

func generateSeries(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) (result Series) {
	args = sliceutil.Map(coerceSeriesArgs(b, call, args), b.HoistUnlessConstant)
	if step := args[2]; step.Type().ID == column.Interval {
		result.Count, result.ValueAt = buildTimestampSeries(b, args[0], args[1], step)
	} else {
		result.Count, result.ValueAt = buildNumberSeries(b, args[0], args[1], step)
	}
	return result
}

// coerceSeriesArgs returns the start, stop and step in the types of the matching overload.
func coerceSeriesArgs(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) []expr.Expr {
	if len(args) != 2 && len(args) != 3 {
		panic(binderr.UndefinedFunction(call, args...))
	}
	if !slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg.Type().ID != column.Unknown }) {
		panic(binderr.AmbiguousFunction(call, args...))
	}
	if t, ok := coerce.FindCommonType(args); ok && (t.ID.IsInteger() || t.ID == column.Numeric) {
		k := max(t.ID, column.Int4)
		return sliceutil.Map(append(args, fold.Int4(1))[:3], func(arg expr.Expr) expr.Expr { return b.Cast(arg, k) })
	}
	t, ok := coerce.FindCommonType(args[:2])
	if t.ID == column.Date || args[0].Type().ID == column.Unknown && args[1].Type().ID == column.Unknown {
		t.ID = column.TimestampTZ
	}
	isTime := ok && (t.ID == column.Timestamp || t.ID == column.TimestampTZ)
	if !isTime || len(args) != 3 || args[2].Type().ID != column.Interval && args[2].Type().ID != column.Unknown {
		panic(binderr.UndefinedFunction(call, args...))
	}
	return []expr.Expr{b.Cast(args[0], t.ID), b.Cast(args[1], t.ID), b.Cast(args[2], column.Interval)}
}

func buildNumberSeries(b *build.ExprBuilder, first, last, step expr.Expr) (count expr.Expr, valueAt func(expr.Expr) expr.Expr) {
	result := first.Type().ID
	// Only numeric holds the distance between any two bigints, and for constants it costs nothing.
	distanceKind := column.Int8
	if result == column.Numeric || result == column.Int8 && !slices.ContainsFunc([]expr.Expr{first, last, step}, fold.IsVariable) {
		distanceKind = column.Numeric
	}
	op := b.Call
	distance := op("-", b.Cast(last, distanceKind), first)
	divisor := fold.RaiseIf(b.Call("=", step, fold.Int4(0)), newZeroStepError(), step)
	multiple := distance
	if distanceKind == column.Numeric {
		multiple = op("-", distance, op("%", distance, divisor))
	}
	count = op("+", b.Cast(op("/", multiple, divisor), column.Int8), fold.Int8(1))
	// Division rounds towards zero, which would give one value for a step that leads away from last.
	diverges := fold.And(op("<>", distance, fold.Int4(0)), op("<>", op("<", distance, fold.Int4(0)), op("<", divisor, fold.Int4(0))))
	return fold.If(diverges, fold.Int8(0), count), func(index expr.Expr) expr.Expr {
		if !expr.Equal(step, b.Cast(fold.Int4(1), result)) {
			index = op("*", index, step)
		}
		return b.Cast(op("+", first, index), result)
	}
}

func newZeroStepError() error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")
}
