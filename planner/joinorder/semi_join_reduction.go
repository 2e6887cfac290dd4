package joinorder

import (
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

const (
	// minReducedRows is the size of the smallest build side that is reduced.
	minReducedRows = 100_000
	// minReductionFactor is the minimum ratio of the build side's distinct keys to the reducer's rows.
	minReductionFactor = 4
)

// reduceBuildSides applies semi-join reduction, a form of sideways information passing. If the probe
// side has been joined with a small relation on the same key, a large build side is first filtered by a
// semi join with that relation, which is materialized once for both uses.
func (g *joinGraph) reduceBuildSides(tree *joinTree, columns *expr.ColumnAllocator) {
	if tree.probe == nil {
		return
	}
	g.reduceBuildSides(tree.probe, columns)
	g.reduceBuildSides(tree.build, columns)
	if tree.build.probe != nil || tree.build.rows < minReducedRows || tree.readsWorkingTable {
		return
	}
	for _, c := range g.classes {
		large, ok := g.findMember(c, tree.build.set)
		for _, small := range c.members {
			if ok && tree.probe.set.has(small.relation) && g.estimateRelationRows(small.relation)*minReductionFactor < large.statistics.Distinct {
				g.addSemiJoin(large, small, c.equality, columns)
				return
			}
		}
	}
}

func (g *joinGraph) addSemiJoin(large, small member, equality expr.Expr, columns *expr.ColumnAllocator) {
	shared := logical.NewCTE("keys", g.relations[small.relation])
	g.relations[small.relation] = shared.Scan(shared.Columns)
	keys, renamed := logical.Clone(g.relations[small.relation], columns)
	g.relations[large.relation] = &logical.Join{
		Kind: logical.Semi, Left: g.relations[large.relation], Right: keys,
		Conditions: []expr.Expr{expr.WithOperands(equality, large.value, renamed.Apply(small.value))},
	}
}
