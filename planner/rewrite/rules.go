package rewrite

import (
	"context"

	"github.com/gsqld/gsqld/planner/decorrelate"
	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/joinorder"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// A rule rewrites one tree, the query's or a CTE's, and preserves its output columns.
type rule struct {
	name  string
	flags ruleFlags
	apply func(logical.Node) logical.Node
}

type ruleFlags uint8

const (
	// optional marks a rule that only improves speed. Lowering, or the result, depends on every other.
	optional ruleFlags = 1 << iota
	// normalizing marks a rule that Normalize applies. It must not use cardinality estimates.
	normalizing
	// gpuOnly marks a rule that applies only with Options.ForGPU.
	gpuOnly
	// queryTreeOnly marks a rule that is not called for the trees of CTEs.
	queryTreeOnly
	// beforeUnnesting marks a rule that is also called for the trees of subqueries.
	beforeUnnesting
)

// listRules returns the rules for q in the order in which they run, each bound to the state that it needs.
func listRules(ctx context.Context, q logical.Query, opts Options) []rule {
	columns, env := q.Columns, opts.Functions
	estimator, ranges := estimate.New(), &valuerange.Analysis{}
	decorrelator := decorrelate.New(columns, env)
	aggregation := eagerAggregation{columns: columns, estimator: estimator, ranges: ranges}
	joins := joinorder.Optimizer{Estimator: estimator, Columns: columns, Output: q.Output}
	return []rule{
		{"defer subqueries past limit", optional | normalizing | beforeUnnesting, decorrelate.DeferPastLimit},
		{"unnest subqueries", normalizing, decorrelator.UnnestSubqueries},
		{"pull up correlated predicates", normalizing, decorrelate.PullUpPredicates},
		{"push predicates into dependent joins", optional | normalizing, pushDownIntoDependentJoins},
		{"push down dependent joins", normalizing, decorrelator.PushDownDependentJoins},
		{"defer projections", normalizing, deferProjections},
		{"simplify expressions", optional | normalizing, simplifyExpressions},
		{"eliminate empty inputs", optional, bindState(eliminateEmptyInputs, columns)},
		{"mark infallible calls", optional, bindState(markInfallibleCalls, ranges)},
		{"unwrap casts", optional, bindState(unwrapCasts, env)},
		{"simplify outer joins", optional | normalizing, simplifyOuterJoins},
		{"push down predicates", optional | normalizing, pushDownPredicates},
		{"push predicates into ctes", optional | queryTreeOnly, pushDownIntoCTEs},
		{"convert to anti joins", optional, bindState(convertToAntiJoins, columns)},
		{"eliminate redundant operators", optional | queryTreeOnly, bindState(eliminateRedundantOperators, q.Output)},
		{"expand partition aggregates", normalizing, bindState(expandPartitionAggregates, columns)},
		{"expand distinct aggregates", normalizing, bindState(expandDistinctAggregates, columns)},
		{"expand comoments", normalizing | gpuOnly, func(root logical.Node) logical.Node { return expandComoments(root, columns, env) }},
		{"push down semi joins", optional, bindState(pushDownSemiJoins, estimator)},
		{"pull up outer joins", optional, outerJoinPullUp{estimator}.apply},
		{"aggregate below inner joins", optional, aggregation.pushBelowInnerJoins},
		{"aggregate below left joins", optional, aggregation.pushBelowLeftJoins},
		{"order joins", optional, func(root logical.Node) logical.Node { return joins.OrderJoins(ctx, root) }},
		{"choose build sides", optional, joins.ChooseBuildSides},
		{"order conjuncts", optional, bindState(orderConjuncts, estimator)},
	}
}

func bindState[State any](apply func(logical.Node, State) logical.Node, state State) func(logical.Node) logical.Node {
	return func(root logical.Node) logical.Node { return apply(root, state) }
}

func (r rule) has(flag ruleFlags) bool { return r.flags&flag != 0 }
