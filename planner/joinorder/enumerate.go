package joinorder

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// maxDynamicProgrammingRelations is the size of the largest graph for which all bushy trees are
// enumerated.
const maxDynamicProgrammingRelations = 10

// enumerator searches the join trees of a graph for the cheapest.
type enumerator struct {
	graph  *joinGraph
	leaves []joinTree
	// keyCorrelation[i][j] corrects the independence assumption for a composite key between relations i
	// and j.
	keyCorrelation [][]float64
}

func (g *joinGraph) findBestTree() *joinTree {
	e := enumerator{graph: g}
	for i := range g.relations {
		e.leaves = append(e.leaves, g.newLeaf(i))
		e.keyCorrelation = append(e.keyCorrelation, make([]float64, i))
		for j := range i {
			e.keyCorrelation[i][j] = g.estimateKeyCorrelation(i, j)
		}
	}
	if len(e.leaves) <= maxDynamicProgrammingRelations {
		return e.enumerateSubsets()
	}
	return e.enumerateGreedily()
}

func (g *joinGraph) newLeaf(relation int) joinTree {
	leaf := joinTree{set: 1 << relation, rows: g.estimateRelationRows(relation), width: g.widths[relation]}
	leaf.readsWorkingTable = logical.ReadsWorkingTable(g.relations[relation])
	for i, c := range g.classes {
		if leafMember, ok := g.findMember(c, leaf.set); ok {
			leaf.classes |= 1 << i
			if leafMember.statistics.Unique {
				leaf.unique |= 1 << i
			}
			for _, m := range c.members {
				leaf.equiNeighbors |= 1 << m.relation
			}
		}
	}
	leaf.neighbors = leaf.equiNeighbors
	for _, p := range g.predicates {
		if p.reads.has(relation) && p.reads.size() == 2 {
			leaf.neighbors |= p.reads
			if _, ok := expr.AsEquality(p.condition); ok {
				leaf.equiNeighbors |= p.reads
			}
		}
	}
	return leaf
}

func (g *joinGraph) estimateKeyCorrelation(i, j int) float64 {
	var keys []estimate.Key
	independent := 1.0
	for _, c := range g.classes {
		a, hasI := g.findMember(c, 1<<i)
		if b, hasJ := g.findMember(c, 1<<j); hasI && hasJ {
			keys = append(keys, estimate.Key{Left: a.statistics, Right: b.statistics})
			independent *= max(a.domainSize, b.domainSize)
		}
	}
	return estimate.Clamp(independent) / estimate.CountDistinctKeys(keys, max(g.estimateRelationRows(i), g.estimateRelationRows(j)))
}

// estimateRows estimates the cardinality of the join of set. The result is independent of the join
// order.
func (e *enumerator) estimateRows(set relationSet) float64 {
	rows := 1.0
	for rest := set; rest != 0; rest &= rest - 1 {
		i, keyCorrelation := rest.first(), 1.0
		for earlier := set &^ rest; earlier != 0; earlier &= earlier - 1 {
			keyCorrelation = max(keyCorrelation, e.keyCorrelation[i][earlier.first()])
		}
		rows = min(rows*e.leaves[i].rows*keyCorrelation, math.MaxFloat64)
	}
	for _, c := range e.graph.classes {
		smallestDomain := 0.0
		for _, m := range c.members {
			switch distinct := m.domainSize; {
			case !set.has(m.relation):
			case smallestDomain == 0:
				smallestDomain = distinct
			default:
				rows, smallestDomain = rows/max(smallestDomain, distinct), min(smallestDomain, distinct)
			}
		}
	}
	for _, p := range e.graph.predicates {
		if set.contains(p.reads) {
			rows *= p.selectivity
		}
	}
	return estimate.Clamp(rows)
}

func (e *enumerator) newJoinTree(probe, build *joinTree) joinTree {
	tree := joinTree{
		set: probe.set | build.set, probe: probe, build: build, joinCost: estimateJoinCost(probe, build),
		neighbors: probe.neighbors | build.neighbors, equiNeighbors: probe.equiNeighbors | build.equiNeighbors,
		classes: probe.classes | build.classes, width: probe.width + build.width,
		readsWorkingTable: probe.readsWorkingTable || build.readsWorkingTable,
	}
	if build.unique&probe.classes != 0 {
		tree.unique |= probe.unique
	}
	if probe.unique&build.classes != 0 {
		tree.unique |= build.unique
	}
	tree.rows = e.estimateRows(tree.set)
	tree.work += tree.rows
	return tree
}

// enumerateSubsets uses dynamic programming (DPsub): it builds the best tree for each set of relations
// from the best trees of its subsets.
func (e *enumerator) enumerateSubsets() *joinTree {
	best := make([]joinTree, 1<<len(e.leaves))
	for set := relationSet(1); int(set) < len(best); set++ {
		if set.size() == 1 {
			best[set] = e.leaves[set.first()]
			continue
		}
		var bestCandidate relationSet
		var lowestCost joinCost
		for build := (set - 1) & set; build != 0; build = (build - 1) & set {
			if cost := estimateJoinCost(&best[set^build], &best[build]); bestCandidate == 0 || cost.isLessThan(lowestCost) {
				bestCandidate, lowestCost = build, cost
			}
		}
		best[set] = e.newJoinTree(&best[set^bestCandidate], &best[bestCandidate])
	}
	return &best[len(best)-1]
}

// enumerateGreedily uses greedy operator ordering: it repeatedly joins the two trees whose result has
// the fewest rows.
func (e *enumerator) enumerateGreedily() *joinTree {
	var trees []*joinTree
	for i := range e.leaves {
		trees = append(trees, &e.leaves[i])
	}
	for len(trees) > 1 {
		var bestCandidate joinTree
		var lowestCost joinCost
		for i, a := range trees {
			for _, b := range trees[:i] {
				tree := e.joinSmallerAsBuild(a, b)
				cost := joinCost{tree.crossProducts - a.crossProducts - b.crossProducts, tree.rows}
				if bestCandidate.set == 0 || cost.isLessThan(lowestCost) {
					bestCandidate, lowestCost = tree, cost
				}
			}
		}
		trees = append(slices.DeleteFunc(trees, func(t *joinTree) bool { return bestCandidate.set.contains(t.set) }), &bestCandidate)
	}
	return trees[0]
}

func (e *enumerator) joinSmallerAsBuild(a, b *joinTree) joinTree {
	if a.rows < b.rows {
		a, b = b, a
	}
	return e.newJoinTree(a, b)
}
