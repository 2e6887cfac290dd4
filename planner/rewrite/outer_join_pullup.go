package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/joinorder"
	"github.com/gsqld/gsqld/planner/logical"
)

// maxPullUpSelectivity is the fraction of an outer join's rows below which the inner joins run first.
const maxPullUpSelectivity = 0.5

// outerJoinPullUp moves a left or anti join above the inner joins that do not depend on it, if they are
// selective.
type outerJoinPullUp struct{ estimator *estimate.Estimator }

func (p outerJoinPullUp) apply(n logical.Node) logical.Node {
	if !joinorder.IsReorderable(n) {
		return logical.MapInputs(n, p.apply)
	}
	c := joinorder.Flatten(n)
	if expr.IsMovable(expr.NewAnd(c.Conditions...)) && len(c.Projections) == 0 {
		reads := expr.ReferencedColumns(c.Conditions...)
		for _, relation := range c.Relations {
			if rows := p.findPreservedInput(relation, reads); rows != nil && p.estimator.Rows(n) < maxPullUpSelectivity*p.estimator.Rows(relation) {
				return p.apply(replaceNode(relation, rows, replaceNode(n, relation, rows)))
			}
		}
	}
	return p.applyBelowCluster(n)
}

func (p outerJoinPullUp) applyBelowCluster(n logical.Node) logical.Node {
	if joinorder.IsReorderable(n) {
		return logical.MapInputs(n, p.applyBelowCluster)
	}
	return p.apply(n)
}

// findPreservedInput returns the left input of the left or anti join below n's filters and projections,
// if it has all of n's columns that are in reads. Otherwise it returns nil.
func (p outerJoinPullUp) findPreservedInput(n logical.Node, reads expr.Set) logical.Node {
	reads = reads.Intersect(p.estimator.Output(n))
	for !logical.IsVolatile(n) {
		switch join, ok := n.(*logical.Join); {
		case generic.Is[*logical.Filter](n), generic.Is[*logical.Project](n):
			n = n.Inputs()[0]
		case ok && slices.Contains([]logical.JoinKind{logical.Left, logical.Anti}, join.Kind) && reads.IsSubsetOf(p.estimator.Output(join.Left)):
			return join.Left
		default:
			return nil
		}
	}
	return nil
}

// replaceNode returns root with replacement in place of old.
func replaceNode(root, old, replacement logical.Node) logical.Node {
	if root == old {
		return replacement
	}
	return logical.MapInputs(root, func(input logical.Node) logical.Node { return replaceNode(input, old, replacement) })
}
