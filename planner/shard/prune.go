package shard

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// prune reduces each step's output to the columns that the query's result depends on.
func (p *Plan) prune() {
	last := len(p.Steps) - 1
	live := expr.SetOf(p.Steps[last].output...)
	// Iterate to a fixed point: a CTE's second consumer may read more columns than the first.
	for changed := true; changed; {
		before := slices.Clone(live)
		for _, step := range slices.Backward(p.Steps) {
			step.walk(func(n logical.Node, _ *logical.CTE) { addLiveColumns(&live, n) })
		}
		changed = !live.IsSubsetOf(before)
	}
	for _, step := range p.Steps[:last] {
		step.output = live.Select(step.output)
	}
}

// addLiveColumns adds to live the columns that n reads to produce its live columns.
func addLiveColumns(live *expr.Set, n logical.Node) {
	addSources := func(columns []*expr.Column, source func(i int) *expr.Column) {
		for i, c := range columns {
			if live.Has(c) {
				live.Add(source(i))
			}
		}
	}
	switch n := n.(type) {
	case *stepScan:
		addSources(n.columns, func(i int) *expr.Column { return n.step.output[i] })
	case *logical.CTEScan:
		addSources(n.Columns, func(i int) *expr.Column { return n.Source.Columns[n.Indexes[i]] })
	case *logical.UnionAll:
		for _, branch := range n.Branches {
			addSources(n.Columns, func(i int) *expr.Column { return branch.Columns[i] })
		}
	case *logical.Project:
		for _, a := range slices.Backward(n.Assignments) {
			if live.Has(a.Column) || expr.IsVolatile(a.Value) {
				live.AddReferences(a.Value)
			}
		}
	default:
		live.AddReferences(logical.Expressions(n)...)
	}
}
