package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// simplifyExpressions folds constants and factors common conjuncts out of disjunctions.
func simplifyExpressions(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		n = logical.MapExpressions(n, func(e expr.Expr) expr.Expr { return expr.Transform(e, simplify) })
		switch n := n.(type) {
		case *logical.Filter:
			return logical.NewFilter(n.Input, dropTrueConjuncts(n.Conditions)...)
		case *logical.Join:
			join := *n
			join.Conditions = dropTrueConjuncts(n.Conditions)
			return &join
		default:
			return n
		}
	})
}

func containsExpr(exprs []expr.Expr, e expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(other expr.Expr) bool { return expr.Equal(e, other) })
}

func dropTrueConjuncts(conditions []expr.Expr) []expr.Expr {
	return slices.DeleteFunc(expr.Conjuncts(conditions...), func(e expr.Expr) bool { return expr.IsBool(e, true) })
}

// simplify simplifies the root of e, whose operands must already be simplified.
func simplify(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Call:
		return foldCall(e)
	case *expr.And:
		return expr.NewAnd(flattenOperands[*expr.And](e.Args, false)...)
	case *expr.Or:
		return factorDisjunction(flattenOperands[*expr.Or](e.Args, true))
	case *expr.Not:
		return simplifyNot(e)
	case *expr.IsNull:
		if c, ok := e.Arg.(*expr.Const); ok {
			return expr.Bool(c.Value.Null)
		}
	case *expr.Case:
		return simplifyCase(e)
	}
	return e
}

// foldCall leaves a failing call unfolded, so that its error is raised only if a row reaches it.
func foldCall(call *expr.Call) expr.Expr {
	if call.Func.Volatile || slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return !generic.Is[*expr.Const](arg) }) {
		return call
	}
	args := make([]column.Value, len(call.Args))
	for i, arg := range call.Args {
		args[i] = arg.(*expr.Const).Value
	}
	value, err := call.Func.Call(args...)
	if err != nil {
		return call
	}
	return &expr.Const{Value: value}
}

// flattenOperands returns the operands of an AND or OR, with nested ones of the same Connective inlined
// and identity elements removed. absorbing is the constant that decides the result: false for AND, true
// for OR.
func flattenOperands[Connective expr.Expr](args []expr.Expr, absorbing bool) []expr.Expr {
	var kept []expr.Expr
	for _, arg := range args {
		switch {
		case expr.IsBool(arg, absorbing) && !slices.ContainsFunc(kept, expr.IsVolatile):
			return []expr.Expr{arg}
		case generic.Is[Connective](arg):
			kept = append(kept, arg.Children()...)
		case !expr.IsBool(arg, !absorbing):
			kept = append(kept, arg)
		}
	}
	return kept
}

// factorDisjunction turns (a AND b) OR (a AND c) into a AND (b OR c), so that a can be a join key or be
// pushed down.
func factorDisjunction(disjuncts []expr.Expr) expr.Expr {
	if len(disjuncts) < 2 {
		return expr.NewOr(disjuncts...)
	}
	common, _ := generic.Partition(expr.Conjuncts(disjuncts[0]), func(candidate expr.Expr) bool {
		lacks := func(other expr.Expr) bool { return !containsExpr(expr.Conjuncts(other), candidate) }
		return expr.IsMovable(candidate) && !slices.ContainsFunc(disjuncts[1:], lacks)
	})
	if len(common) == 0 {
		return expr.NewOr(disjuncts...)
	}
	remainders := expr.Map(disjuncts, func(disjunct expr.Expr) expr.Expr {
		_, rest := generic.Partition(expr.Conjuncts(disjunct), func(e expr.Expr) bool { return containsExpr(common, e) })
		return expr.NewAnd(rest...)
	})
	return expr.NewAnd(dropTrueConjuncts(append(common, expr.NewOr(flattenOperands[*expr.Or](remainders, true)...)))...)
}

func simplifyNot(not *expr.Not) expr.Expr {
	switch arg := not.Arg.(type) {
	case *expr.Not:
		return arg.Arg
	case *expr.Const:
		if arg.Value.Null {
			return arg
		}
		return expr.Bool(arg.Value.Int == 0)
	default:
		return not
	}
}

func simplifyCase(e *expr.Case) expr.Expr {
	simplified := &expr.Case{Else: e.Else}
	for _, branch := range e.Branches {
		if expr.IsBool(branch.When, true) {
			simplified.Else = branch.Then
			break
		}
		if !generic.Is[*expr.Const](branch.When) {
			simplified.Branches = append(simplified.Branches, branch)
		}
	}
	if len(simplified.Branches) == 0 {
		return simplified.Else
	}
	return simplified
}
