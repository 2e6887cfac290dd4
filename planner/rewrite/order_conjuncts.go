package rewrite

import (
	"cmp"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// stringCost is the cost of a string operation, relative to a numeric one.
const stringCost = 8

// orderConjuncts sorts the conjuncts of each filter by descending (1 - selectivity) / cost. Those that
// are not movable come last, in their original order.
func orderConjuncts(root logical.Node, estimator *estimate.Estimator) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		filter, ok := n.(*logical.Filter)
		if !ok || len(filter.Conditions) < 2 {
			return n
		}
		movable, immovable := generic.Partition(filter.Conditions, expr.IsMovable)
		rank := map[expr.Expr]float64{}
		for _, condition := range movable {
			selectivity := estimator.Over(filter.Input).Selectivity(findSameOperandPredicates(movable, condition)...)
			rank[condition] = (1 - selectivity) / estimateEvaluationCost(condition)
		}
		slices.SortStableFunc(movable, func(a, b expr.Expr) int { return cmp.Compare(rank[b], rank[a]) })
		return logical.NewFilter(filter.Input, append(movable, immovable...)...)
	})
}

// findSameOperandPredicates returns the conditions that test the same operand as condition, such as
// both bounds of a range. They are ranked together, because the operand is loaded once.
func findSameOperandPredicates(conditions []expr.Expr, condition expr.Expr) []expr.Expr {
	operand := findComparedOperand(condition)
	if operand == nil || len(conditions) > maxInferredPredicates {
		return []expr.Expr{condition}
	}
	same, _ := generic.Partition(conditions, func(other expr.Expr) bool {
		tested := findComparedOperand(other)
		return tested != nil && expr.Equal(tested, operand)
	})
	return same
}

func estimateEvaluationCost(e expr.Expr) float64 {
	cost := 1.0
	expr.Walk(e, func(e expr.Expr) {
		switch {
		case generic.Is[*expr.Const](e):
		case e.Type().Physical() == column.PhysicalString:
			cost += stringCost
		default:
			cost++
		}
	})
	return cost
}
