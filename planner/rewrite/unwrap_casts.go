package rewrite

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/builtincall"
	"github.com/gsqld/gsqld/planner/logical"
)

// unwrapCasts turns cast(x) < constant into the equivalent x < constant'. A date is then compared with
// date '1995-01-01' + interval '1' year as a date, and not as a timestamp.
func unwrapCasts(root logical.Node, env *function.Env) logical.Node {
	unwrap := func(e expr.Expr) expr.Expr { return unwrapCast(e, env) }
	return logical.Transform(root, func(n logical.Node) logical.Node {
		return logical.MapExpressions(n, func(e expr.Expr) expr.Expr { return expr.Transform(e, unwrap) })
	})
}

func unwrapCast(e expr.Expr, env *function.Env) expr.Expr {
	comparison, ok := expr.AsComparison(e)
	if !ok {
		return e
	}
	cast, ok := comparison.Operand.(*expr.Call)
	if !ok || cast.Func.Name != function.CastName || !cast.Func.Monotone || cast.Func.CanFail {
		return e
	}
	value, ok := findUniquePreimage(cast.Func, comparison.Value, env)
	if !ok {
		return e
	}
	return unwrapCast(builtincall.Resolve(env, comparison.Operator, cast.Args[0], &expr.Const{Value: value}), env)
}

// findUniquePreimage returns the value that the monotone cast maps to target, if there is exactly one.
func findUniquePreimage(cast *function.Function, target column.Value, env *function.Env) (column.Value, bool) {
	from := cast.Args[0]
	inverse, err := builtin.Cast(env, target.Type, from, function.Explicit)
	if err != nil || inverse == nil || !from.ID.IsExact() {
		return target, false
	}
	value, err := inverse.Call(target)
	if err != nil {
		return target, false
	}
	for step := int64(-1); step <= 1; step++ {
		neighbor := value
		if from.Physical() == column.PhysicalInt64 {
			neighbor.Int += step
		} else {
			neighbor.Int128 = value.Int128.Add(wide.From64(step))
		}
		if image, err := cast.Call(neighbor); err != nil || column.Compare(image, target) != int(step) {
			return target, false
		}
	}
	return value, true
}
