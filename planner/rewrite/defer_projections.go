package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// deferProjections moves each projection above the filters, semi joins and anti joins that do not read
// it. As in PostgreSQL, SELECT * FROM (SELECT z, 1 / z FROM t) s WHERE z <> 0 then succeeds.
func deferProjections(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *logical.Filter:
			if rows, deferred := stripProjections(n.Input); len(deferred) > 0 {
				for _, condition := range expr.Conjuncts(n.Conditions...) {
					var required []expr.Assignment
					required, deferred = expr.SplitAssignments(expr.ReferencedColumns(condition), deferred)
					rows = logical.NewFilter(logical.NewProject(rows, required...), condition)
				}
				return logical.NewProject(rows, deferred...)
			}
		case *logical.Join:
			if n.Kind == logical.Semi || n.Kind == logical.Anti {
				rows, deferred := stripProjections(n.Left)
				required, deferred := expr.SplitAssignments(expr.ReferencedColumns(n.Conditions...), deferred)
				return logical.NewProject(logical.WithInputs(n, logical.NewProject(rows, required...), n.Right), deferred...)
			}
		}
		return n
	})
}

// stripProjections removes the projections from the top of rows, and returns their assignments in
// order.
func stripProjections(rows logical.Node) (_ logical.Node, assignments []expr.Assignment) {
	for compute, ok := rows.(*logical.Project); ok; compute, ok = rows.(*logical.Project) {
		rows, assignments = compute.Input, slices.Concat(compute.Assignments, assignments)
	}
	return rows, assignments
}
