package bind

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// unlimitedRows is the row count of a query without LIMIT.
const unlimitedRows = math.MaxInt64

// bindLimit applies the OFFSET and LIMIT of q, whose FROM clause has rangeVars, to root.
func (b queryBinder) bindLimit(root logical.Node, q *sql.Query, rangeVars []*rangeVar) logical.Node {
	if q.Offset == nil && q.Limit == nil {
		return root
	}
	offset := bindRowCount(b.newExprBinder("OFFSET", rangeVars...), q.Offset, 0, sqlerr.InvalidRowCountInOffset)
	count := bindRowCount(b.newExprBinder("LIMIT", rangeVars...), q.Limit, unlimitedRows, sqlerr.InvalidRowCountInLimit)
	if fold.IsVariable(offset) || fold.IsVariable(count) {
		return limitByPosition(b.stmt.plan.NewExprBuilder(), root, q, offset, count)
	}
	node := &logical.Limit{Input: root, Offset: offset.(*expr.Const).Value.Int, Count: count.(*expr.Const).Value.Int}
	switch {
	case node.Count == unlimitedRows && node.Offset == 0:
		return root
	case node.Count == unlimitedRows:
		node.Count = logical.NoLimit
	case q.WithTies && node.Count > 0:
		return limitByPosition(b.stmt.plan.NewExprBuilder(), root, q, offset, count)
	}
	return node
}

// limitByPosition numbers the rows. It keeps those past offset that are within count or, under WITH TIES, whose
// first peer is.
func limitByPosition(b *build.ExprBuilder, sorted logical.Node, q *sql.Query, offset, count expr.Expr) logical.Node {
	order := logical.Ordering(sorted)
	w := window.New(b, logical.Window{Input: sorted, Keys: order, OrdersOutput: len(order) > 0})
	if sort, ok := sorted.(*logical.Sort); ok {
		w.Node.Input = sort.Input
	}
	for _, bound := range []*expr.Expr{&offset, &count} {
		if fold.IsVariable(*bound) {
			assignment := b.Plan.Assign("rows", *bound)
			w.Node.Input, *bound = build.Project(w.Node.Input, []expr.Assignment{assignment}), assignment.Column
		}
	}
	precedingRows := w.RowInPartition()
	if q.WithTies {
		precedingRows = b.Call("-", w.Run(min(len(q.OrderBy), len(order))).Start, w.Partition().Start)
	}
	condition := fold.And(b.Call(">=", w.RowInPartition(), offset), b.Call("<", b.Call("-", precedingRows, offset), count))
	if q.WithTies && fold.IsVariable(count) {
		condition = fold.And(condition, b.Call(">", count, fold.Int8(0)))
	}
	return build.Filter(&w.Node, condition)
}

// bindRowCount binds the argument of LIMIT or OFFSET, which is defaultCount if it is absent or NULL. The result is a
// constant, or else a subquery, which has one value for all rows.
func bindRowCount(b *exprBinder, e sql.Expr, defaultCount int64, code sqlerr.Code) expr.Expr {
	if e == nil {
		return fold.Int8(defaultCount)
	}
	checkNotNegative := func(count int64) (int64, error) {
		if count < 0 {
			return 0, sqlerr.New(code, "%s must not be negative", b.scope.clause)
		}
		return count, nil
	}
	bound := b.bindWithoutVariables(e, func() expr.Expr { return b.bindAs(e, b.scope.clause, column.Int8, function.Assignment) })
	if !needsExecution(bound) {
		value := fold.RequireConstant(bound, b.scope.clause, binderr.StartOf(e))
		if value.Null {
			return fold.Int8(defaultCount)
		}
		count, err := checkNotNegative(value.Int)
		binderr.Check(err, 0)
		return fold.Int8(count)
	}
	checked := b.builder.Plan.Assign("rows", &expr.Call{
		Func: &function.Function{
			Name: "row_count", Args: []column.Type{column.Int8.Type()}, Result: column.Int8.Type(), CanFail: true, Eval: function.Map1(checkNotNegative),
		},
		Args: []expr.Expr{fold.Coalesce(bound, fold.Int8(defaultCount))},
	})
	root := build.Project(b.builder.ProjectHoisted(b.builder.Plan.NewSingleRow()), []expr.Assignment{checked})
	return &logical.Subquery{Kind: logical.Scalar, Root: root, Value: checked.Column}
}

// needsExecution reports whether the value of e is known only when the query runs.
func needsExecution(e expr.Expr) bool {
	return expr.IsVolatile(e) || expr.Any(e, func(part expr.Expr) bool {
		_, isSubquery := part.(*logical.Subquery)
		_, isColumn := part.(*expr.Column)
		return isSubquery || isColumn
	})
}
