// Package builtincall builds the calls of built-in functions that rewrite rules introduce.
package builtincall

import (
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
)

// Resolve returns the call of the built-in function or operator name on left and right, with any
// implicit casts. It panics with a *sqlerr.Error, for sqlerr.Catch, if no overload matches.
func Resolve(env *function.Env, name string, left, right expr.Expr) expr.Expr {
	f, casts, err := builtin.Resolve(env, name, []function.Arg{{Type: left.Type()}, {Type: right.Type()}})
	if err != nil {
		panic(sqlerr.From(err))
	}
	args := []expr.Expr{left, right}
	for i, cast := range casts {
		if cast != nil {
			args[i] = &expr.Call{Func: cast, Args: []expr.Expr{args[i]}}
		}
	}
	return &expr.Call{Func: f, Args: args}
}
