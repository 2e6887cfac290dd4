package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// expandDistinctAggregates removes DISTINCT and ORDER BY from aggregates. DISTINCT becomes a first
// aggregation that also groups by the arguments, and ORDER BY becomes a Sort. Aggregates that need
// different ones each scan the input as a CTE, and their results are joined on the grouping keys.
func expandDistinctAggregates(root logical.Node, columns *expr.ColumnAllocator) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		aggregate, ok := n.(*logical.Aggregate)
		if !ok || !slices.ContainsFunc(aggregate.Aggregates, func(a expr.Aggregate) bool { return a.Distinct != nil || a.Order != nil }) {
			return n
		}
		compatibleSets := groupCompatibleAggregates(aggregate.Aggregates)
		if len(compatibleSets) == 1 {
			return expandCompatibleSet(aggregate.Input, aggregate.Keys, compatibleSets[0], columns)
		}
		return joinCompatibleSets(aggregate, compatibleSets, columns)
	})
}

// groupCompatibleAggregates partitions aggregates into sets that can share an input. The first
// aggregate of a set has its longest sort order.
func groupCompatibleAggregates(aggregates []expr.Aggregate) [][]expr.Aggregate {
	aggregates = slices.Clone(aggregates)
	slices.SortStableFunc(aggregates, func(a, b expr.Aggregate) int { return len(b.Order) - len(a.Order) })
	var compatibleSets [][]expr.Aggregate
	for _, a := range aggregates {
		index := slices.IndexFunc(compatibleSets, func(compatible []expr.Aggregate) bool {
			return slices.Equal(compatible[0].Distinct, a.Distinct) && slices.Equal(compatible[0].Order[:len(a.Order)], a.Order)
		})
		if index < 0 {
			index, compatibleSets = len(compatibleSets), append(compatibleSets, nil)
		}
		compatibleSets[index] = append(compatibleSets[index], a)
	}
	return compatibleSets
}

func expandCompatibleSet(input logical.Node, keys []expr.Assignment, compatible []expr.Aggregate, columns *expr.ColumnAllocator) logical.Node {
	result := &logical.Aggregate{Input: input, Keys: slices.Clone(keys), Aggregates: slices.Clone(compatible)}
	if compatible[0].Distinct != nil {
		deduplicate := &logical.Aggregate{Input: input}
		for i, key := range keys {
			result.Keys[i].Value = columns.DefineOnce(&deduplicate.Keys, key.Column.Name, key.Value)
		}
		asKey := func(e expr.Expr) expr.Expr {
			if c, ok := e.(*expr.Column); ok {
				return columns.DefineOnce(&deduplicate.Keys, c.Name, c)
			}
			return e
		}
		for i, a := range compatible {
			result.Aggregates[i] = a.Map(func(e expr.Expr) expr.Expr { return expr.Transform(e, asKey) })
		}
		result.Input = deduplicate
	}
	if order := result.Aggregates[0].Order; order != nil {
		result.Input = &logical.Sort{Input: result.Input, Keys: order}
	}
	for i := range result.Aggregates {
		result.Aggregates[i].Distinct, result.Aggregates[i].Order = nil, nil
	}
	return result
}

func joinCompatibleSets(n *logical.Aggregate, compatibleSets [][]expr.Aggregate, columns *expr.ColumnAllocator) logical.Node {
	// The keys are computed inside the CTE, so that every set finds the same groups.
	computed := make([]expr.Assignment, len(n.Keys))
	for i, key := range n.Keys {
		computed[i] = columns.Define(key.Column.Name, key.Value)
	}
	shared := logical.NewCTE("groups", logical.NewProject(n.Input, computed...))
	outputKeys := n.Output()[:len(n.Keys)]

	var joined logical.Node
	for _, compatible := range compatibleSets {
		input, renamed := logical.Clone(shared.Scan(shared.Columns), columns)
		keys := outputKeys
		if joined != nil {
			keys = columns.NewCopies(outputKeys)
		}
		inputKeys := input.Output()[len(shared.Columns)-len(keys):]
		for i := range compatible {
			compatible[i] = compatible[i].Map(renamed.Apply)
		}
		part := expandCompatibleSet(input, expr.AssignColumns(keys, inputKeys), compatible, columns)
		if joined != nil {
			part = &logical.Join{Left: joined, Right: part, Conditions: expr.EquateColumns(outputKeys, keys)}
		}
		joined = part
	}
	return joined
}
