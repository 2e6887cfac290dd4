package bind

import (
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

func (b queryBinder) bindSetOperation(op *sql.SetOperation) build.Relation {
	left, right := b.bindQuery(elideInnerDistinct(op, op.Left)), b.bindQuery(elideInnerDistinct(op, op.Right))
	if len(left.Outputs) != len(right.Outputs) {
		pos := 0
		if len(right.Outputs) > 0 {
			pos = binderr.StartOf(right.Outputs[0].Syntax)
		}
		panic(binderr.At(pos, sqlerr.SyntaxError, "each %s query must have the same number of columns", op.Operator))
	}
	for i := range left.Outputs {
		l, r := &left.Outputs[i], &right.Outputs[i]
		unified := b.stmt.types.Unify(string(op.Operator), []expr.Expr{l.Value, r.Value}, []sql.Expr{l.Syntax, r.Syntax})
		l.Value, r.Value = unified[0], unified[1]
	}
	switch {
	case op.Operator != sql.Union:
		return left.WithColumns(b.stmt.plan.IntersectOrExcept(op, left, right))
	case op.All:
		return left.WithColumns(b.stmt.plan.UnionAll(b.stmt.plan.ProjectOutputs(left), b.stmt.plan.ProjectOutputs(right)))
	default:
		return left.WithColumns(b.stmt.plan.Distinct(b.stmt.plan.UnionAll(b.stmt.plan.ProjectOutputs(left), b.stmt.plan.ProjectOutputs(right))))
	}
}

// elideInnerDistinct returns side, an operand of op. If op removes duplicates, a UNION in side becomes UNION ALL.
func elideInnerDistinct(op *sql.SetOperation, side *sql.Query) *sql.Query {
	inner, ok := side.Body.(*sql.SetOperation)
	if !ok || op.All || inner.Operator != sql.Union || side.Limit != nil || side.Offset != nil {
		return side
	}
	all, query := *inner, *side
	all.All, query.Body = true, &all
	return &query
}
