// Package compare expands comparisons of rows, and IN, ANY and ALL over lists, into scalar predicates.
// Its operands are already bound. A scalar is treated as a row of one field.
package compare

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// applyPredicate applies an operator that must return boolean.
func applyPredicate(b *build.ExprBuilder, symbol string, pos int, left, right expr.Expr) expr.Expr {
	result := b.Funcs.ApplyBinary(symbol, pos, left, right)
	if result.Type().ID != column.Bool {
		panic(binderr.At(pos, sqlerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", result.Type().ID))
	}
	return result
}

// Pairwise applies predicate to each pair of corresponding fields of left and right.
func Pairwise(pos int, left, right []expr.Expr, predicate func(l, r expr.Expr) expr.Expr) []expr.Expr {
	if len(left) != len(right) {
		panic(binderr.At(pos, sqlerr.SyntaxError, "unequal number of entries in row expressions"))
	}
	if len(left) == 0 {
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "cannot compare rows of zero length"))
	}
	predicates := make([]expr.Expr, len(left))
	for i := range left {
		predicates[i] = predicate(left[i], right[i])
	}
	return predicates
}

// Comparator returns the predicate that compares the fields of two rows.
type Comparator func(left, right []expr.Expr) expr.Expr

// NewComparator returns the lexicographic comparison of two rows by the operator symbol. Its result may
// contain a field twice.
func NewComparator(b *build.ExprBuilder, symbol string, pos int) Comparator {
	return func(left, right []expr.Expr) expr.Expr {
		compareFields := func(symbol string) []expr.Expr {
			return Pairwise(pos, left, right, func(l, r expr.Expr) expr.Expr { return applyPredicate(b, symbol, pos, l, r) })
		}
		switch {
		case symbol == "=", len(left) == 1:
			return fold.And(compareFields(symbol)...)
		case symbol == "<>":
			return fold.Or(compareFields(symbol)...)
		case !slices.Contains([]string{"<", "<=", ">", ">="}, symbol):
			panic(binderr.At(pos, sqlerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", symbol))
		}
		strict, equal := compareFields(symbol[:1]), compareFields("=")
		last := len(left) - 1
		result := applyPredicate(b, symbol, pos, left[last], right[last])
		for i := last - 1; i >= 0; i-- {
			result = fold.Or(strict[i], fold.And(equal[i], result))
		}
		return result
	}
}

// Rows compares left and right by the operator symbol, evaluating each field once.
func Rows(b *build.ExprBuilder, symbol string, pos int, left, right []expr.Expr) expr.Expr {
	return b.Share(slices.Concat(left, right), func(fields []expr.Expr) expr.Expr {
		return NewComparator(b, symbol, pos)(fields[:len(left)], fields[len(left):])
	})
}
