package shard

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// distribution is where a tree must run to produce its rows. An operator usually has the maximum of its
// inputs' distributions.
type distribution uint8

const (
	replicated  distribution = iota // Every server produces the same complete result.
	singleton                       // One server must produce the result: it reads earlier steps or is nondeterministic.
	partitioned                     // The result is the union of the shards' results.
)

// fragment is a tree that has been split: it scans the results of earlier steps where it must.
type fragment struct {
	node         logical.Node
	distribution distribution
	// keys has one entry if the rows are partitioned. Within a cluster of inner joins it has one for
	// each input that no condition has co-located with the others yet; node then lacks the cross-shard
	// pairs, which that condition will remove.
	keys []shardKeys
}

func newPartitioned(node logical.Node, k shardKeys) fragment {
	return fragment{node, partitioned, []shardKeys{k}}
}

// withOperator returns r as the input of n, which must preserve the distribution.
func (r fragment) withOperator(n logical.Node) fragment {
	r.node = logical.WithInputs(n, r.node)
	return r
}

type splitter struct {
	*Plan
	layout        Layout
	ctes          map[*logical.CTE]splitCTE
	distributions map[logical.Node]distribution
}

// splitColocated splits n, and panics with 0A000 if its joins are not co-located.
func (s *splitter) splitColocated(n logical.Node) fragment {
	r := s.split(n)
	if len(r.keys) > 1 {
		panic(newNotColocatedError("a join"))
	}
	return r
}

func (s *splitter) split(n logical.Node) fragment {
	r := s.splitOperator(n)
	if r.distribution == replicated && !isDeterministic(r.node) {
		r.distribution = singleton
	}
	s.distributions[r.node] = r.distribution
	return r
}

func (s *splitter) splitOperator(n logical.Node) fragment {
	switch n := n.(type) {
	case *logical.Scan:
		return s.splitScan(n)
	case *logical.CTEScan:
		return s.splitCTEScan(n)
	case *logical.Filter, *logical.Project:
		return s.splitRowWise(n)
	case *logical.Expand:
		input := s.splitColocated(n.Input)
		if logical.IsOrdered(input.node) { // Sorting after the Expand would reorder the copies.
			input = s.gather(input)
		}
		return input.withOperator(n)
	case *logical.Sort:
		return s.splitColocated(n.Input).withOperator(n) // gather sorts the union of the shards' rows.
	case *logical.Window:
		return s.splitWindow(n)
	case *logical.Limit:
		return s.splitLimit(n)
	case *logical.Aggregate:
		return s.splitAggregate(n)
	case *logical.Join:
		return s.splitJoin(n)
	case *logical.UnionAll:
		return s.splitUnion(n)
	default:
		return s.splitUnpartitioned(n)
	}
}

func (s *splitter) splitScan(n *logical.Scan) fragment {
	key, known := s.layout[n.Table.ID]
	if !known {
		panic(newUnsupportedError("table %q is neither sharded nor replicated", n.Table.Name))
	}
	if key == Replicated {
		return fragment{node: n}
	}
	var k shardKeys
	if index := slices.Index(n.Indexes, key); index >= 0 {
		k = k.withKey(n.Columns[index], true)
	}
	return newPartitioned(n, k)
}

func (s *splitter) splitRowWise(n logical.Node) fragment {
	r := s.split(n.Inputs()[0]).withOperator(n)
	if compute, ok := n.(*logical.Project); ok {
		r.keys = generic.Map(r.keys, func(k shardKeys) shardKeys { return k.withAssignments(compute.Assignments) })
	}
	return r
}

func (s *splitter) splitWindow(n *logical.Window) fragment {
	input := s.splitColocated(n.Input)
	hasShardKey := func(key expr.SortKey) bool { return input.keys[0].isExact(key.Column) }
	if input.distribution == partitioned && !slices.ContainsFunc(n.Keys[:n.PartitionKeys], hasShardKey) {
		panic(newUnsupportedError("a window, percentile, mode, DISTINCT ON, WITH TIES or correlated LIMIT is not partitioned by the shard key").
			WithHint("Aggregate the rows first, or add the shard key to the partition."))
	}
	return input.withOperator(n)
}

// splitUnpartitioned handles the leaves that read no table, and the operators that need their whole
// input on one server.
func (s *splitter) splitUnpartitioned(n logical.Node) fragment {
	var result fragment
	result.node = logical.MapInputs(n, func(input logical.Node) logical.Node {
		r := s.splitColocated(input)
		if r.distribution == partitioned {
			panic(newRecursionError())
		}
		result.distribution = max(result.distribution, r.distribution)
		return r.node
	})
	return result
}

func (s *splitter) splitUnion(n *logical.UnionAll) fragment {
	branches := generic.Map(n.Inputs(), s.splitColocated)
	if slices.ContainsFunc(branches, func(r fragment) bool { return r.distribution != partitioned }) {
		branches = generic.Map(branches, s.gather)
	}
	result := fragment{node: logical.WithInputs(n, generic.Map(branches, func(r fragment) logical.Node { return r.node })...)}
	for _, branch := range branches {
		result.distribution = max(result.distribution, branch.distribution)
	}
	if result.distribution != partitioned {
		return result
	}
	all := expr.SetOf(n.Columns...)
	common := shardKeys{all, all}
	for i, branch := range branches {
		own := branch.keys[0].renameColumns(n.Branches[i].Columns, n.Columns)
		common = shardKeys{common.partitioning.Intersect(own.partitioning), common.exact.Intersect(own.exact)}
	}
	return newPartitioned(result.node, common)
}

// isDeterministic reports whether n always produces the same rows from the same input rows, in any
// order.
func isDeterministic(n logical.Node) bool {
	if slices.ContainsFunc(logical.Expressions(n), expr.IsVolatile) {
		return false
	}
	switch n := n.(type) {
	case *logical.Limit, *logical.Window, *logical.RecursiveCTE, *logical.VirtualScan:
		return false
	case *logical.Aggregate:
		return !slices.ContainsFunc(n.Output(), isInexact) &&
			!slices.ContainsFunc(n.Aggregates, func(a expr.Aggregate) bool { return a.Op.IsOrdered() })
	default:
		return true
	}
}

// isInexact reports whether equal values of c can be distinguished, or their sum depends on their
// order.
func isInexact(c *expr.Column) bool {
	return c.T.Element().Physical() == column.PhysicalFloat64 || c.T.ID.Element() == column.Interval
}
