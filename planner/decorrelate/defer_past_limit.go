package decorrelate

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// DeferPastLimit moves the subqueries of a select list above its LIMIT, unless the sort keys depend on
// them.
func DeferPastLimit(root logical.Node) logical.Node {
	containsSubquery := func(a expr.Assignment) bool { return hasSubquery(a.Value) }
	return logical.Transform(root, func(n logical.Node) logical.Node {
		limit, ok := n.(*logical.Limit)
		if !ok {
			return n
		}
		rows, sortKeys := limit.Input, expr.Set(nil)
		sort, sorted := rows.(*logical.Sort)
		if sorted {
			rows, sortKeys = sort.Input, expr.ReferencedColumns(logical.Expressions(sort)...)
		}
		compute, ok := rows.(*logical.Project)
		if !ok {
			return n
		}
		required, deferred := expr.SplitAssignments(sortKeys, compute.Assignments)
		if slices.ContainsFunc(required, containsSubquery) || !slices.ContainsFunc(deferred, containsSubquery) {
			return n
		}
		if rows = logical.NewProject(compute.Input, required...); sorted {
			rows = logical.WithInputs(sort, rows)
		}
		return logical.NewProject(logical.WithInputs(limit, rows), deferred...)
	})
}
