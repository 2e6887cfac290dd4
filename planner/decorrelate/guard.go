package decorrelate

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// outerRelation is the input over which an operator evaluates its expressions. Unnesting adds a
// dependent join to node for each subquery in those expressions.
type outerRelation struct {
	decorrelator *Decorrelator
	node         logical.Node
}

// guard is a conjunction of movable predicates that selects the rows for which an expression is
// evaluated. It preserves the short-circuit evaluation of AND, OR, CASE and COALESCE.
type guard []expr.Expr

func (g guard) and(condition expr.Expr) guard { return append(slices.Clip(g), condition) }

// replaceSubqueries returns e with a column in place of each subquery. The result is undefined for rows
// that fail g, and must not be evaluated for them.
func (o *outerRelation) replaceSubqueries(e expr.Expr, g guard) expr.Expr {
	if subquery, ok := e.(*logical.Subquery); ok {
		return o.addSubquery(subquery, g)
	}
	if !hasSubquery(e) {
		return e
	}
	operands := slices.Clone(e.Children())
	lastGuarded := 0
	for i, operand := range operands {
		if hasGuardedSubquery(operand) {
			lastGuarded = i
		}
	}
	var branch guard
	for i := range operands {
		if generic.Is[*expr.Case](e) && i%2 == 1 {
			operands[i] = o.replaceSubqueries(operands[i], branch)
			continue
		}
		operands[i], branch = o.replaceSubqueries(operands[i], g), g
		if i < lastGuarded && continuationPredicate(e, operands[i]) != nil {
			operands[i] = o.evaluateOnce(operands[i], g)
			next := continuationPredicate(e, operands[i])
			branch, g = g.and(&expr.Not{Arg: next}), g.and(next)
		}
	}
	return e.WithChildren(operands)
}

// continuationPredicate returns the predicate under which e evaluates the operands after operand, or
// nil if e does not short-circuit.
func continuationPredicate(e, operand expr.Expr) expr.Expr {
	switch e.(type) {
	case *expr.And:
		return &expr.Coalesce{Args: []expr.Expr{operand, expr.Bool(true)}}
	case *expr.Or, *expr.Case:
		return &expr.Not{Arg: &expr.Coalesce{Args: []expr.Expr{operand, expr.Bool(false)}}}
	case *expr.Coalesce:
		return &expr.IsNull{Arg: operand}
	default:
		return nil
	}
}

// evaluateOnce returns a column that holds value for the rows that pass g.
func (o *outerRelation) evaluateOnce(value expr.Expr, g guard) expr.Expr {
	if len(g) > 0 {
		value = expr.When(expr.NewAnd(g...), value)
	}
	a := o.decorrelator.columns.Define("operand", value)
	o.node = logical.NewProject(o.node, a)
	return a.Column
}

// hasGuardedSubquery reports whether a subquery in e needs a guard, because it may fail or have side
// effects.
func hasGuardedSubquery(e expr.Expr) bool {
	return expr.Any(e, func(e expr.Expr) bool {
		s, ok := e.(*logical.Subquery)
		return ok && (s.Kind == logical.Scalar && !logical.HasAtMostOneRow(s.Root) ||
			s.Value != nil && exprMayFailOrHaveSideEffects(s.Value) || mayFailOrHaveSideEffects(s.Root))
	})
}

func exprMayFailOrHaveSideEffects(e expr.Expr) bool {
	return !expr.IsMovable(e) || hasGuardedSubquery(e)
}

// mayFailOrHaveSideEffects reports whether evaluating root may raise an error or call a volatile
// function.
func mayFailOrHaveSideEffects(root logical.Node) bool {
	return logical.AnyNode(root, func(n logical.Node) bool {
		if aggregate, ok := n.(*logical.Aggregate); ok && valuerange.CanOverflow(aggregate.Aggregates, nil) {
			return true
		}
		join, ok := n.(*logical.Join)
		return ok && join.Kind == logical.Single || slices.ContainsFunc(logical.Expressions(n), exprMayFailOrHaveSideEffects)
	})
}
