package shard

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

func (s *splitter) splitJoin(n *logical.Join) fragment {
	if n.Kind == logical.Inner {
		return s.splitInnerJoin(n)
	}
	left, right := s.splitColocated(n.Left), s.splitColocated(n.Right)
	if left.distribution == partitioned && right.distribution == partitioned && left.keys[0].isColocatedWith(right.keys[0], n.Conditions) {
		k := left.keys[0].union(right.keys[0].withNullExtension())
		if n.Kind == logical.Full {
			k = k.withNullExtension()
		}
		return newPartitioned(logical.WithInputs(n, left.node, right.node), k)
	}
	if n.Kind == logical.Full && (left.distribution == partitioned || right.distribution == partitioned) {
		panic(newNotColocatedError("a full join"))
	}
	if right.distribution == partitioned {
		right = s.gatherJoinInput(n, right)
	}
	return s.newJoin(n, left, right)
}

// splitInnerJoin lets a later join co-locate its inputs: FROM a, b, c may join both a and b with c.
func (s *splitter) splitInnerJoin(n *logical.Join) fragment {
	result := s.newJoin(n, s.split(n.Left), s.split(n.Right))
	var colocated []shardKeys
	for _, k := range result.keys {
		colocated = slices.DeleteFunc(colocated, func(earlier shardKeys) bool {
			isColocatedWith := k.isColocatedWith(earlier, n.Conditions)
			if isColocatedWith {
				k = k.union(earlier)
			}
			return isColocatedWith
		})
		colocated = append(colocated, k.withEqualities(n.Conditions))
	}
	result.keys = colocated
	return result
}

// newJoin joins left and right. If one is partitioned, it broadcasts the other if necessary.
func (s *splitter) newJoin(n *logical.Join, left, right fragment) fragment {
	resultDistribution := max(left.distribution, right.distribution)
	if resultDistribution == partitioned {
		left.node, right.node = s.broadcast(left.node), s.broadcast(right.node)
	}
	return fragment{logical.WithInputs(n, left.node, right.node), resultDistribution, slices.Concat(left.keys, right.keys)}
}

// gatherJoinInput gathers on one server the smallest part of right that determines the join's result.
// That is possible for a semi, anti or mark join, and for an uncorrelated scalar subquery.
func (s *splitter) gatherJoinInput(n *logical.Join, right fragment) fragment {
	compared := expr.ReferencedColumns(n.Conditions...).Select(right.node.Output())
	switch {
	case n.Kind == logical.Single && len(compared) == 0:
		return s.splitLimitOver(right, &logical.Limit{Count: 2}) // A second row is an error.
	case n.Kind.KeepsRight():
		panic(newNotColocatedError("an outer join or a scalar subquery"))
	case len(compared) == 0:
		return s.splitLimitOver(right, &logical.Limit{Count: 1})
	case slices.ContainsFunc(compared, func(c *expr.Column) bool { return isInexact(c) || c.T.ID.CheckKey() != nil }):
		panic(newNotColocatedError("a subquery that compares floats, intervals or json"))
	}
	distinct := &logical.Aggregate{Input: right.node}
	for _, c := range compared {
		distinct.Keys = append(distinct.Keys, expr.Assignment{Column: s.columns.New(c.Name, c.T), Value: c})
	}
	step := s.addStep(fragment{node: distinct, distribution: partitioned})
	return s.recordDistribution(&stepScan{step, compared}, singleton)
}

func newNotColocatedError(what string) *sqlerr.Error {
	return newUnsupportedError("%s needs rows from other shards", what).
		WithHint("Join sharded tables by the equality of their shard keys, or replicate one of them.")
}
