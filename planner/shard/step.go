package shard

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// stepScan is a leaf that reads all rows of an earlier step. Its columns correspond to those of the
// step's root.
type stepScan struct {
	step    *Step
	columns []*expr.Column
}

func (n *stepScan) Inputs() []logical.Node { return nil }
func (n *stepScan) Output() []*expr.Column { return n.columns }

func (s *splitter) addStep(r fragment) *Step {
	if logical.ReadsWorkingTable(r.node) {
		panic(newRecursionError())
	}
	step := &Step{Number: len(s.Steps) + 1, OnShards: r.distribution == partitioned, root: r.node, output: r.node.Output()}
	s.Steps = append(s.Steps, step)
	return step
}

func newRecursionError() *sqlerr.Error {
	return newUnsupportedError("a recursive query reads a sharded table").WithHint("Replicate the table.")
}

func (s *splitter) recordDistribution(n logical.Node, d distribution) fragment {
	s.distributions[n] = d
	return fragment{node: n, distribution: d}
}

// gather returns r's rows on one server, in their order.
func (s *splitter) gather(r fragment) fragment {
	if r.distribution != partitioned {
		return r
	}
	order := logical.Ordering(r.node)
	if sort, ok := r.node.(*logical.Sort); ok {
		r.node = sort.Input
	}
	step := s.addStep(r)
	return s.recordDistribution(newSort(&stepScan{step, step.output}, order), singleton)
}

func newSort(n logical.Node, order []expr.SortKey) logical.Node {
	if len(order) == 0 {
		return n
	}
	return &logical.Sort{Input: n, Keys: order}
}

// broadcast returns a tree for n that every shard can run. A singleton subtree becomes a step, whose
// result every shard receives.
func (s *splitter) broadcast(n logical.Node) logical.Node {
	if s.distributions[n] != singleton {
		return n
	}
	runsOnEachShard := false
	switch n := n.(type) {
	case *stepScan, *logical.Project:
		runsOnEachShard = true
	case *logical.Join:
		runsOnEachShard = n.Kind == logical.Inner // It may be a cross product until the joins are ordered.
	}
	if runsOnEachShard && isDeterministic(n) {
		return logical.MapInputs(n, s.broadcast)
	}
	step := s.addStep(fragment{node: n, distribution: singleton})
	return &stepScan{step, step.output}
}

// splitCTE is a CTE that has been split. It is either a step, or part of each step that scans it.
type splitCTE struct {
	fragment
	step   *Step
	source *logical.CTE
}

func (s *splitter) splitCTEOnce(source *logical.CTE) splitCTE {
	cte, done := s.ctes[source]
	if done {
		return cte
	}
	cte.fragment = s.splitColocated(source.Root)
	ordered := logical.IsOrdered(cte.node)
	if ordered {
		cte.fragment = s.gather(cte.fragment)
	}
	if ordered || cte.distribution == singleton {
		cte.step = s.addStep(cte.fragment)
	} else {
		cte.source = &logical.CTE{Name: source.Name, Branch: logical.Branch{Root: cte.node, Columns: source.Columns}}
	}
	s.ctes[source] = cte
	return cte
}

func (s *splitter) splitCTEScan(n *logical.CTEScan) fragment {
	cte := s.splitCTEOnce(n.Source)
	sourceColumns := generic.Map(n.Indexes, func(i int) *expr.Column { return n.Source.Columns[i] })
	if cte.step == nil {
		scan := &logical.CTEScan{Source: cte.source, Columns: n.Columns, Indexes: n.Indexes}
		return fragment{scan, cte.distribution, generic.Map(cte.keys, func(k shardKeys) shardKeys { return k.renameColumns(sourceColumns, n.Columns) })}
	}
	renamed := expr.Substitution{}
	copies := generic.Map(cte.step.output, func(c *expr.Column) *expr.Column {
		copied := s.columns.New(c.Name, c.T)
		renamed[c.ID] = copied
		return copied
	})
	assignments := make([]expr.Assignment, len(sourceColumns))
	for i, c := range sourceColumns {
		assignments[i] = expr.Assignment{Column: n.Columns[i], Value: renamed[c.ID]}
	}
	input := newSort(&stepScan{cte.step, copies}, expr.MapKeys(logical.Ordering(cte.node), renamed.Apply))
	return fragment{node: logical.NewProject(input, assignments...), distribution: singleton}
}

// walk visits every node of the step's tree in preorder, and each CTE that it scans once.
func (step *Step) walk(visit func(n logical.Node, enclosingCTE *logical.CTE)) {
	seen := map[*logical.CTE]bool{}
	var walkTree func(logical.Node, *logical.CTE)
	walkTree = func(root logical.Node, enclosingCTE *logical.CTE) {
		logical.Walk(root, func(n logical.Node) {
			visit(n, enclosingCTE)
			if scan, ok := n.(*logical.CTEScan); ok && !seen[scan.Source] {
				seen[scan.Source] = true
				walkTree(scan.Source.Root, scan.Source)
			}
		})
	}
	walkTree(step.root, nil)
}

// recordStepInputs sets each step's Inputs and Tables. A CTE that two steps scan runs twice, so it must
// be deterministic.
func (s *splitter) recordStepInputs() {
	consumer := map[*logical.CTE]*Step{}
	for _, step := range s.Steps {
		step.walk(func(n logical.Node, enclosingCTE *logical.CTE) {
			switch n := n.(type) {
			case *stepScan:
				step.Inputs = appendUnique(step.Inputs, n.step.Number)
			case *logical.Scan:
				step.Tables = appendUnique(step.Tables, n.Table.ID)
			}
			if enclosingCTE == nil || isDeterministic(n) {
				return
			}
			if consumer[enclosingCTE] != nil && consumer[enclosingCTE] != step {
				panic(newUnsupportedError("the shards would compute some rows twice, and might not get the same ones").
					WithHint("A subquery or WITH query has a volatile function, a window, or a sum of floats by the shard key."))
			}
			consumer[enclosingCTE] = step
		})
	}
}

func appendUnique[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}
