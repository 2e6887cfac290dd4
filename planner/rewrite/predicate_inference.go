package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
)

// maxInferredPredicates limits the predicates that inference considers, because it takes quadratic time.
const maxInferredPredicates = 100

// inferTransitivePredicates returns the new transitive predicates: b < 5 from a = b and a < 5.
func inferTransitivePredicates(conditions []expr.Expr) []expr.Expr {
	var equalities []expr.Equality
	var tests []expr.Expr
	for _, condition := range conditions {
		eq, isEquality := expr.AsEquality(condition)
		switch {
		case !expr.IsMovable(condition):
		case findComparedOperand(condition) != nil:
			tests = append(tests, condition)
		case isEquality && !generic.Is[*expr.Const](eq.Left) && !generic.Is[*expr.Const](eq.Right):
			equalities = append(equalities, eq, expr.Equality{Left: eq.Right, Right: eq.Left})
		}
	}
	originalCount := len(tests)
	for i := 0; i < len(tests) && len(tests) < maxInferredPredicates; i++ {
		for _, eq := range equalities {
			if !expr.Equal(eq.Left, findComparedOperand(tests[i])) {
				continue
			}
			if test := replaceComparedOperand(tests[i], eq.Right); test != nil && !containsExpr(tests, test) {
				tests = append(tests, test)
			}
		}
	}
	return tests[originalCount:]
}

// findComparedOperand returns the expression that condition compares with constants, or nil.
func findComparedOperand(condition expr.Expr) expr.Expr {
	if in, ok := condition.(*expr.In); ok {
		return in.Arg
	}
	if comparison, ok := expr.AsComparison(condition); ok {
		return comparison.Operand
	}
	return nil
}

// replaceComparedOperand returns test applied to operand, or nil if operand has an incompatible type.
func replaceComparedOperand(test, operand expr.Expr) expr.Expr {
	switch args := test.Children(); {
	case len(args) == 2 && generic.Is[*expr.Const](args[1]):
		return expr.WithOperands(test, operand, args[1])
	case len(args) == 2:
		return expr.WithOperands(test, args[0], operand)
	case args[0].Type() == operand.Type():
		return test.WithChildren([]expr.Expr{operand})
	default:
		return nil
	}
}

// inferFromDisjunctions returns the single-input predicates that disjunctions imply: a1 OR a2 from (a1
// AND b1) OR (a2 AND b2), where onSide accepts a1 and a2.
func inferFromDisjunctions(conditions []expr.Expr, onSide func(expr.Expr) bool) []expr.Expr {
	var implied []expr.Expr
	for _, condition := range conditions {
		or, ok := condition.(*expr.Or)
		if !ok {
			continue
		}
		parts := expr.Map(or.Args, func(disjunct expr.Expr) expr.Expr {
			part, _ := generic.Partition(expr.Conjuncts(disjunct), onSide)
			return expr.NewAnd(part...)
		})
		if !slices.ContainsFunc(parts, func(part expr.Expr) bool { return expr.IsBool(part, true) }) {
			implied = append(implied, expr.Conjuncts(factorDisjunction(parts))...)
		}
	}
	return implied
}
