package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// simplifyOuterJoins converts a full join to a left join, and a left join to an inner join, if a
// null-rejecting predicate above it removes the null-extended rows. That enables reordering and
// pushdown.
func simplifyOuterJoins(root logical.Node) logical.Node {
	return propagateNullRejection(root, nil)
}

// propagateNullRejection simplifies the joins of n, given that rows with a NULL in a rejected column
// are removed later.
func propagateNullRejection(n logical.Node, rejected expr.Set) logical.Node {
	switch n := n.(type) {
	case *logical.Join:
		return simplifyJoin(*n, rejected)
	case *logical.Filter:
		rejected = rejected.Union(expr.NullRejectedColumns(n.Conditions...))
	case *logical.Project:
		for _, a := range slices.Backward(n.Assignments) {
			if rejected.Has(a.Column) {
				rejected = rejected.Union(expr.StrictColumns(a.Value))
			}
		}
	default:
		rejected = nil
	}
	return logical.MapInputs(n, func(input logical.Node) logical.Node { return propagateNullRejection(input, rejected) })
}

func simplifyJoin(n logical.Join, rejected expr.Set) logical.Node {
	rejects := func(side logical.Node) bool { return rejected.Overlaps(logical.OutputSet(side)) }
	switch {
	case n.Kind == logical.Full && rejects(n.Left):
		n.Kind = logical.Left
	case n.Kind == logical.Full && rejects(n.Right):
		n.Kind, n.Left, n.Right = logical.Left, n.Right, n.Left
	}
	if n.Kind == logical.Left && rejects(n.Right) && !logical.IsOrdered(n.Left) {
		n.Kind = logical.Inner
	}
	var left, right expr.Set
	switch joinRejected := expr.NullRejectedColumns(n.Conditions...); n.Kind {
	case logical.Full:
	case logical.Inner, logical.Semi:
		left = rejected.Union(joinRejected)
		right = left
	default:
		left, right = rejected, joinRejected
	}
	n.Left, n.Right = propagateNullRejection(n.Left, left), propagateNullRejection(n.Right, right)
	return &n
}
