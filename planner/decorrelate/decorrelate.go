// Package decorrelate replaces subqueries with ordinary joins, so that the engines never evaluate a
// subquery once per row. It follows Neumann and Kemper's "Unnesting Arbitrary Queries".
//
// A dependent join is a logical.Join with Lateral set: its right input references columns of the left.
// Package rewrite runs these rules in order:
//
//  1. DeferPastLimit, which is optional, reduces the outer rows.
//  2. UnnestSubqueries turns each subquery into a dependent semi, anti, mark or single join.
//  3. PullUpPredicates removes the dependency where it is only in predicates.
//  4. PushDownDependentJoins removes the rest, by joining with the distinct outer values.
//
// A subquery that may fail or have side effects is never evaluated for an outer row that a CASE, AND, OR
// or COALESCE would have skipped: a guard filters those rows out of the join.
package decorrelate

import (
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/expr"
)

// Decorrelator decorrelates the trees of one statement. Its methods panic with a *sqlerr.Error, for
// sqlerr.Catch, if a subquery is unsupported or nested too deeply.
type Decorrelator struct {
	columns *expr.ColumnAllocator
	env     *function.Env
	// clonedNodeCount counts the operators cloned to detect the NULLs of IN.
	clonedNodeCount int
}

// New returns a Decorrelator that allocates from columns and resolves functions in env.
func New(columns *expr.ColumnAllocator, env *function.Env) *Decorrelator {
	return &Decorrelator{columns: columns, env: env}
}
