package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/sql"
)

func (t *translator) aggregate(n *ast.AggregateFuncExpr) sql.Expr {
	defer func(inHaving bool) { t.inHaving = inHaving }(t.inHaving)
	t.aggregated, t.inHaving = true, false
	c := &sql.Call{Pos: t.at(n), Name: strings.ToLower(n.F), Distinct: n.Distinct}
	if c.Name == "count" && len(n.Args) > 1 { // It leaves out the rows with any NULL.
		randCallCount := t.randCallCount
		c.Args = []sql.Expr{&sql.Row{Pos: c.Pos, Fields: mapSlice(n.Args, t.displayValue)}}
		c.Filter = &sql.Is{Pos: c.Pos, Arg: c.Args[0], Predicate: sql.IsNull, Negated: true}
		rejectIf(t.randCallCount > randCallCount, n, "RAND() in this place")
		return c
	}
	if c.Name != "group_concat" {
		return t.finishAggregate(n, c, n.Args)
	}
	// The parser puts the separator last.
	texts, separator := n.Args[:len(n.Args)-1], n.Args[len(n.Args)-1]
	rejectIf(n.Distinct && len(texts) > 1, n, "GROUP_CONCAT of several DISTINCT expressions")
	text := concatenate(c.Pos, mapSlice(texts, t.text))
	if c.OrderBy = orderItems(n.Order, t.displayValue); !n.Distinct || c.OrderBy == nil {
		c.Name, c.Args = "string_agg", []sql.Expr{text, t.expr(separator)}
		return c
	}
	// Distinct values can be sorted only by themselves, so they become text afterwards.
	c.Name, c.Args, c.Filter = "array_agg", mapSlice(texts, t.displayValue), &sql.Is{Pos: c.Pos, Arg: text, Predicate: sql.IsNull, Negated: true}
	return call(c.Pos, "array_to_string", c, t.expr(separator))
}

// finishAggregate completes the call of an aggregate, which may be over a window.
func (t *translator) finishAggregate(n ast.ExprNode, c *sql.Call, args []ast.ExprNode) sql.Expr {
	rejectIf(len(args) != 1, n, "this call of "+strings.ToUpper(c.Name))
	switch c.Name {
	case "count":
		if _, isConstant := integerLiteral(args[0]); isConstant && !c.Distinct {
			c.Star = true // The parser reads * as 1.
			return c
		}
		c.Args = mapSlice(args, t.displayValue)
	case "min", "max":
		c.Args = mapSlice(args, t.value)
	case "sum":
		c.Args = mapSlice(args, t.number)
	case "avg":
		if c.Args = mapSlice(args, t.number); t.inferringScale {
			c.Name = "sum"
			return t.quotient(c.Pos, c, number(c.Pos, "1"))
		}
		t.divisionCount++
	case "var_pop", "var_samp", "stddev_pop", "stddev_samp":
		c.Args = []sql.Expr{cast(t.number(args[0]), column.Float8)}
	default:
		panic(newUnsupportedError(n, strings.ToUpper(c.Name)))
	}
	return c
}

func (t *translator) windowFunction(n *ast.WindowFuncExpr) sql.Expr {
	rejectIf(n.IgnoreNull || n.FromLast, n, "IGNORE NULLS or FROM LAST")
	c := &sql.Call{Pos: t.at(n), Name: strings.ToLower(n.Name), Distinct: n.Distinct, Over: t.window(&n.Spec)}
	if n.Spec.Name.L != "" {
		c.Over.Base, c.Over.Bare = n.Spec.Name.L, true
	}
	switch {
	case slices.Contains([]string{"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"}, c.Name):
		c.Args = mapSlice(n.Args, t.integer)
	case len(n.Args) == 3: // LEAD or LAG, with a default
		values := t.branchResults(n.Args[0], n.Args[2])
		c.Args = []sql.Expr{values[0], t.integer(n.Args[1]), values[1]}
	case slices.Contains([]string{"lead", "lag", "first_value", "last_value", "nth_value"}, c.Name):
		c.Args = append([]sql.Expr{t.value(n.Args[0])}, mapSlice(n.Args[1:], t.integer)...)
	default:
		return t.finishAggregate(n, c, n.Args)
	}
	return c
}

func (t *translator) window(n *ast.WindowSpec) *sql.Window {
	w := &sql.Window{Base: n.Ref.L, OrderBy: orderItems(n.OrderBy, t.displayValue)}
	if n.PartitionBy != nil {
		w.PartitionBy = mapSlice(n.PartitionBy.Items, func(item *ast.ByItem) sql.Expr { return t.displayValue(item.Expr) })
	}
	if frame := n.Frame; frame != nil {
		unit := map[ast.FrameType]sql.FrameUnit{ast.Rows: sql.Rows, ast.Ranges: sql.Range, ast.Groups: sql.Groups}[frame.Type]
		w.Frame = &sql.Frame{Unit: unit, Start: t.bound(&frame.Extent.Start), End: t.bound(&frame.Extent.End)}
		rejectIf(getBoundOrder(w.Frame.Start) == 2 || getBoundOrder(w.Frame.End) == -2 || getBoundOrder(w.Frame.Start) > getBoundOrder(w.Frame.End), nil, "a frame that ends before it starts")
	}
	return w
}

func (t *translator) bound(n *ast.FrameBound) sql.Bound {
	b := sql.Bound{Unbounded: n.UnBounded, Preceding: n.Type == ast.Preceding}
	if n.Unit != ast.TimeUnitInvalid {
		b.Offset = t.interval("", n.Expr, n.Unit)
	} else if n.Expr != nil {
		b.Offset = t.expr(n.Expr)
	}
	return b
}

// getBoundOrder orders the kinds of bound, from -2 for UNBOUNDED PRECEDING to 2 for UNBOUNDED FOLLOWING.
func getBoundOrder(b sql.Bound) int64 {
	return (2*column.BoolInt(b.Unbounded) + column.BoolInt(b.Offset != nil)) * (1 - 2*column.BoolInt(b.Preceding))
}
