package decorrelate

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// addFilter keeps the rows for which condition is true. A condition that is only a subquery, or its
// negation, becomes a semi join or an anti join.
func (o *outerRelation) addFilter(condition expr.Expr) {
	kind, operand := logical.Semi, condition
	if not, ok := condition.(*expr.Not); ok {
		kind, operand = logical.Anti, not.Arg
	}
	switch s, ok := operand.(*logical.Subquery); {
	case ok && s.Kind == logical.Exists:
		o.addDependentJoin(kind, o.decorrelator.unnestExistsInput(s.Root), nil)
		return
	case ok && s.Kind == logical.Any:
		root, test := o.unnestQuantified(s, nil)
		if kind == logical.Semi || expr.IsNeverNull(test, o.findNotNullColumns(root)) {
			o.addDependentJoin(kind, root, nil, test)
			return
		}
		condition = &expr.Not{Arg: o.addThreeValuedMark(root, test, nil)}
	default:
		condition = o.replaceSubqueries(condition, nil)
	}
	o.node = logical.NewFilter(o.node, condition)
}

// addSubquery joins the relation with s, and returns the expression that replaces s.
func (o *outerRelation) addSubquery(s *logical.Subquery, g guard) expr.Expr {
	if !hasGuardedSubquery(s) {
		g = nil
	}
	switch s.Kind {
	case logical.Exists:
		return o.addMarkJoin(o.decorrelator.unnestExistsInput(s.Root), g)
	case logical.Any:
		root, test := o.unnestQuantified(s, g)
		return o.addThreeValuedMark(root, test, g)
	default:
		return o.addScalarJoin(s, g)
	}
}

// addDependentJoin puts g first among the join's conditions, where findGuard expects it.
func (o *outerRelation) addDependentJoin(kind logical.JoinKind, right logical.Node, g guard, conditions ...expr.Expr) *logical.Join {
	join := &logical.Join{
		Kind: kind, Left: o.node, Right: right, Lateral: true,
		Conditions: slices.Concat(g, expr.Conjuncts(conditions...)),
	}
	o.node = join
	return join
}

func (o *outerRelation) addMarkJoin(right logical.Node, g guard, conditions ...expr.Expr) expr.Expr {
	mark := o.decorrelator.columns.New("found", column.Bool.Type())
	o.addDependentJoin(logical.Mark, right, g, conditions...).Mark = mark
	return mark
}

func (o *outerRelation) addScalarJoin(s *logical.Subquery, g guard) expr.Expr {
	root, value := o.decorrelator.unnestRowsAndValue(s.Root, s.Value)
	kind := logical.Single
	if logical.HasAtMostOneRow(root) {
		kind = logical.Left
	}
	c, isColumn := value.(*expr.Column)
	switch {
	case logical.HasOneRow(root):
		if len(g) == 0 && !logical.IsOrdered(o.node) {
			kind = logical.Inner
		}
	case !isColumn || !logical.OutputSet(root).Has(c):
		found := o.decorrelator.columns.Define("found", expr.Bool(true))
		root, value = logical.NewProject(root, found), expr.When(found.Column, value)
	}
	o.addDependentJoin(kind, root, g)
	return value
}

// unnestExistsInput returns a tree without subqueries that is empty if and only if root is.
func (d *Decorrelator) unnestExistsInput(root logical.Node) logical.Node {
	switch n := root.(type) {
	case *logical.Project, *logical.Sort:
		return d.unnestExistsInput(n.Inputs()[0])
	case *logical.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return d.unnestExistsInput(n.Input)
		}
	}
	return d.UnnestSubqueries(root)
}

// unnestRowsAndValue unnests the subqueries nested in root and value. It inlines the final projections
// of a correlated root into value, so that they do not block predicate pull-up.
func (d *Decorrelator) unnestRowsAndValue(root logical.Node, value expr.Expr) (logical.Node, expr.Expr) {
	if hasSubquery(value) || expr.IsVolatile(value) {
		a := d.columns.Define("value", value)
		root, value = logical.NewProject(root, a), a.Column
	}
	root = d.UnnestSubqueries(root)
	if logical.OuterColumns(root).IsEmpty() {
		return root, value
	}
	for {
		compute, ok := root.(*logical.Project)
		if !ok || generic.Is[*logical.Aggregate](compute.Input) || logical.IsVolatile(compute) {
			return root, value
		}
		inlined, ok := expr.Inline(value, compute.Assignments)
		if !ok {
			return root, value
		}
		root, value = compute.Input, inlined
	}
}
