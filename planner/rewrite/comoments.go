package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/number"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/builtincall"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// expandComoments rewrites each Comoment as sums, which atomic operations and shards can merge. It uses
// the corrected two-pass algorithm: the first pass computes the means, so that the second sums small
// deviations and avoids catastrophic cancellation.
func expandComoments(root logical.Node, columns *expr.ColumnAllocator, env *function.Env) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		aggregate, ok := n.(*logical.Aggregate)
		if !ok || !slices.ContainsFunc(aggregate.Aggregates, func(a expr.Aggregate) bool { return a.Op == expr.Comoment }) {
			return n
		}
		c := comomentExpansion{columns: columns, env: env}
		for _, key := range aggregate.Keys {
			key.Value = c.defineOperand(key.Value)
			c.means.Keys, c.sums.Keys = append(c.means.Keys, key.Value.(*expr.Column)), append(c.sums.Keys, key)
		}
		for _, a := range aggregate.Aggregates {
			c.addAggregate(a)
		}
		c.means.Input = logical.NewProject(aggregate.Input, c.operands...)
		c.sums.Input = logical.NewProject(expandPartitionAggregates(&c.means, columns), c.deviations...)
		return logical.NewProject(&c.sums, c.results...)
	})
}

// comomentExpansion builds the operators that replace one Aggregate. They are listed in execution
// order.
type comomentExpansion struct {
	columns *expr.ColumnAllocator
	env     *function.Env

	operands   []expr.Assignment
	means      logical.PartitionAggregate
	deviations []expr.Assignment
	sums       logical.Aggregate
	results    []expr.Assignment
}

func (c *comomentExpansion) addAggregate(a expr.Aggregate) {
	if a.Op != expr.Comoment {
		c.sums.Aggregates = append(c.sums.Aggregates, a)
		return
	}
	x, y := c.defineDeviation(a.Arg), c.defineDeviation(a.SecondArg)
	sum := func(op expr.AggregateOp, arg expr.Expr) expr.Expr {
		return c.defineAggregate(&c.sums.Aggregates, op, arg)
	}
	product := func(x, y expr.Expr) expr.Expr {
		return &expr.Call{Func: number.NewMultiplyAllowingUnderflow(), Args: []expr.Expr{x, y}}
	}
	// The deviations sum to the rounding error of the mean, which this term removes.
	correction := product(sum(expr.Sum, x), newMean(sum(expr.Sum, y), sum(expr.Count, y)))
	c.results = append(c.results, expr.Assignment{Column: a.Column, Value: builtincall.Resolve(c.env, "-", sum(expr.Sum, product(x, y)), correction)})
}

// defineDeviation returns a column for value minus its group's mean. The mean is clamped to the group's
// range, so the deviation is exactly 0 if all values are equal.
func (c *comomentExpansion) defineDeviation(value expr.Expr) expr.Expr {
	x := c.defineOperand(value)
	total := func(op expr.AggregateOp) expr.Expr { return c.defineAggregate(&c.means.Aggregates, op, x) }
	center := builtincall.Resolve(c.env, "least", builtincall.Resolve(c.env, "greatest", newMean(total(expr.Sum), total(expr.Count)), total(expr.Min)), total(expr.Max))
	return c.columns.DefineOnce(&c.deviations, "deviation", builtincall.Resolve(c.env, "-", x, center))
}

func newMean(sum, count expr.Expr) expr.Expr {
	return &expr.Call{Func: number.NewMeanAllowingUnderflow(), Args: []expr.Expr{sum, count}}
}

func (c *comomentExpansion) defineOperand(value expr.Expr) expr.Expr {
	if generic.Is[*expr.Column](value) {
		return value
	}
	return c.columns.DefineOnce(&c.operands, "operand", value)
}

func (c *comomentExpansion) defineAggregate(aggregates *[]expr.Aggregate, op expr.AggregateOp, arg expr.Expr) expr.Expr {
	next := expr.Aggregate{Op: op, Arg: arg}
	if index := slices.IndexFunc(*aggregates, next.Equal); index >= 0 {
		return (*aggregates)[index].Column
	}
	if next.Column = c.columns.New(op.String(), arg.Type()); op == expr.Count {
		next.Column.T = column.Int8.Type()
	}
	*aggregates = append(*aggregates, next)
	return next.Column
}
