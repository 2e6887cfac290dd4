package decorrelate

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/builtincall"
	"github.com/gsqld/gsqld/planner/logical"
)

// PushDownDependentJoins turns every remaining dependent join into an ordinary join. The domain is the
// distinct values of the left columns that the right input references. The right input is rewritten to
// produce its rows for the whole domain at once, each tagged with its domain value, and the join
// matches on that value.
//
// The traversal is top-down, so a left input is uncorrelated by the time it is materialized as a CTE.
func (d *Decorrelator) PushDownDependentJoins(n logical.Node) logical.Node {
	if join, ok := n.(*logical.Join); ok && join.Lateral {
		if n, ok = pullUpIntoJoin(join); !ok {
			n = d.joinWithDomain(join)
		}
	}
	return logical.MapInputs(n, d.PushDownDependentJoins)
}

func (d *Decorrelator) joinWithDomain(n *logical.Join) logical.Node {
	g := findGuard(n)
	outer := logical.OuterColumns(n.Right).Union(expr.ReferencedColumns(g...)).Select(n.Left.Output())
	volatile := logical.AnyNode(n.Right, logical.IsVolatile)
	left, outer := d.addDiscriminators(n.Left, outer, volatile)
	shared := logical.NewCTE("outer", left)

	rows, renamed := logical.Clone(shared.Scan(shared.Columns), d.columns)
	values := &logical.Aggregate{Input: logical.NewFilter(rows, expr.Map(g, renamed.Apply)...)}
	for _, c := range outer {
		values.Keys = append(values.Keys, d.columns.Define(c.Name, renamed[c.ID]))
	}
	outerValues := domain{columns: d.columns, env: d.env, values: logical.NewCTE("domain", values), outer: outer, guarded: len(g) > 0 || volatile}
	right, copies := outerValues.pushDown(n.Right)

	join := *n
	join.Left, join.Right, join.Lateral = shared.Scan(shared.Columns), right, false
	join.Conditions = append(expr.EquateColumns(outer, copies), n.Conditions...)
	return &join
}

// addDiscriminators extends outer with columns that distinguish outer rows whose values compare equal
// but may give different results. A volatile subquery is evaluated for each row. '1 mon' equals '30
// days', and -0 equals 0, but functions can distinguish them.
func (d *Decorrelator) addDiscriminators(rows logical.Node, outer []*expr.Column, volatile bool) (logical.Node, []*expr.Column) {
	if volatile {
		rowNumber := d.columns.NewBigint("row_number")
		keys, positions := logical.Ordering(rows), []expr.Position{{Column: rowNumber, Kind: expr.Row}}
		return &logical.Window{Input: rows, Keys: keys, Positions: positions, OrdersOutput: logical.IsOrdered(rows)}, append(outer, rowNumber)
	}
	for _, c := range outer {
		var discriminator expr.Assignment
		switch {
		case c.T.ID == column.Interval:
			discriminator = d.columns.Define("bits", reinterpretInterval(c))
		case c.T.Physical() == column.PhysicalFloat64:
			discriminator = d.columns.Define("negative", builtincall.Resolve(d.env, "<", builtincall.Resolve(d.env, "atan2", c, newFloat8(-1)), newFloat8(0)))
		default:
			continue
		}
		rows, outer = logical.NewProject(rows, discriminator), append(outer, discriminator.Column)
	}
	return rows, outer
}

func newFloat8(v float64) expr.Expr {
	return &expr.Const{Value: column.Value{Type: column.Float8.Type(), Float: v}}
}

// reinterpretInterval returns the three fields of interval as one number. The call is not marked as
// binary-coercible, because range analysis would then expect the interval to have a range.
func reinterpretInterval(interval expr.Expr) expr.Expr {
	bits := &function.Function{
		Name: "bits", Args: []column.Type{interval.Type()}, Result: column.NumericType(0, 0),
		Eval: function.MapInfallible1(func(v wide.Int128) wide.Int128 { return v }), Device: "$1",
	}
	return &expr.Call{Func: bits, Args: []expr.Expr{interval}}
}
