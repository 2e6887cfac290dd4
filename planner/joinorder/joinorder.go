// Package joinorder chooses the order of inner joins and the build side of every hash join.
//
// OrderJoins flattens adjacent inner joins into a Cluster, and builds its query graph: equalities form
// equivalence classes, from which any pair of relations can take a join key. Dynamic programming finds
// the cheapest bushy tree of a small graph, and a greedy algorithm handles the larger ones. Outer, semi,
// anti and mark joins are never reordered here; ChooseBuildSides decides which of their inputs is hashed.
//
// Estimates only affect speed. A condition that can fail is applied after all the joins of its cluster,
// unless it is the only join key between its relations.
package joinorder

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// Optimizer orders the joins of one statement.
type Optimizer struct {
	Estimator *estimate.Estimator
	Columns   *expr.ColumnAllocator
	// Output is the statement's result columns.
	Output []*expr.Column
}

// OrderJoins replaces each cluster of inner joins in root with its cheapest join tree. If ctx is
// canceled, it leaves the remaining clusters unchanged.
func (o Optimizer) OrderJoins(ctx context.Context, root logical.Node) logical.Node {
	used := expr.SetOf(o.Output...)
	logical.Walk(root, func(n logical.Node) { used.AddReferences(logical.Expressions(n)...) })
	return o.orderClusters(ctx, root, used)
}

// orderClusters estimates row widths from used, the columns that the statement reads.
func (o Optimizer) orderClusters(ctx context.Context, n logical.Node, used expr.Set) logical.Node {
	if ctx.Err() != nil {
		return n
	}
	if !IsReorderable(n) {
		return logical.MapInputs(n, func(input logical.Node) logical.Node { return o.orderClusters(ctx, input, used) })
	}
	c := Flatten(n)
	for i, relation := range c.Relations {
		c.Relations[i] = o.orderClusters(ctx, relation, used)
	}
	graph := newJoinGraph(o.Estimator, c.Relations, c.Conditions, used)
	tree := graph.findBestTree()
	graph.reduceBuildSides(tree, o.Columns)
	return logical.NewProject(logical.NewFilter(graph.buildPlan(tree), graph.deferred...), c.Projections...)
}

// IsReorderable reports whether n is an inner join without volatile conditions.
func IsReorderable(n logical.Node) bool {
	join, ok := n.(*logical.Join)
	return ok && join.Kind == logical.Inner && !slices.ContainsFunc(join.Conditions, expr.IsVolatile)
}

// Cluster is a set of adjacent inner joins, which can be freely reordered.
type Cluster struct {
	Relations  []logical.Node
	Conditions []expr.Expr
	// Projections are the assignments between the joins, which are deferred until after them.
	Projections []expr.Assignment
	// relationCount includes the relations that add has not visited yet.
	relationCount int
}

// Flatten returns the cluster whose topmost join is root.
func Flatten(root logical.Node) Cluster {
	c := Cluster{relationCount: 1}
	c.add(root, nil)
	return c
}

// add adds the subtree n. reads is the set of columns that the joins above n read.
func (c *Cluster) add(n logical.Node, reads expr.Set) {
	switch {
	case c.relationCount < maxRelations && IsReorderable(n):
		join := n.(*logical.Join)
		c.relationCount++
		reads = reads.Union(expr.ReferencedColumns(join.Conditions...))
		c.add(join.Left, reads)
		c.add(join.Right, reads)
		c.Conditions = append(c.Conditions, join.Conditions...)
	case isDeferrableProjection(n, reads):
		compute := n.(*logical.Project)
		c.add(compute.Input, reads)
		c.Projections = append(c.Projections, compute.Assignments...)
	default:
		c.Relations = append(c.Relations, n)
	}
}

// isDeferrableProjection reports whether n is a projection that no join reads and that should be
// deferred, because it separates two joins or may fail for a row that the joins remove.
func isDeferrableProjection(n logical.Node, reads expr.Set) bool {
	compute, ok := n.(*logical.Project)
	isPinned := func(a expr.Assignment) bool { return reads.Has(a.Column) || expr.IsVolatile(a.Value) }
	if !ok || slices.ContainsFunc(compute.Assignments, isPinned) {
		return false
	}
	return IsReorderable(compute.Input) || isDeferrableProjection(compute.Input, reads) ||
		!generic.Is[*logical.Aggregate](compute.Input) && slices.ContainsFunc(logical.Expressions(n), expr.CanFail)
}
