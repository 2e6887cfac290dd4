package decorrelate

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// unnestQuantified returns the relation and the predicate of an IN, ANY or ALL subquery, both without
// subqueries. An outer operand that is not movable is evaluated once for each outer row.
func (o *outerRelation) unnestQuantified(s *logical.Subquery, g guard) (logical.Node, expr.Expr) {
	inner, tests := logical.OutputSet(s.Root), expr.Conjuncts(s.Value)
	for i, test := range tests {
		if call, ok := asStrictComparison(test, inner); ok {
			outer := o.replaceSubqueries(call.Args[0], g)
			if !expr.IsMovable(outer) {
				outer = o.evaluateOnce(outer, g)
			}
			tests[i] = call.WithChildren([]expr.Expr{outer, call.Args[1]})
			if test != expr.Expr(call) {
				tests[i] = &expr.Not{Arg: tests[i]}
			}
		}
	}
	return o.decorrelator.unnestRowsAndValue(s.Root, expr.NewAnd(tests...))
}

// asStrictComparison matches a possibly negated binary call that is NULL if and only if an operand is,
// and whose first operand reads none of the inner columns.
func asStrictComparison(test expr.Expr, inner expr.Set) (*expr.Call, bool) {
	if not, ok := test.(*expr.Not); ok {
		test = not.Arg
	}
	call, ok := test.(*expr.Call)
	return call, ok && len(call.Args) == 2 && !call.Func.SkipsNull && !call.Func.NonStrict && !call.Func.CanReturnNull &&
		!expr.ReferencedColumns(call.Args[0]).Overlaps(inner)
}

func (o *outerRelation) findNotNullColumns(inner logical.Node) expr.Set {
	return logical.NotNullColumns(o.node).Union(logical.NotNullColumns(inner))
}

// addThreeValuedMark returns the three-valued OR of test over root's rows: true if test is true for a
// row, otherwise NULL if it is NULL for a row. A mark column is never NULL, so additional mark joins
// detect the second case.
func (o *outerRelation) addThreeValuedMark(root logical.Node, test expr.Expr, g guard) expr.Expr {
	notNull := o.findNotNullColumns(root)
	if expr.IsNeverNull(test, notNull) {
		return o.addMarkJoin(root, g, test)
	}
	if len(g) == 0 && logical.OuterColumns(root).IsEmpty() {
		root = logical.NewCTE("subquery", root).Scan(root.Output())
	}
	found := o.addMarkJoin(root, g, test)
	unknown := expr.NewOr(o.buildNullTests(root, test, notNull, g)...)
	return expr.NewOr(found, expr.NewAnd(unknown, expr.Null(found.Type())))
}

// buildNullTests returns predicates whose disjunction is true if test is NULL for a row of root. A
// strict comparison is NULL only if an operand is, which avoids a nested-loop join over the rows
// without NULLs.
func (o *outerRelation) buildNullTests(root logical.Node, test expr.Expr, notNull expr.Set, g guard) []expr.Expr {
	var isNull [2][]expr.Expr // index 0 tests the outer operands, index 1 the inner ones
	comparisons := expr.Conjuncts(test)
	for _, comparison := range comparisons {
		call, ok := asStrictComparison(comparison, logical.OutputSet(root))
		if !ok {
			return []expr.Expr{o.addMarkJoinWithClone(root, g, &expr.IsNull{Arg: test})}
		}
		for side, operand := range call.Args {
			if !expr.IsNeverNull(operand, notNull) {
				isNull[side] = append(isNull[side], &expr.IsNull{Arg: operand})
			}
		}
	}
	// A row comparison with a NULL field is still false if another field differs.
	var residual []expr.Expr
	if len(comparisons) > 1 {
		residual = []expr.Expr{&expr.IsNull{Arg: test}}
	}

	var tests []expr.Expr
	if len(isNull[1]) > 0 {
		tests = append(tests, o.addMarkJoinWithClone(logical.NewFilter(root, expr.NewOr(isNull[1]...)), g, residual...))
	}
	switch outerNull := expr.NewOr(isNull[0]...); {
	case len(isNull[0]) == 0:
	case residual == nil:
		tests = append(tests, expr.NewAnd(outerNull, o.addMarkJoinWithClone(root, g)))
	default:
		// As a join key, the test rejects an outer row without NULLs with one hash lookup.
		always := o.decorrelator.columns.Define("always", expr.Bool(true))
		key := &expr.NotDistinct{Left: outerNull, Right: always.Column}
		tests = append(tests, o.addMarkJoinWithClone(logical.NewProject(root, always), g, slices.Insert(residual, 0, expr.Expr(key))...))
	}
	return tests
}

// maxClonedNodes limits the cloned operators of a statement, which grow exponentially with nesting
// depth.
const maxClonedNodes = 3000

// addMarkJoinWithClone is addMarkJoin for a root that already occurs in the plan.
func (o *outerRelation) addMarkJoinWithClone(root logical.Node, g guard, conditions ...expr.Expr) expr.Expr {
	logical.Walk(root, func(logical.Node) { o.decorrelator.clonedNodeCount++ })
	if o.decorrelator.clonedNodeCount > maxClonedNodes {
		panic(sqlerr.New(sqlerr.StatementTooComplex, "correlated subqueries are nested too deeply"))
	}
	clone, renamed := logical.Clone(root, o.decorrelator.columns)
	return o.addMarkJoin(clone, g, expr.Map(conditions, renamed.Apply)...)
}
