// Package fold constructs expressions with constant folding: an operator whose operands are all
// constants is evaluated at once. It has no state.
package fold

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/expr"
)

func isTrue(v column.Value) bool { return !v.Null && v.Int != 0 }

// Expr evaluates e if its operands are constants. A call that fails is returned unchanged, because
// a CASE may guard it.
func Expr(e expr.Expr) expr.Expr {
	if slices.ContainsFunc(e.Children(), IsVariable) {
		return e
	}
	args := sliceutil.Map(e.Children(), func(child expr.Expr) column.Value { return child.(*expr.Const).Value })
	switch e := e.(type) {
	case *expr.Call:
		if !e.Func.Volatile {
			if value, err := e.Func.Call(args...); err == nil {
				value.Type = e.Type()
				return Const(value)
			}
		}
	case *expr.And:
		return foldLogic(args, false)
	case *expr.Or:
		return foldLogic(args, true)
	case *expr.Not:
		if args[0].Null {
			return e.Arg
		}
		return expr.Bool(!isTrue(args[0]))
	case *expr.IsNull:
		return expr.Bool(args[0].Null)
	case *expr.Coalesce:
		return e.Args[max(0, slices.IndexFunc(args, func(v column.Value) bool { return !v.Null }))]
	case *expr.Case:
		for i, branch := range e.Branches {
			if isTrue(args[2*i]) {
				return branch.Then
			}
		}
		return e.Else
	}
	return e
}

// foldLogic evaluates AND, whose absorbing value is false, or OR, whose absorbing value is true.
func foldLogic(args []column.Value, absorbing bool) expr.Expr {
	result := expr.Bool(!absorbing)
	for _, arg := range args {
		if arg.Null {
			result = Const(arg)
		} else if isTrue(arg) == absorbing {
			return Const(arg)
		}
	}
	return result
}

// RequireConstant returns the value of e. If e is not a constant, it raises the error that prevented
// folding, or else one that names clause.
func RequireConstant(e expr.Expr, clause string, pos int) column.Value {
	if c, ok := e.(*expr.Const); ok {
		return c.Value
	}
	if call, ok := e.(*expr.Call); ok && !call.Func.Volatile {
		_, err := call.Func.Call(sliceutil.Map(call.Args, func(arg expr.Expr) column.Value { return RequireConstant(arg, clause, pos) })...)
		binderr.Check(err, 0)
	}
	panic(sqlerr.Unsupported("anything but constants and parameters in %s", clause).At(pos))
}

// Call returns f applied to args, which must have the types of f's parameters.
func Call(f *function.Function, args ...expr.Expr) expr.Expr {
	return Expr(&expr.Call{Func: f, Args: args})
}

// And returns the conjunction of args.
func And(args ...expr.Expr) expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return Expr(&expr.And{Args: args})
}

// Or returns the disjunction of args.
func Or(args ...expr.Expr) expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return Expr(&expr.Or{Args: args})
}

// Not returns NOT e, without a double negation.
func Not(e expr.Expr) expr.Expr {
	if inner, ok := e.(*expr.Not); ok {
		return inner.Arg
	}
	return Expr(&expr.Not{Arg: e})
}

// NotIf returns NOT e if negated is set, and otherwise e.
func NotIf(negated bool, e expr.Expr) expr.Expr {
	if negated {
		return Not(e)
	}
	return e
}

// IsNull returns e IS NULL.
func IsNull(e expr.Expr) expr.Expr {
	if u, ok := e.(*Untyped); ok {
		return expr.Bool(u.Value.Null)
	}
	return Expr(&expr.IsNull{Arg: e})
}

// Coalesce returns COALESCE(args).
func Coalesce(args ...expr.Expr) expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return Expr(&expr.Coalesce{Args: args})
}

// If returns CASE WHEN condition THEN then ELSE otherwise END.
func If(condition, then, otherwise expr.Expr) expr.Expr {
	return Expr(&expr.Case{Branches: []expr.Branch{{When: condition, Then: then}}, Else: otherwise})
}

// When returns CASE WHEN condition THEN value END.
func When(condition, value expr.Expr) expr.Expr { return If(condition, value, expr.Null(value.Type())) }

// RaiseIf returns an expression that raises err where condition is true, and is value elsewhere.
// Unless condition is a constant, it runs only on the CPU.
func RaiseIf(condition expr.Expr, err error, value expr.Expr) expr.Expr {
	t := column.Bool.Type()
	raise := &function.Function{
		Name: "check", Args: []column.Type{t}, Result: t, CanFail: true,
		Eval: function.Map1(func(failed int64) (int64, error) {
			if failed != 0 {
				return 0, err
			}
			return 0, nil
		}),
	}
	return If(Call(raise, condition), expr.Null(value.Type()), value)
}
