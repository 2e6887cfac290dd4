package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// eliminateRedundantOperators applies DISTINCT elimination to rows that are already unique, and join
// elimination to a left join on a unique key whose right columns are unused. Both are common in views
// and generated queries.
func eliminateRedundantOperators(root logical.Node, output []*expr.Column) logical.Node {
	return removeRedundant(root, expr.SetOf(output...))
}

// removeRedundant returns a tree that is equivalent to n in the live columns.
func removeRedundant(n logical.Node, live expr.Set) logical.Node {
	switch n := n.(type) {
	case *logical.Aggregate:
		if len(n.Aggregates) == 0 && len(n.Keys) > 0 && logical.IsUnique(n.Input, findKeyColumns(n.Keys)) {
			return removeRedundant(logical.NewProject(n.Input, n.Keys...), live)
		}
	case *logical.Join:
		if n.Kind == logical.Left && !live.Overlaps(logical.OutputSet(n.Right)) && logical.HasAtMostOneMatch(n) &&
			!logical.IsVolatile(n) && !logical.AnyNode(n.Right, logical.IsVolatile) {
			return logical.NewProject(removeRedundant(n.Left, live), expr.AssignNulls(n.Right.Output())...)
		}
	case *logical.Project:
		required, _ := expr.SplitAssignments(slices.Clone(live), n.Assignments)
		live = live.Union(expr.ReferencedColumns(logical.Expressions(&logical.Project{Assignments: required})...))
		return logical.WithInputs(n, removeRedundant(n.Input, live))
	}
	live = live.Union(expr.ReferencedColumns(logical.Expressions(n)...))
	return logical.MapInputs(n, func(input logical.Node) logical.Node { return removeRedundant(input, live) })
}

func findKeyColumns(keys []expr.Assignment) (columns expr.Set) {
	for _, key := range keys {
		if c, ok := key.Value.(*expr.Column); ok {
			columns.Add(c)
		}
	}
	return columns
}
