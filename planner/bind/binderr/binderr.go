// Package binderr creates the binder's errors, which carry a position in the statement's text.
//
// Binding never recovers from an error, so every part of the binder raises one by panicking with a
// *sqlerr.Error. The exported functions of package bind return it.
package binderr

import (
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// At returns an error with the position pos.
func At(pos int, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(code, format, args...).At(pos)
}

// Check raises err at the position pos, unless err is nil.
func Check(err error, pos int) {
	if err != nil {
		panic(sqlerr.From(err).At(pos))
	}
}

// CheckKeys raises an error unless rows can be sorted and grouped by each of columns.
func CheckKeys(columns ...*expr.Column) {
	for _, c := range columns {
		Check(c.T.ID.CheckKey(), 0)
	}
}

// CheckArrayElement raises an error if the type of element has no array type.
func CheckArrayElement(element expr.Expr, pos int) {
	if k := element.Type().ID; k.IsArray() || k == column.Void {
		panic(sqlerr.Unsupported("an array of %s", k).At(pos))
	}
}

// StartOf returns the position of the leftmost operand of e, where an error about the whole of e points.
func StartOf(e sql.Expr) int {
	var first sql.Expr
	switch e := e.(type) {
	case nil:
		return 0
	case *sql.Operator:
		first = e.Left
	case *sql.Cast:
		first = e.Arg
	case *sql.BoolExpr:
		first = e.Args[0]
	case *sql.Is:
		first = e.Arg
	case *sql.Between:
		first = e.Arg
	case *sql.Quantified:
		first = e.Left
	}
	if pos := StartOf(first); pos > 0 {
		return min(pos, e.Position())
	}
	return e.Position()
}

// UndefinedFunction returns the error for a call that no overload accepts args for.
func UndefinedFunction(call *sql.Call, args ...expr.Expr) *sqlerr.Error {
	return At(call.Position(), sqlerr.UndefinedFunction, "function %s does not exist", formatSignature(call, args)).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// AmbiguousFunction returns the error for a call that several overloads accept args for.
func AmbiguousFunction(call *sql.Call, args ...expr.Expr) *sqlerr.Error {
	return At(call.Position(), sqlerr.AmbiguousFunction, "function %s is not unique", formatSignature(call, args)).
		WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
}

func formatSignature(call *sql.Call, args []expr.Expr) string {
	return call.Name + "(" + strings.Join(sliceutil.Map(args, func(arg expr.Expr) string { return arg.Type().ID.String() }), ", ") + ")"
}
