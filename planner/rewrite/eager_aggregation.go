package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/joinorder"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// minStringKeys is the cost of the partial aggregation, in string keys per row. A dimension table must
// supply more string keys than this.
const minStringKeys = 1.5

// eagerAggregation holds the rules that add a partial aggregation below a join.
type eagerAggregation struct {
	columns   *expr.ColumnAllocator
	estimator *estimate.Estimator
	ranges    *valuerange.Analysis
}

// pushBelowInnerJoins aggregates rows before their join with a dimension table that only supplies
// string grouping keys, such as a customer's name and address. The fact rows are then grouped by the
// narrow join key, and only those groups by the strings. It requires aggregates that cannot fail,
// because the join may remove a group.
func (r eagerAggregation) pushBelowInnerJoins(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		aggregate, ok := n.(*logical.Aggregate)
		if !ok || !joinorder.IsReorderable(aggregate.Input) || len(aggregate.Keys) < 2 || logical.IsVolatile(n) ||
			slices.ContainsFunc(aggregate.Aggregates, func(a expr.Aggregate) bool { return !a.Op.IsMergeable() || expr.CanFail(expr.NewAnd(a.Arguments()...)) }) {
			return n
		}
		c := joinorder.Flatten(aggregate.Input)
		if len(c.Projections) > 0 || !expr.IsMovable(expr.NewAnd(c.Conditions...)) {
			return n
		}
		for i, relation := range c.Relations {
			if stringKeyCount := countStringKeys(relation, aggregate); stringKeyCount > minStringKeys && isKeyOnlyTable(relation, aggregate) &&
				!valuerange.CanOverflow(aggregate.Aggregates, r.ranges.AnalyzeTree(aggregate.Input)) {
				if grouped := r.aggregateBefore(i, c, aggregate, 1-minStringKeys/stringKeyCount); grouped != nil {
					return grouped
				}
			}
		}
		return n
	})
}

// isKeyOnlyTable reports whether relation is an unfiltered table that no aggregate of n reads.
func isKeyOnlyTable(relation logical.Node, n *logical.Aggregate) bool {
	output := logical.OutputSet(relation)
	return generic.Is[*logical.Scan](relation) && !slices.ContainsFunc(n.Aggregates, func(a expr.Aggregate) bool { return expr.ReferencedColumns(a.Arguments()...).Overlaps(output) })
}

// countStringKeys returns the number of n's string keys that read relation.
func countStringKeys(relation logical.Node, n *logical.Aggregate) (stringKeyCount float64) {
	output := logical.OutputSet(relation)
	for _, key := range n.Keys {
		if key.Column.T.Physical() == column.PhysicalString && expr.ReferencedColumns(key.Value).Overlaps(output) {
			stringKeyCount++
		}
	}
	return stringKeyCount
}

// aggregateBefore returns n with a partial aggregation over all relations of c except the dimension
// tables. It returns nil if the aggregation is estimated to keep more than maxRowFraction of its input.
func (r eagerAggregation) aggregateBefore(dimensionIndex int, c joinorder.Cluster, n *logical.Aggregate, maxRowFraction float64) logical.Node {
	dimensionColumns := r.findDimensionColumns(dimensionIndex, c, n)
	dimensions, relations := generic.Partition(c.Relations, func(relation logical.Node) bool { return r.estimator.Output(relation).Overlaps(dimensionColumns) })
	if len(relations) == 0 {
		return nil
	}
	crossing, others := generic.Partition(c.Conditions, func(condition expr.Expr) bool { return expr.ReferencedColumns(condition).Overlaps(dimensionColumns) })
	internal, crossing := generic.Partition(crossing, func(condition expr.Expr) bool { return expr.ReferencedColumns(condition).IsSubsetOf(dimensionColumns) })
	rows := buildLeftDeepJoin(relations, others)
	keyColumns := expr.ReferencedColumns(crossing...)
	for _, key := range n.Keys {
		keyColumns.AddReferences(key.Value)
	}
	partialAggregate, renamed := &logical.Aggregate{Input: rows}, expr.Substitution{}
	for _, c := range keyColumns.Select(rows.Output()) {
		if !c.T.ID.IsExact() && !c.T.ID.IsText() {
			return nil // values that compare equal may be distinguishable
		}
		renamed[c.ID] = r.columns.DefineOnce(&partialAggregate.Keys, c.Name, c)
	}
	if len(crossing) != 1 || len(partialAggregate.Keys) == 0 {
		return nil
	}
	final := &logical.Aggregate{Keys: n.Keys}
	for _, a := range n.Aggregates {
		partial, merged := a.SplitPhases(r.columns)
		partialAggregate.Aggregates, final.Aggregates = append(partialAggregate.Aggregates, partial), append(final.Aggregates, merged)
	}
	if r.estimator.Rows(partialAggregate) > maxRowFraction*min(r.estimator.Rows(rows), r.estimator.Rows(n.Input)) {
		return nil
	}
	final.Input = &logical.Join{Left: partialAggregate, Right: buildLeftDeepJoin(dimensions, internal), Conditions: expr.Map(crossing, renamed.Apply)}
	return logical.MapExpressions(final, renamed.Apply)
}

// findDimensionColumns returns the columns of the relation at dimensionIndex and of the smaller
// key-only tables that join only with it, as in a snowflake schema.
func (r eagerAggregation) findDimensionColumns(dimensionIndex int, c joinorder.Cluster, n *logical.Aggregate) expr.Set {
	dimensionColumns := r.estimator.Output(c.Relations[dimensionIndex])
	all := dimensionColumns
	for _, relation := range c.Relations {
		output := r.estimator.Output(relation)
		joinsOtherRelation := func(condition expr.Expr) bool {
			reads := expr.ReferencedColumns(condition)
			return reads.Overlaps(output) && !reads.IsSubsetOf(dimensionColumns.Union(output))
		}
		if isKeyOnlyTable(relation, n) && r.estimator.Rows(relation) < r.estimator.Rows(c.Relations[dimensionIndex]) && !slices.ContainsFunc(c.Conditions, joinsOtherRelation) {
			all = all.Union(output)
		}
	}
	return all
}

// buildLeftDeepJoin returns the inner join of relations, in the given order.
func buildLeftDeepJoin(relations []logical.Node, conditions []expr.Expr) logical.Node {
	rows := relations[0]
	for _, relation := range relations[1:] {
		join := &logical.Join{Left: rows, Right: relation}
		available := logical.OutputSet(join)
		join.Conditions, conditions = generic.Partition(conditions, func(e expr.Expr) bool { return expr.ReferencedColumns(e).IsSubsetOf(available) })
		rows = join
	}
	return logical.NewFilter(rows, conditions...)
}
