package decorrelate

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// PullUpPredicates turns a dependent join into an ordinary join if its right input references the left
// only in predicates, by moving those predicates into the join's conditions.
func PullUpPredicates(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		if join, ok := n.(*logical.Join); ok && join.Lateral {
			if pulled, ok := pullUpIntoJoin(join); ok {
				return pulled
			}
		}
		return n
	})
}

func pullUpIntoJoin(n *logical.Join) (logical.Node, bool) {
	if n.Kind == logical.Inner && len(findGuard(n)) == 0 && logical.ReadsAny(n.Right, logical.OutputSet(n.Left)) {
		if replaced, ok := replaceSingleRowSource(n.Right, n.Left); ok {
			return logical.NewFilter(replaced, n.Conditions...), true
		}
	}
	p := predicatePuller{outer: logical.OutputSet(n.Left)}
	right, g := p.pullUp(n.Right), findGuard(n)
	if p.blocked || len(g) > 0 && mayFailOrHaveSideEffects(right) {
		return nil, false
	}
	join := *n
	join.Right, join.Lateral = right, false
	join.Conditions = slices.Concat(g, p.pulled, n.Conditions[len(g):])
	return &join, true
}

// findGuard returns the leading conditions of a dependent join that read only its left input. The right
// input must not be evaluated for a row that fails them.
func findGuard(n *logical.Join) guard {
	left := logical.OutputSet(n.Left)
	for i, condition := range n.Conditions {
		if reads := expr.ReferencedColumns(condition); reads.IsEmpty() || !reads.IsSubsetOf(left) || !expr.IsMovable(condition) {
			return n.Conditions[:i]
		}
	}
	return n.Conditions
}

// replaceSingleRowSource puts rows in place of the one-row Series at the bottom of n, as in a call of
// generate_series. It returns false if n is not a chain of row-wise operators over such a Series.
func replaceSingleRowSource(n, rows logical.Node) (logical.Node, bool) {
	switch n := n.(type) {
	case *logical.Series:
		return logical.NewProject(rows, expr.Assignment{Column: n.Index, Value: expr.Bigint(0)}), n.Count == 1
	case *logical.Filter, *logical.Project, *logical.Expand:
		if input, ok := replaceSingleRowSource(n.Inputs()[0], rows); ok {
			return logical.WithInputs(n, input), true
		}
	}
	return nil, false
}

// predicatePuller removes the correlated predicates from a tree. The operators above them then receive
// more rows, so each later predicate that can fail is pulled up too.
type predicatePuller struct {
	outer  expr.Set
	pulled []expr.Expr
	// blocked is set if the tree has a correlation that cannot be pulled up.
	blocked bool
}

func (p *predicatePuller) pullUp(n logical.Node) logical.Node {
	if p.blocked || !logical.ReadsAny(n, p.outer) {
		return n
	}
	switch n := n.(type) {
	case *logical.Filter:
		input := p.pullUp(n.Input)
		return logical.NewFilter(input, p.extract(n.Conditions)...)
	case *logical.Join:
		if n.Kind == logical.Inner && !n.Lateral {
			left, right := p.pullUp(n.Left), p.pullUp(n.Right)
			return &logical.Join{Left: left, Right: right, Conditions: p.extract(n.Conditions)}
		}
		p.blocked = n.Kind == logical.Full || n.Kind == logical.Single ||
			logical.ReadsAny(n.Right, p.outer) || n.Lateral && mayFailOrHaveSideEffects(n.Right)
	case *logical.Project, *logical.Sort:
	default:
		p.blocked = true
	}
	p.blocked = p.blocked || slices.ContainsFunc(logical.Expressions(n), func(e expr.Expr) bool {
		return !expr.IsMovable(e) || expr.ReferencedColumns(e).Overlaps(p.outer)
	})
	inputs := n.Inputs()
	inputs[0] = p.pullUp(inputs[0])
	return logical.WithInputs(n, inputs...)
}

// extract moves the conditions that must be pulled up to p.pulled, and returns the others.
func (p *predicatePuller) extract(conditions []expr.Expr) (remaining []expr.Expr) {
	for _, condition := range expr.Conjuncts(conditions...) {
		if expr.ReferencedColumns(condition).Overlaps(p.outer) || len(p.pulled) > 0 && !expr.IsMovable(condition) {
			p.pulled = append(p.pulled, condition)
		} else {
			remaining = append(remaining, condition)
		}
	}
	return remaining
}
