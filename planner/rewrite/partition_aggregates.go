package rewrite

import (
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// expandPartitionAggregates replaces each window aggregate over whole partitions with a grouping of its
// input, which is joined back to the input on the partition keys.
func expandPartitionAggregates(root logical.Node, columns *expr.ColumnAllocator) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		aggregate, ok := n.(*logical.PartitionAggregate)
		if !ok {
			return n
		}
		shared := logical.NewCTE("rows", aggregate.Input)
		rows := shared.Scan(shared.Columns)
		secondScan, renamed := logical.Clone(rows, columns)
		keys := columns.NewCopies(aggregate.Keys)
		groups := logical.MapExpressions(
			&logical.Aggregate{Input: secondScan, Keys: expr.AssignColumns(keys, aggregate.Keys), Aggregates: aggregate.Aggregates}, renamed.Apply)
		join := &logical.Join{Left: rows, Right: groups, Conditions: expr.EquateColumns(aggregate.Keys, keys)}
		if logical.IsOrdered(rows) {
			join.Kind = logical.Left // has the same matches as an inner join, and preserves the order
		}
		return join
	})
}
