package logical

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// Validate checks that each column is defined once in its tree and read only where it is in scope,
// and that the types of operands and columns agree.
func Validate(q Query) error {
	v := validator{shared: map[*CTE]bool{}}
	v.validateBranch(Branch{Root: q.Root, Columns: q.Output}, nil)
	return errors.Join(v.errs...)
}

type validator struct {
	defined expr.Set
	shared  map[*CTE]bool
	errs    []error
}

func (v *validator) require(ok bool, format string, args ...any) {
	if !ok {
		v.errs = append(v.errs, fmt.Errorf(format, args...))
	}
}

func (v *validator) validateBranch(b Branch, outer expr.Set) {
	v.validateNode(b.Root, outer)
	scope := OutputSet(b.Root)
	for _, c := range b.Columns {
		v.validateExpression(c, scope)
	}
}

func (v *validator) validateNode(n Node, outer expr.Set) {
	var inputs expr.Set
	join, isJoin := n.(*Join)
	for _, input := range n.Inputs() {
		if isJoin && join.Lateral {
			v.validateNode(input, outer.Union(inputs))
		} else {
			v.validateNode(input, outer)
		}
		inputs = inputs.Union(OutputSet(input))
	}
	for _, c := range n.Output() {
		if !inputs.Has(c) {
			v.require(!v.defined.Has(c), "column %s #%d is defined twice", c.Name, c.ID)
			v.defined.Add(c)
		}
	}
	v.validateOperator(n, outer.Union(inputs))
}

func (v *validator) validateOperator(n Node, scope expr.Set) {
	switch n := n.(type) {
	case *CTEScan:
		if !v.shared[n.Source] {
			v.shared[n.Source] = true
			defined := v.defined
			v.defined = nil
			v.validateBranch(n.Source.Branch, nil)
			v.defined = defined
		}
	case *Project:
		for _, a := range n.Assignments {
			v.validateExpression(a.Value, scope)
			v.requireSameRepresentation(a.Column, a.Value)
			scope.Add(a.Column)
		}
		return
	case *Window:
		scope = scope.Union(OutputSet(n))
	case *RecursiveCTE:
		v.validateOperator(&n.UnionAll, scope)
	case *Filter, *Join:
		for _, condition := range Expressions(n) {
			v.require(condition.Type().ID == column.Bool, "a condition has type %s", condition.Type())
		}
	case *UnionAll:
		for _, b := range n.Branches {
			for i, c := range b.Columns {
				v.requireSameRepresentation(n.Columns[i], c)
			}
		}
	}
	for _, e := range Expressions(n) {
		v.validateExpression(e, scope)
	}
}

func (v *validator) validateExpression(e expr.Expr, scope expr.Set) {
	expr.Walk(e, func(e expr.Expr) {
		switch e := e.(type) {
		case *expr.Column:
			v.require(scope.Has(e), "column %s #%d is not in scope", e.Name, e.ID)
		case *expr.Call:
			typesMatch := slices.EqualFunc(e.Args, e.Func.Args, func(arg expr.Expr, t column.Type) bool {
				return haveSameRepresentation(arg.Type(), t)
			})
			v.require(typesMatch, "%s has arguments other than %v", e.Func.Name, e.Func.Args)
		case *expr.NotDistinct:
			v.requireSameRepresentation(e.Left, e.Right)
		case *Subquery:
			v.validateNode(e.Root, scope)
			if e.Value != nil {
				v.validateExpression(e.Value, scope.Union(OutputSet(e.Root)))
			}
		}
	})
}

func (v *validator) requireSameRepresentation(a, b expr.Expr) {
	v.require(haveSameRepresentation(a.Type(), b.Type()), "found type %s where %s is expected", b.Type(), a.Type())
}

func haveSameRepresentation(a, b column.Type) bool {
	return a.Physical() == b.Physical() && a.Scale == b.Scale
}
