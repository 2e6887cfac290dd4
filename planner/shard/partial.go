package shard

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// splitAggregate aggregates locally if a grouping key is the shard key. Otherwise each shard computes a
// partial aggregate, and one server merges them.
func (s *splitter) splitAggregate(n *logical.Aggregate) fragment {
	input := s.splitColocated(n.Input)
	switch {
	case input.distribution != partitioned:
		return input.withOperator(n)
	case slices.ContainsFunc(n.Keys, func(key expr.Assignment) bool { return input.keys[0].isExact(key.Value) }):
		return newPartitioned(input.withOperator(n).node, input.keys[0].withAssignments(n.Keys))
	case slices.ContainsFunc(n.Aggregates, func(a expr.Aggregate) bool { return !a.Op.IsMergeable() }):
		return s.gather(input).withOperator(n)
	}
	partial, final := &logical.Aggregate{Input: input.node}, &logical.Aggregate{}
	for _, key := range n.Keys {
		partialKey := s.columns.New(key.Column.Name, key.Column.T)
		partial.Keys = append(partial.Keys, expr.Assignment{Column: partialKey, Value: key.Value})
		final.Keys = append(final.Keys, expr.Assignment{Column: key.Column, Value: partialKey})
	}
	for _, a := range n.Aggregates {
		// Without keys, even an empty shard returns a count, so a merged count is never NULL.
		partialAggregate, merged := a.SplitPhases(s.columns)
		partial.Aggregates, final.Aggregates = append(partial.Aggregates, partialAggregate), append(final.Aggregates, merged)
	}
	return s.gather(fragment{node: partial, distribution: partitioned}).withOperator(final)
}

func (s *splitter) splitLimit(n *logical.Limit) fragment {
	// As on one server, a row that the limit drops cannot make these columns fail.
	if compute, ok := n.Input.(*logical.Project); ok {
		return s.split(logical.WithInputs(compute, logical.WithInputs(n, compute.Input)))
	}
	return s.splitLimitOver(s.splitColocated(n.Input), n)
}

// splitLimitOver pushes a limit of Offset + Count down to each shard, and applies n after the gather.
func (s *splitter) splitLimitOver(input fragment, n *logical.Limit) fragment {
	if last := n.Offset + n.Count; input.distribution == partitioned && n.Count != logical.NoLimit && last >= 0 {
		input = input.withOperator(&logical.Limit{Count: last})
	}
	return s.recordDistribution(s.gather(input).withOperator(n).node, singleton)
}
