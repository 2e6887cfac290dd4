package aggregate

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// Accumulator evaluates primitive aggregates, over the groups of a query or over the frames of a window.
type Accumulator interface {
	// Accumulate returns the result, of type t, of the aggregate a, whose Column is not yet set.
	Accumulate(a expr.Aggregate, t column.Type) expr.Expr
}

// Call is a call of an aggregate function. The binder sets its exported fields before it expands the call.
type Call struct {
	Args []expr.Expr
	// Filter is the condition of FILTER, or nil.
	Filter expr.Expr
	// IsRecord reports whether an argument is written as a record, which the binder has converted to JSON.
	IsRecord func(sql.Expr) bool

	// b builds expressions over the aggregate's input rows.
	b           *build.ExprBuilder
	syntax      *sql.Call
	accumulator Accumulator
	distinct    bool
	// distinctKeys has the operands of a call with DISTINCT, and order has the keys of its ORDER BY.
	distinctKeys []*expr.Column
	order        []expr.SortKey
}

// NewCall returns a call whose operands are built with b, and whose primitive aggregates go to accumulator.
func NewCall(b *build.ExprBuilder, syntax *sql.Call, accumulator Accumulator) *Call {
	return &Call{b: b, syntax: syntax, accumulator: accumulator, distinct: syntax.Distinct || definitions[syntax.Name].Distinct}
}

// AddSortKey adds item of the call's ORDER BY, which binds to value.
func (c *Call) AddSortKey(item sql.OrderItem, value expr.Expr) {
	isArgument := slices.ContainsFunc(c.syntax.Args, func(arg sql.Expr) bool { return sql.Equal(arg, item.Expr) }) ||
		slices.ContainsFunc(c.Args, func(arg expr.Expr) bool { return expr.Equal(arg, value) })
	if c.syntax.Distinct && !isArgument {
		panic(binderr.At(binderr.StartOf(item.Expr), sqlerr.InvalidColumnReference,
			"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list"))
	}
	key := c.b.ToKeyColumn(c.applyFilter(value), item.Expr)
	c.order = append(c.order, expr.SortKey{Column: key, Descending: item.Descending, NullsFirst: item.NullsFirst})
}

// applyFilter returns value in the rows that pass FILTER, and NULL in the others.
func (c *Call) applyFilter(value expr.Expr) expr.Expr {
	if c.Filter == nil {
		return value
	}
	return fold.When(c.Filter, value)
}

// addOperand returns the value to accumulate for arg. DISTINCT applies to all operands of a call together.
func (c *Call) addOperand(arg expr.Expr) expr.Expr {
	if !c.distinct {
		return c.b.HoistUnlessRepeatable(c.applyFilter(arg))
	}
	c.distinctKeys = append(c.distinctKeys, c.b.ToKeyColumn(c.applyFilter(arg), c.syntax))
	return c.distinctKeys[len(c.distinctKeys)-1]
}

// accumulate returns the primitive aggregate op over arg and other, which are expressions of the operands.
func (c *Call) accumulate(op expr.AggregateOp, arg, other expr.Expr) expr.Expr {
	a, t := expr.Aggregate{Op: op, Arg: arg, SecondArg: other, Distinct: c.distinctKeys}, arg.Type()
	switch op {
	case expr.Count:
		if t = column.Int8.Type(); !fold.IsVariable(arg) && expr.IsNeverNull(arg, nil) {
			a.Arg = nil
		}
	case expr.List:
		t, a.Order = t.Array(), c.getListOrder()
	case expr.Concat:
		a.Order = c.getListOrder()
	default:
		t.Precision = 0
	}
	return c.accumulator.Accumulate(a, t)
}

// getListOrder returns the order of the elements of a string or an array. As in PostgreSQL, DISTINCT sorts them.
func (c *Call) getListOrder() []expr.SortKey {
	var order []expr.SortKey
	order = append(order, c.order...)
	for _, operand := range c.distinctKeys {
		order = append(order, expr.SortKey{Column: operand})
	}
	return order
}

// addFilterOperand returns an operand that is true in the rows that pass FILTER, for an aggregate that keeps NULLs.
func (c *Call) addFilterOperand() expr.Expr {
	if c.Filter == nil {
		return expr.Bool(true)
	}
	return c.addOperand(expr.Bool(true))
}
