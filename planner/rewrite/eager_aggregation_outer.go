package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// minRowsPerGroup is the minimum estimated size of a group of the partial aggregation.
const minRowsPerGroup = 4

// pushBelowLeftJoins groups the right input of a left join by its join keys if only aggregates read
// that input, as in a count of each customer's orders. Each left row then has at most one match.
func (r eagerAggregation) pushBelowLeftJoins(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		aggregate, ok := n.(*logical.Aggregate)
		if !ok || len(aggregate.Keys) == 0 || logical.IsVolatile(n) {
			return n
		}
		join, ok := aggregate.Input.(*logical.Join)
		if !ok || join.Kind != logical.Left || logical.IsVolatile(join) || !isOnlyAggregated(aggregate, logical.OutputSet(join.Right)) {
			return n
		}
		partialAggregate, conditions := r.groupByJoinKeys(join)
		rows := r.estimator.Rows(join.Right)
		if partialAggregate == nil || minRowsPerGroup*r.estimator.Rows(partialAggregate) > rows || r.estimator.Rows(join) < rows/2 {
			return n
		}
		final := &logical.Aggregate{Keys: aggregate.Keys}
		for _, a := range aggregate.Aggregates {
			partial, merged := a.SplitPhases(r.columns)
			if a.Op == expr.Count { // count(*) counts a row that has no match.
				merged.Arg = &expr.Coalesce{Args: []expr.Expr{merged.Arg, expr.Bigint(column.BoolInt(a.Arg == nil))}}
			}
			partialAggregate.Aggregates, final.Aggregates = append(partialAggregate.Aggregates, partial), append(final.Aggregates, merged)
		}
		final.Input = &logical.Join{Kind: logical.Left, Left: join.Left, Right: partialAggregate, Conditions: conditions}
		return final
	})
}

// isOnlyAggregated reports whether no key of n reads columns, and its aggregates read nothing else. The
// aggregates must not be able to fail, because the join may remove a group.
func isOnlyAggregated(n *logical.Aggregate, columns expr.Set) bool {
	for _, a := range n.Aggregates {
		if a.Arg == nil {
			continue
		}
		if c, isColumn := valuerange.StripWideningCast(a.Arg).(*expr.Column); !isColumn || !columns.Has(c) || !a.Op.IsMergeable() {
			return false
		}
	}
	return !valuerange.CanOverflow(n.Aggregates, nil) && !slices.ContainsFunc(n.Keys, func(key expr.Assignment) bool { return expr.ReferencedColumns(key.Value).Overlaps(columns) })
}

// groupByJoinKeys returns an aggregation of the right input by its join keys, and the join's conditions
// over it. It returns nil unless every condition is an equality with a right column.
func (r eagerAggregation) groupByJoinKeys(join *logical.Join) (*logical.Aggregate, []expr.Expr) {
	partialAggregate, renamed, right := &logical.Aggregate{Input: join.Right}, expr.Substitution{}, logical.OutputSet(join.Right)
	for _, condition := range expr.Conjuncts(join.Conditions...) {
		key, ok := expr.AsEquiJoinPredicate(condition, right)
		c, isColumn := key.Right.(*expr.Column)
		if !ok || !isColumn || !c.T.ID.IsExact() && !c.T.ID.IsText() {
			return nil, nil
		}
		renamed[c.ID] = r.columns.DefineOnce(&partialAggregate.Keys, c.Name, c)
	}
	if len(partialAggregate.Keys) == 0 {
		return nil, nil
	}
	return partialAggregate, expr.Map(join.Conditions, renamed.Apply)
}
