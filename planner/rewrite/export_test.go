package rewrite

import (
	"context"

	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// ListRuleNames returns the names of all rules, in order.
func ListRuleNames() []string {
	return generic.Map(listRules(context.Background(), logical.Query{}, Options{}), func(r rule) string { return r.name })
}

// ApplyThrough applies the first ruleCount rules to q.
func ApplyThrough(ctx context.Context, q logical.Query, env *function.Env, ruleCount int) (logical.Query, error) {
	return applyRules(ctx, q, listRules(ctx, q, Options{Functions: env})[:ruleCount], func(rule) bool { return false })
}
