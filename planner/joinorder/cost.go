package joinorder

import (
	"math/bits"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// Costs per row. A probe with a single-column key costs 1, and so does an output row.
const (
	// compositeProbeCost is for a probe with a composite key, which must be hashed.
	compositeProbeCost = 2
	// storeCost is for each 64-bit word of a build row.
	storeCost = 0.3
	// The index over a unique key is an array or a bitmap. The others are hash tables, with chains for
	// duplicate keys.
	uniqueIndexCost       = 1
	compositeIndexCost    = 3
	duplicateKeyIndexCost = 4
)

// joinTree is a plan for joining a set of relations. A leaf has a nil probe and build.
type joinTree struct {
	set          relationSet
	probe, build *joinTree
	rows, width  float64
	joinCost
	// readsWorkingTable is set if the rows change with each iteration of a recursive CTE.
	readsWorkingTable bool

	// neighbors are the relations that share a condition with one in set, and equiNeighbors those that
	// share an equality.
	neighbors, equiNeighbors relationSet
	// classes has a bit for each equivalence class with a member in set, and unique for each of those
	// whose values are estimated to be unique.
	classes, unique uint64
}

// joinCost orders trees by their number of cross products, and then by their work. Cardinality
// estimates are too unreliable ever to justify a cross product.
type joinCost struct {
	crossProducts int
	work          float64
}

func (c joinCost) isLessThan(other joinCost) bool {
	return c.crossProducts < other.crossProducts || c.crossProducts == other.crossProducts && c.work < other.work
}

// estimateJoinCost excludes the cost of the output rows, which is the same for every tree of a set.
func estimateJoinCost(probe, build *joinTree) joinCost {
	cost := joinCost{probe.crossProducts + build.crossProducts, probe.work + build.work + storeCost*build.width*build.rows}
	if build.readsWorkingTable && !probe.readsWorkingTable {
		// Every iteration would scan the probe side again, whereas a hash table over it is built once.
		cost.crossProducts++
	}
	switch keys := probe.classes & build.classes; {
	case bits.OnesCount64(keys) > 1:
		cost.work += compositeProbeCost*probe.rows + compositeIndexCost*build.rows
	case keys&build.unique != 0:
		cost.work += probe.rows + uniqueIndexCost*build.rows
	case probe.equiNeighbors&build.set != 0:
		cost.work += probe.rows + duplicateKeyIndexCost*build.rows
	default:
		cost.work += (probe.rows + duplicateKeyIndexCost) * build.rows
		if probe.neighbors&build.set == 0 {
			cost.crossProducts++
		}
	}
	return cost
}

// estimateRowWidth returns the size of the used columns of a row of relation, in 64-bit words.
func estimateRowWidth(relation logical.Node, used expr.Set) (words float64) {
	for _, c := range used.Select(relation.Output()) {
		if words++; c.T.Physical() == column.PhysicalString {
			words++
		}
	}
	return words
}
