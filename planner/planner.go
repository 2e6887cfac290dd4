// Package planner turns a bound query into the physical plan that both engines run:
//
//	bind → logical tree → rewrite → lower → placement → physical plan → explain
//
// Package rewrite also runs the rules of decorrelate and joinorder. The rules take proven facts from
// logical and valuerange, on which a result may depend, and cardinalities from estimate, which only
// affect speed.
package planner

import (
	"cmp"
	"context"

	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/lower"
	"github.com/gsqld/gsqld/planner/physical"
	"github.com/gsqld/gsqld/planner/placement"
	"github.com/gsqld/gsqld/planner/rewrite"
)

// Mode is the setting gsql.engine.
type Mode = placement.Mode

// The modes.
const (
	Auto     = placement.Auto
	ForceGPU = placement.ForceGPU
	ForceCPU = placement.ForceCPU
)

// Options is what a plan depends on besides its query.
type Options struct {
	Mode Mode
	// GPUUnavailable is the reason why there is no GPU, or empty if there is one.
	GPUUnavailable string
	// Export is set if the result must end in GPU memory.
	Export bool
	// SkipOptional omits the rewrite rules that only improve speed.
	SkipOptional bool
	Functions    *function.Env
	// Context, if set, can cancel the planning.
	Context context.Context
}

// Plan plans q. The plan relies on the statistics of q's tables, so it is valid only for their snapshot.
func Plan(q logical.Query, opts Options) (*physical.Plan, error) {
	q, err := rewrite.Apply(cmp.Or(opts.Context, context.Background()), q, rewrite.Options{
		Functions: opts.Functions, SkipOptional: opts.SkipOptional, ForGPU: opts.GPUUnavailable == "" && opts.Mode != ForceCPU,
	})
	if err != nil {
		return nil, err
	}
	return placement.AssignEngines(lower.BuildPlan(q), placement.Options{Mode: opts.Mode, GPUUnavailable: opts.GPUUnavailable, Export: opts.Export})
}
