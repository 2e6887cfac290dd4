package decorrelate

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// UnnestSubqueries replaces each Subquery with a column of a dependent join below the operator that
// contained it.
func (d *Decorrelator) UnnestSubqueries(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		if !slices.ContainsFunc(logical.Expressions(n), hasSubquery) {
			return n
		}
		switch n := n.(type) {
		case *logical.Filter:
			return d.unnestFilter(n.Input, n.Conditions)
		case *logical.Join:
			return d.unnestJoin(n)
		case *logical.Project:
			rows := &outerRelation{d, n.Input}
			for _, a := range n.Assignments {
				a.Value = rows.replaceSubqueries(a.Value, nil)
				rows.node = logical.NewProject(rows.node, a)
			}
			return rows.node
		default:
			rows := &outerRelation{d, n.Inputs()[0]}
			n = logical.MapExpressions(n, func(e expr.Expr) expr.Expr { return rows.replaceSubqueries(e, nil) })
			return logical.WithInputs(n, rows.node)
		}
	})
}

func hasSubquery(e expr.Expr) bool {
	return expr.Any(e, func(e expr.Expr) bool { return generic.Is[*logical.Subquery](e) })
}

// unnestFilter applies the predicates without subqueries first where it may, which reduces the outer
// rows.
func (d *Decorrelator) unnestFilter(input logical.Node, conditions []expr.Expr) logical.Node {
	afterSubquery := false
	before, after := generic.Partition(expr.Conjuncts(conditions...), func(condition expr.Expr) bool {
		containsSubquery := hasSubquery(condition)
		afterSubquery = afterSubquery || containsSubquery
		return !afterSubquery || !containsSubquery && expr.IsMovable(condition)
	})
	rows := &outerRelation{d, logical.NewFilter(input, before...)}
	for _, condition := range after {
		rows.addFilter(condition)
	}
	return rows.node
}

func (d *Decorrelator) unnestJoin(n *logical.Join) logical.Node {
	join := *n
	join.Conditions = nil
	switch n.Kind {
	case logical.Inner:
		return d.unnestFilter(&join, n.Conditions)
	case logical.Full:
		return d.unnestFullJoin(n)
	default:
		join.Right, join.Lateral = d.unnestFilter(n.Right, n.Conditions), true
		return &join
	}
}

// unnestFullJoin joins each subquery with the input that it references, because neither input of a full
// join can depend on the other.
func (d *Decorrelator) unnestFullJoin(n *logical.Join) logical.Node {
	left, right := &outerRelation{d, n.Left}, &outerRelation{d, n.Right}
	unnestOnOneSide := func(e expr.Expr) expr.Expr {
		if !generic.Is[*logical.Subquery](e) {
			return e
		}
		isolated := d.UnnestSubqueries(logical.NewProject(&logical.Series{Index: d.columns.NewBigint("row")}, d.columns.Define("value", e)))
		reads, side := logical.OuterColumns(isolated), left
		if reads.Overlaps(logical.OutputSet(n.Right)) {
			side = right
			if reads.Overlaps(logical.OutputSet(n.Left)) {
				panic(sqlerr.Unsupported("a subquery that reads both sides of a FULL JOIN in its condition"))
			}
		}
		return side.replaceSubqueries(e, nil)
	}
	join := logical.MapExpressions(n, func(e expr.Expr) expr.Expr { return expr.Transform(e, unnestOnOneSide) })
	return logical.WithInputs(join, left.node, right.node)
}
