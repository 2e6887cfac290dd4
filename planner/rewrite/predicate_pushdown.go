package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// pushDownPredicates is predicate pushdown. It moves each predicate, and those that it implies, as close to the scans as
// possible.
func pushDownPredicates(root logical.Node) logical.Node { return pushDown(root, nil) }

// pushDown returns a tree that produces the rows of n that pass conditions.
func pushDown(n logical.Node, conditions []expr.Expr) logical.Node {
	var below []expr.Expr
	switch n := n.(type) {
	case *logical.Filter:
		return pushDown(n.Input, slices.Concat(expr.Conjuncts(n.Conditions...), conditions))
	case *logical.Join:
		return pushDownIntoJoin(*n, conditions)
	case *logical.UnionAll:
		return pushDownIntoUnion(n, conditions)
	case *logical.Project:
		below, conditions = splitAtProjection(conditions, n.Assignments, n.Input)
	case *logical.Aggregate:
		if len(n.Keys) > 0 {
			below, conditions = splitAtProjection(conditions, n.Keys, n.Input)
		}
	case *logical.Expand:
		below, conditions = splitAtProjection(conditions, nil, n.Input)
	case *logical.Window:
		below, conditions = splitAtPartitionKeys(conditions, generic.Map(n.Keys[:n.PartitionKeys], func(key expr.SortKey) *expr.Column { return key.Column }))
	case *logical.PartitionAggregate:
		below, conditions = splitAtPartitionKeys(conditions, n.Keys)
	case *logical.Sort:
		below, conditions = conditions, nil
	}
	n = logical.MapInputs(n, func(input logical.Node) logical.Node { return pushDown(input, below) })
	return logical.NewFilter(n, conditions...)
}

// splitAtProjection separates the conditions that can be evaluated on input, with assignments inlined,
// from those that stay above the operator.
func splitAtProjection(conditions []expr.Expr, assignments []expr.Assignment, input logical.Node) (below, above []expr.Expr) {
	if len(conditions) == 0 {
		return nil, nil
	}
	isPushable := isMovableWithin(logical.OutputSet(input))
	for _, condition := range conditions {
		if inlined, ok := expr.Inline(condition, assignments); ok && isPushable(inlined) {
			below = append(below, dropTrueConjuncts([]expr.Expr{expr.Transform(inlined, simplify)})...)
		} else {
			above = append(above, condition)
		}
	}
	return below, above
}

// splitAtPartitionKeys separates the conditions that keep or remove whole partitions. Floats and
// intervals are excluded, because a predicate can distinguish values that compare equal.
func splitAtPartitionKeys(conditions []expr.Expr, keys []*expr.Column) (below, above []expr.Expr) {
	var exact expr.Set
	for _, key := range keys {
		if key.T.Physical() != column.PhysicalFloat64 && key.T.ID != column.Interval {
			exact.Add(key)
		}
	}
	return generic.Partition(conditions, isMovableWithin(exact))
}

// pushDownIntoDependentJoins pushes predicates down while they can still reach the left input of a
// dependent join. Decorrelation materializes that input as a CTE, which blocks pushdown.
func pushDownIntoDependentJoins(root logical.Node) logical.Node {
	isDependentJoin := func(n logical.Node) bool {
		join, ok := n.(*logical.Join)
		return ok && join.Lateral
	}
	if !logical.AnyNode(root, isDependentJoin) {
		return root
	}
	return pushDownPredicates(root)
}

func isMovableWithin(columns expr.Set) func(expr.Expr) bool {
	return func(e expr.Expr) bool { return expr.ReferencedColumns(e).IsSubsetOf(columns) && expr.IsMovable(e) }
}

func pushDownIntoUnion(n *logical.UnionAll, conditions []expr.Expr) logical.Node {
	below, above := generic.Partition(conditions, expr.IsMovable)
	roots := make([]logical.Node, len(n.Branches))
	for i, branch := range n.Branches {
		renamed := expr.Substitution{}
		for j, c := range n.Columns {
			renamed[c.ID] = branch.Columns[j]
		}
		roots[i] = pushDown(branch.Root, expr.Map(below, renamed.Apply))
	}
	return logical.NewFilter(logical.WithInputs(n, roots...), above...)
}

func pushDownIntoJoin(n logical.Join, above []expr.Expr) logical.Node {
	leftColumns, rightColumns := logical.OutputSet(n.Left), logical.OutputSet(n.Right)
	onLeft, onRight := isMovableWithin(leftColumns), isMovableWithin(rightColumns)
	joinConditions := expr.Conjuncts(n.Conditions...)
	var left, right []expr.Expr
	if n.Kind == logical.Inner {
		joinConditions, above = append(joinConditions, above...), nil
	}
	if n.Kind != logical.Full {
		left, above = generic.Partition(above, onLeft)
		implied := inferTransitivePredicates(slices.Concat(joinConditions, left))
		if n.Kind == logical.Inner || n.Kind == logical.Semi {
			var joinLeft []expr.Expr
			joinLeft, joinConditions = generic.Partition(joinConditions, onLeft)
			impliedLeft, _ := generic.Partition(implied, onLeft)
			left = slices.Concat(left, joinLeft, impliedLeft, inferFromDisjunctions(joinConditions, onLeft))
		}
		right, joinConditions = generic.Partition(joinConditions, onRight)
		impliedRight, _ := generic.Partition(implied, onRight)
		right = slices.Concat(right, impliedRight, inferFromDisjunctions(joinConditions, onRight))
	}
	n.Left, n.Right, n.Conditions = pushDown(n.Left, left), pushDown(n.Right, right), joinConditions
	return logical.NewFilter(&n, above...)
}
