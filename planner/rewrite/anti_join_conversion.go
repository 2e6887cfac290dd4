package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// convertToAntiJoins converts a left join to an anti join if the filter above it tests IS NULL on a
// right column that is never NULL in a match.
func convertToAntiJoins(root logical.Node, columns *expr.ColumnAllocator) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		filter, ok := n.(*logical.Filter)
		if !ok {
			return n
		}
		join, ok := filter.Input.(*logical.Join)
		if !ok || join.Kind != logical.Left {
			return n
		}
		notNullInMatches := logical.NotNullColumns(join.Right).Union(expr.NullRejectedColumns(join.Conditions...)).Intersect(logical.OutputSet(join.Right))
		index := slices.IndexFunc(filter.Conditions, func(condition expr.Expr) bool {
			test, ok := condition.(*expr.IsNull)
			return ok && expr.StrictColumns(test.Arg).Overlaps(notNullInMatches) && generic.Is[*expr.Column](test.Arg)
		})
		if index < 0 {
			return n
		}
		// The right input gets new columns, so that the old ones can be defined as NULL above the join.
		right, renamed := logical.Clone(join.Right, columns)
		anti := &logical.Join{Kind: logical.Anti, Left: join.Left, Right: right, Conditions: expr.Map(join.Conditions, renamed.Apply)}
		return logical.NewFilter(logical.NewProject(anti, expr.AssignNulls(join.Right.Output())...), slices.Delete(slices.Clone(filter.Conditions), index, index+1)...)
	})
}
