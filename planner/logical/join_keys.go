package logical

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
)

// JoinKeys splits a join's conditions into equi-join keys, each with the operand over the build columns
// as its Right, and residual predicates.
//
// A key is evaluated for every row of its input. An equality that can fail therefore becomes a key only
// if the join would otherwise be a nested-loop join.
func JoinKeys(conditions []expr.Expr, build expr.Set) (keys []expr.Equality, rest []expr.Expr) {
	for _, condition := range expr.Conjuncts(conditions...) {
		if key, ok := expr.AsEquiJoinPredicate(condition, build); ok && expr.IsMovable(condition) {
			keys = append(keys, key)
		} else {
			rest = append(rest, condition)
		}
	}
	for i := 0; len(keys) == 0 && i < len(rest) && !expr.IsVolatile(rest[i]); i++ {
		if key, ok := expr.AsEquiJoinPredicate(rest[i], build); ok && applyGuards(&key, rest[:i], build) {
			keys, rest = append(keys, key), slices.Delete(rest, i, i+1)
		}
	}
	return keys, rest
}

// applyGuards makes the operand of key that can fail NULL for the rows that fail guards. It returns
// false if guards read the other input.
func applyGuards(key *expr.Equality, guards []expr.Expr, build expr.Set) bool {
	switch reads := expr.ReferencedColumns(guards...); {
	case len(guards) == 0:
	case !reads.Overlaps(build) && expr.IsMovable(key.Right):
		key.Left = expr.When(expr.NewAnd(slices.Clone(guards)...), key.Left)
	case reads.IsSubsetOf(build) && expr.IsMovable(key.Left):
		key.Right = expr.When(expr.NewAnd(slices.Clone(guards)...), key.Right)
	default:
		return false
	}
	return true
}
