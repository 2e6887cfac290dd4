package bind

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/array"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/compare"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// bindInList binds IN or NOT IN over a list.
func (b comparisonBinder) bindInList(e *sql.Quantified) expr.Expr {
	left := b.bindFields(e.Left)
	rows := sliceutil.Map(e.List, func(item sql.Expr) []expr.Expr { return b.bindFieldsLike(e.Left, item) })
	if !isRow(e.Left) {
		compare.UnifyListTypes(b.builder, left, rows)
	}
	return compare.Quantify(b.builder, e, left, rows)
}

// bindQuantifiedSubquery binds IN, ANY or ALL over a subquery. ALL is true unless the comparison is false for some row.
func (b comparisonBinder) bindQuantifiedSubquery(e *sql.Quantified) expr.Expr {
	symbol, negated := e.Symbol, e.All
	if e.All && symbol == "<>" {
		symbol, negated = "=", false
	}
	subquery := b.bindSubqueryComparison(e.Left, symbol, e.Position(), e.Query)
	subquery.Kind, subquery.Value = logical.Any, fold.NotIf(negated, subquery.Value)
	return fold.NotIf(e.All, subquery)
}

// bindQuantifiedArray binds ANY or ALL over an array. If its elements are known, each is compared separately,
// which the GPU can run and the planner can estimate.
func (b comparisonBinder) bindQuantifiedArray(e *sql.Quantified) expr.Expr {
	pos := e.Position()
	symbol, negated := e.Symbol, strings.HasPrefix(e.Symbol, "!~")
	if negated {
		symbol = symbol[1:]
	}
	left, right := b.builder.Types.ApplyInferredType(b.exprs.bind(e.Left)), b.builder.Types.ApplyInferredType(b.exprs.bind(e.Array))
	if right.Type().ID == column.Unknown {
		right = b.builder.Types.DefaultTo(right, b.builder.Funcs.ResolveParamKinds(symbol, pos, left, right)[1].Array())
	}
	if !right.Type().ID.IsArray() {
		panic(binderr.At(pos, sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side"))
	}
	element := &expr.Column{T: right.Type().Element()}
	predicate := b.builder.Funcs.Resolve(symbol, pos, left, element)
	if predicate.Type().ID != column.Bool {
		panic(binderr.At(pos, sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean"))
	}
	if elements, ok := listElements(right); ok {
		left = b.builder.Types.DefaultTo(left, b.builder.Funcs.ResolveParamKinds(symbol, pos, left, element)[0])
		rows := sliceutil.Map(elements, func(element expr.Expr) []expr.Expr { return []expr.Expr{element} })
		return compare.Quantify(b.builder, e, []expr.Expr{left}, rows)
	}
	quantified := array.Quantify(predicate.Func, coerce.FindCast(predicate.Args[1]), right.Type(), e.All != negated)
	return fold.NotIf(negated, fold.Expr(&expr.Call{Func: quantified, Args: []expr.Expr{predicate.Args[0], right}}))
}

// maxExpandedElements is the length of the longest constant array that is expanded to an expression per element.
const maxExpandedElements = 1 << 20

// listElements returns the elements of a constant array or an array constructor, and whether e is one.
func listElements(e expr.Expr) ([]expr.Expr, bool) {
	switch e := e.(type) {
	case *expr.Const:
		if e.Value.Null || e.Value.Cardinality() > maxExpandedElements {
			return nil, false
		}
		return sliceutil.Map(e.Value.Elements(), fold.Const), true
	case *expr.Call:
		return slices.Clone(e.Args), e.Func.Name == array.Constructor
	default:
		return nil, false
	}
}
