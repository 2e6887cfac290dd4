package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// maxSemiJoinInputGrowth is the factor by which pushdown may increase a semi join's input. In return,
// the joins that are then above it receive fewer rows.
const maxSemiJoinInputGrowth = 2

// pushDownSemiJoins moves a semi or anti join below other joins, to the relation that it filters,
// unless those joins reduce its input.
func pushDownSemiJoins(root logical.Node, estimator *estimate.Estimator) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		join, ok := n.(*logical.Join)
		if !ok || join.Kind != logical.Semi && join.Kind != logical.Anti || !expr.IsMovable(expr.NewAnd(join.Conditions...)) {
			return n
		}
		reads := expr.ReferencedColumns(join.Conditions...).Without(estimator.Output(join.Right))
		if pushed, ok := pushSemiJoinInto(join.Left, join, reads, estimator); ok {
			return pushed
		}
		return n
	})
}

// pushSemiJoinInto moves semi to the lowest profitable position in the join tree n. It returns false if
// there is none. reads is the set of left columns that semi reads.
func pushSemiJoinInto(n logical.Node, semi *logical.Join, reads expr.Set, estimator *estimate.Estimator) (logical.Node, bool) {
	join, ok := n.(*logical.Join)
	if !ok || join.Kind == logical.Full {
		return nil, false
	}
	inputs := n.Inputs()
	side := slices.IndexFunc(inputs, func(input logical.Node) bool { return reads.IsSubsetOf(estimator.Output(input)) })
	if side < 0 || side == 1 && join.Kind != logical.Inner {
		return nil, false
	}
	pushed, ok := pushSemiJoinInto(inputs[side], semi, reads, estimator)
	if !ok {
		if join.Kind != logical.Inner || estimator.Rows(inputs[side]) > maxSemiJoinInputGrowth*estimator.Rows(semi.Left) {
			return nil, false
		}
		pushed = logical.WithInputs(semi, inputs[side], semi.Right)
	}
	inputs[side] = pushed
	return logical.WithInputs(n, inputs...), true
}
