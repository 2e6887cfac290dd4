package lower

import (
	"slices"

	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/physical"
)

func (l *lowerer) lowerRecursion(n *logical.RecursiveCTE) openPipelines {
	first, later := n.Branches[0], n.Branches[1]
	seed := l.lowerNode(first.Root).materialize(first.Columns, true)
	l.seeds[n.Table] = seed
	step := l.lowerNode(later.Root).materialize(later.Columns, true)
	return newPipeline(&physical.RecursiveCTE{Seed: seed.NewScan(), Step: step.NewScan(), Columns: n.Columns, Distinct: n.Distinct})
}

func (l *lowerer) lowerWorkingTableScan(n *logical.WorkingTableScan) openPipelines {
	scan := l.seeds[n.Table].NewScan()
	scan.Columns = n.Columns
	return newPipeline(scan)
}

// assignLoopStages sets each recursion's Loop to the stages that depend on its working table. An inner
// recursion precedes an outer one in stages, so it claims its stages first.
func assignLoopStages(stages []*physical.Stage) {
	for _, stage := range stages {
		stage.InRecursiveLoop = false
		for _, recursion := range stage.Recursions() {
			seed, step := recursion.Seed.Stage, recursion.Step.Stage
			dependsOnSeed := map[*physical.Stage]bool{seed: true}
			recursion.Loop = nil
			for _, later := range stages[seed.Number+1 : max(seed.Number, step.Number)] {
				dependsOnSeed[later] = slices.ContainsFunc(later.Dependencies(), func(input *physical.Stage) bool { return dependsOnSeed[input] })
				if dependsOnSeed[later] && !later.InRecursiveLoop {
					later.InRecursiveLoop, recursion.Loop = true, append(recursion.Loop, later)
				}
			}
			step.InRecursiveLoop, recursion.Loop = true, append(recursion.Loop, step)
		}
	}
}
