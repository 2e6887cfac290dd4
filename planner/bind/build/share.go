package build

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// maxRepeatedSize is the largest number of operators in an expression that may be duplicated. Without a
// limit, nested NULLIF or BETWEEN would double the tree at each level.
const maxRepeatedSize = 500

// Share returns build(operands), where build may use each operand several times, as BETWEEN and NULLIF do.
// A repeatable operand is duplicated. A volatile one is hoisted, so that it has one value per row. One that is
// large or contains a subquery is computed in a one-row subquery around the result, so that the conditions
// that guard the result guard it too.
func (b *ExprBuilder) Share(operands []expr.Expr, build func([]expr.Expr) expr.Expr) expr.Expr {
	var assignments []expr.Assignment
	placeholders := slices.Clone(operands)
	for i, operand := range operands {
		if !IsRepeatable(operand) {
			assignments = append(assignments, b.Plan.Assign("operand", operand))
			placeholders[i] = assignments[len(assignments)-1].Column
		}
	}
	result := build(placeholders)
	var local []expr.Assignment
	for _, a := range assignments {
		switch {
		case countMatches(result, func(e expr.Expr) bool { return e == expr.Expr(a.Column) }) <= 1:
			result = substitute(result, a)
		case expr.IsVolatile(a.Value):
			b.Hoisted = append(b.Hoisted, a)
		default:
			local = append(local, a)
		}
	}
	if len(local) == 0 {
		return result
	}
	return &logical.Subquery{Kind: logical.Scalar, Root: Project(b.Plan.NewSingleRow(), local), Value: result}
}

// ShareOne is Share for one operand.
func (b *ExprBuilder) ShareOne(operand expr.Expr, build func(expr.Expr) expr.Expr) expr.Expr {
	return b.Share([]expr.Expr{operand}, func(shared []expr.Expr) expr.Expr { return build(shared[0]) })
}

// IsRepeatable reports whether e is small, not volatile and free of subqueries.
func IsRepeatable(e expr.Expr) bool {
	size := 0
	return !expr.Any(e, func(part expr.Expr) bool {
		_, subquery := part.(*logical.Subquery)
		size++
		return subquery || size > maxRepeatedSize
	}) && !expr.IsVolatile(e)
}

func countMatches(e expr.Expr, predicate func(expr.Expr) bool) (n int) {
	expr.Walk(e, func(part expr.Expr) {
		if predicate(part) {
			n++
		}
	})
	return n
}

// substitute replaces the column of a in e by its value.
func substitute(e expr.Expr, a expr.Assignment) expr.Expr {
	return expr.Transform(e, func(part expr.Expr) expr.Expr {
		if part == expr.Expr(a.Column) {
			return a.Value
		}
		return part
	})
}
