// Package rewrite is the rule-based optimizer: it turns a bound tree into one that can be lowered and
// that runs fast. rules.go lists every rule, including those of packages decorrelate and joinorder. Each
// runs once, in that order.
//
// Every rule preserves error semantics: an expression that can fail, or is volatile, is never evaluated
// for a row that an earlier predicate or join would have removed. Only an expression for which
// expr.IsMovable is true may be moved freely.
package rewrite

import (
	"context"
	"testing"

	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// Options is what the rules depend on besides the query.
type Options struct {
	Functions *function.Env
	// SkipOptional omits the rules that only improve speed.
	SkipOptional bool
	// ForGPU is set if stages may be placed on the GPU.
	ForGPU bool
}

// Apply runs the rules on q in order.
func Apply(ctx context.Context, q logical.Query, opts Options) (logical.Query, error) {
	return applyRules(ctx, q, listRules(ctx, q, opts), func(r rule) bool {
		return r.has(optional) && opts.SkipOptional || r.has(gpuOnly) && !opts.ForGPU
	})
}

// applyRules runs the rules for which skip is false. In tests, it validates q before and after each rule.
func applyRules(ctx context.Context, q logical.Query, rules []rule, skip func(rule) bool) (_ logical.Query, err error) {
	defer sqlerr.Catch(&err)
	validateInTests(q, "bind")
	for _, r := range rules {
		if err := ctx.Err(); err != nil {
			return q, err
		}
		if !skip(r) {
			q.Root = r.applyToStatement(q.Root)
			validateInTests(q, r.name)
		}
	}
	return q, ctx.Err()
}

func validateInTests(q logical.Query, ruleName string) {
	if !testing.Testing() {
		return
	}
	if err := logical.Validate(q); err != nil {
		panic(sqlerr.New(sqlerr.InternalError, "invalid plan after %q: %v", ruleName, err))
	}
}

func (r rule) applyToStatement(root logical.Node) logical.Node {
	if r.has(queryTreeOnly) {
		return r.apply(root)
	}
	return pass{r, map[*logical.CTE]*logical.CTE{}}.rewriteTree(root)
}

// pass applies one rule to all trees of a statement. It rewrites each CTE once and redirects every scan
// of it, so that the CTE is still evaluated once.
type pass struct {
	rule          rule
	rewrittenCTEs map[*logical.CTE]*logical.CTE
}

// rewriteTree applies the rule to root, and then to each tree that the result refers to.
func (p pass) rewriteTree(root logical.Node) logical.Node {
	return logical.Transform(p.rule.apply(root), func(n logical.Node) logical.Node {
		if scan, ok := n.(*logical.CTEScan); ok {
			return &logical.CTEScan{Source: p.rewriteCTE(scan.Source), Columns: scan.Columns, Indexes: scan.Indexes}
		}
		if !p.rule.has(beforeUnnesting) {
			return n
		}
		return logical.MapExpressions(n, p.rewriteSubqueries)
	})
}

func (p pass) rewriteCTE(cte *logical.CTE) *logical.CTE {
	if p.rewrittenCTEs[cte] == nil {
		rewritten := *cte
		rewritten.Root = p.rewriteTree(cte.Root)
		p.rewrittenCTEs[cte] = &rewritten
	}
	return p.rewrittenCTEs[cte]
}

func (p pass) rewriteSubqueries(e expr.Expr) expr.Expr {
	return expr.Transform(e, func(e expr.Expr) expr.Expr {
		s, ok := e.(*logical.Subquery)
		if !ok {
			return e
		}
		rewritten := &logical.Subquery{Kind: s.Kind, Root: p.rewriteTree(s.Root)}
		if s.Value != nil {
			rewritten.Value = p.rewriteSubqueries(s.Value)
		}
		return rewritten
	})
}
