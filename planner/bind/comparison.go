package bind

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/compare"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// comparisonBinder binds operators and the predicates whose operands may be rows: IS DISTINCT FROM, BETWEEN,
// IN, ANY and ALL.
type comparisonBinder struct {
	exprs   *exprBinder
	scope   *nameScope
	builder *build.ExprBuilder
}

// bindFields binds the fields of a row, or a scalar as a row of one field.
func (b comparisonBinder) bindFields(e sql.Expr) []expr.Expr {
	if !isRow(e) {
		return []expr.Expr{b.exprs.bind(e)}
	}
	return sliceutil.Map(b.scope.resolveRecord(e).fields, b.exprs.bind)
}

func isRow(e sql.Expr) bool {
	_, ok := e.(*sql.Row)
	return ok
}

// bindFieldsLike is bindFields for e, which is compared with other: both or neither must be rows.
func (b comparisonBinder) bindFieldsLike(other, e sql.Expr) []expr.Expr {
	if isRow(other) != isRow(e) {
		panic(sqlerr.Unsupported("comparing a row with a single value").At(binderr.StartOf(e)))
	}
	return b.bindFields(e)
}

func (b comparisonBinder) bindOperator(e *sql.Operator) expr.Expr {
	switch subquery, _ := e.Right.(*sql.Subquery); {
	case e.Left == nil:
		return b.builder.Funcs.Apply(e.Symbol, e.Position(), b.exprs.bind(e.Right))
	case isRow(e.Left) && subquery != nil && !subquery.Exists:
		return b.bindRowSubqueryComparison(e, subquery.Query)
	case isRow(e.Left):
		return compare.Rows(b.builder, e.Symbol, e.Position(), b.bindFields(e.Left), b.bindFieldsLike(e.Left, e.Right))
	default:
		return b.builder.Funcs.ApplyBinary(e.Symbol, e.Position(), b.exprs.bind(e.Left), b.exprs.bind(e.Right))
	}
}

func (b comparisonBinder) bindDistinctFrom(e *sql.Distinct) expr.Expr {
	left, right := b.bindDistinctOperands(e)
	same := compare.Pairwise(e.Position(), left, right, func(l, r expr.Expr) expr.Expr {
		if fold.IsNullLiteral(r) {
			return fold.IsNull(l)
		}
		if fold.IsNullLiteral(l) {
			return fold.IsNull(r)
		}
		operands := b.builder.Funcs.Resolve("=", e.Position(), l, r).Args
		if !slices.ContainsFunc(operands, fold.IsVariable) {
			return fold.Coalesce(b.builder.Funcs.Apply("=", e.Position(), l, r), fold.And(fold.IsNull(l), fold.IsNull(r)))
		}
		return &expr.NotDistinct{Left: operands[0], Right: operands[1]}
	})
	return fold.NotIf(!e.Negated, fold.And(same...))
}

// bindDistinctOperands also accepts whole-row references, for which a null-extended row differs from a row of NULLs.
func (b comparisonBinder) bindDistinctOperands(e *sql.Distinct) (left, right []expr.Expr) {
	l, r := b.scope.resolveRecord(e.Left), b.scope.resolveRecord(e.Right)
	if l == nil || r == nil {
		return b.bindFields(e.Left), b.bindFieldsLike(e.Left, e.Right)
	}
	left, right = sliceutil.Map(l.fields, b.exprs.bind), sliceutil.Map(r.fields, b.exprs.bind)
	if l.presence != nil || r.presence != nil {
		left, right = append(left, b.exprs.records().bindPresence(l)), append(right, b.exprs.records().bindPresence(r))
	}
	return left, right
}

func (b comparisonBinder) bindBetween(e *sql.Between) expr.Expr {
	arg, low, high := b.bindFields(e.Arg), b.bindFieldsLike(e.Arg, e.Low), b.bindFieldsLike(e.Arg, e.High)
	atLeast, atMost := compare.NewComparator(b.builder, ">=", e.Position()), compare.NewComparator(b.builder, "<=", e.Position())
	return fold.NotIf(e.Negated, b.builder.Share(slices.Concat(arg, low, high), func(fields []expr.Expr) expr.Expr {
		arg, low, high := fields[:len(arg)], fields[len(arg):len(arg)+len(low)], fields[len(arg)+len(low):]
		within := fold.And(atLeast(arg, low), atMost(arg, high))
		if e.Symmetric {
			return fold.Or(within, fold.And(atLeast(arg, high), atMost(arg, low)))
		}
		return within
	}))
}

// bindSubqueryComparison returns a subquery that compares left with each row of q. The caller sets its Kind.
func (b comparisonBinder) bindSubqueryComparison(left sql.Expr, symbol string, pos int, q *sql.Query) *logical.Subquery {
	r := b.exprs.newSubqueryBinder().bindProjected(q)
	fields := sliceutil.Map(b.bindFields(left), b.builder.HoistIfVolatile)
	switch {
	case len(r.Outputs) > len(fields):
		panic(binderr.At(pos, sqlerr.SyntaxError, "subquery has too many columns"))
	case len(r.Outputs) < len(fields):
		panic(binderr.At(pos, sqlerr.SyntaxError, "subquery has too few columns"))
	}
	return &logical.Subquery{Root: r.Root, Value: compare.Rows(b.builder, symbol, pos, fields, build.OutputValues(r.Outputs))}
}

func (b comparisonBinder) bindRowSubqueryComparison(e *sql.Operator, q *sql.Query) expr.Expr {
	subquery := b.bindSubqueryComparison(e.Left, e.Symbol, e.Position(), q)
	subquery.Kind = logical.Scalar
	return subquery
}
