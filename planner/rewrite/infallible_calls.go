package rewrite

import (
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// markInfallibleCalls clears CanFail on the calls for which range analysis rules out an error. A
// predicate such as a.x + 1 = b.y is then movable, and can be a join key.
func markInfallibleCalls(root logical.Node, analysis *valuerange.Analysis) logical.Node {
	ranges := valuerange.ColumnRanges{}
	return logical.Transform(root, func(n logical.Node) logical.Node {
		analysis.AnalyzeNode(n, ranges)
		switch n.(type) {
		case *logical.Project, *logical.Filter, *logical.Join, *logical.Aggregate:
			return logical.MapExpressions(n, func(e expr.Expr) expr.Expr { return clearCanFail(e, ranges) })
		default:
			return n
		}
	})
}

func clearCanFail(e expr.Expr, ranges valuerange.ColumnRanges) expr.Expr {
	if !expr.CanFail(e) || expr.Size(e) > expr.MaxInlinedNodes {
		return e
	}
	return expr.Transform(e, func(e expr.Expr) expr.Expr {
		call, ok := e.(*expr.Call)
		if !ok || !call.Func.CanFail {
			return e
		}
		if _, safe := ranges.Derive(call); !safe {
			return e
		}
		f := *call.Func
		f.CanFail = false
		return &expr.Call{Func: &f, Args: call.Args}
	})
}
