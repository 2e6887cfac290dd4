// Package lower translates a rewritten logical tree into a physical plan. It cuts the tree into stages at
// each pipeline breaker: an aggregation, a sort, a limit, a CTE or the build side of a join. Stages first
// carry every column; PruneColumns then removes what the result does not depend on.
package lower

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/physical"
)

// lowerer lowers the trees of one statement.
type lowerer struct {
	columns   *expr.ColumnAllocator
	estimator *estimate.Estimator
	cteStages map[*logical.CTE]*physical.Stage
	// seeds maps each working table to the stage that holds it.
	seeds map[*logical.WorkingTable]*physical.Stage
}

// BuildPlan returns the physical plan of q, which must have no subqueries. No engine is assigned yet.
func BuildPlan(q logical.Query) *physical.Plan {
	l := lowerer{
		columns: q.Columns, estimator: estimate.New(),
		cteStages: map[*logical.CTE]*physical.Stage{}, seeds: map[*logical.WorkingTable]*physical.Stage{},
	}
	return PruneColumns(l.materializeOrReuse(l.lowerNode(q.Root), q.Output, true))
}

func (l *lowerer) lowerNode(n logical.Node) openPipelines {
	return l.lowerOperator(n).scaleEstimates(l.estimator.Rows(n))
}

func (l *lowerer) lowerOperator(n logical.Node) openPipelines {
	switch n := n.(type) {
	case *logical.Scan:
		return l.lowerScan(n)
	case *logical.VirtualScan:
		return newPipeline(&physical.VirtualScan{Relation: n.Relation, Columns: n.Columns, Indexes: n.Indexes})
	case *logical.Series:
		return newPipeline(&physical.Series{Count: n.Count, Index: n.Index})
	case *logical.CTEScan:
		return newPipeline(&physical.StageScan{Stage: l.lowerCTE(n.Source), Columns: n.Columns, Indexes: n.Indexes})
	case *logical.Filter:
		return l.lowerFilter(n)
	case *logical.Project:
		return l.lowerNode(n.Input).appendSteps(newProjectSteps(n.Assignments)...)
	case *logical.Expand:
		return l.lowerNode(n.Input).appendSteps(&physical.Expand{Count: n.Count, Index: n.Index})
	case *logical.Join:
		return l.lowerJoin(n)
	case *logical.UnionAll:
		return l.lowerUnion(n)
	case *logical.Window:
		return l.lowerWindow(n)
	case *logical.RecursiveCTE:
		return l.lowerRecursion(n)
	case *logical.WorkingTableScan:
		return l.lowerWorkingTableScan(n)
	case *logical.Aggregate:
		return l.addPipelineBreaker(n, l.lowerNode(n.Input), &physical.Aggregate{Keys: n.Keys, Aggregates: n.Aggregates})
	case *logical.Sort:
		return l.addPipelineBreaker(n, l.lowerNode(n.Input), &physical.Sort{Keys: n.Keys, Limit: physical.Unlimited()})
	default:
		return l.lowerLimit(n.(*logical.Limit))
	}
}

// addPipelineBreaker ends input in sink, which implements n, and returns a scan of the resulting stage.
func (l *lowerer) addPipelineBreaker(n logical.Node, input openPipelines, sink physical.Sink) openPipelines {
	stage := input.toStage(sink, n.Output())
	stage.EstimatedRows = l.estimator.Rows(n)
	return newPipeline(stage.NewScan())
}

// lowerScan filters out deleted rows in its first step. The rewrite rules never see that predicate, so
// they cannot move anything before it.
func (l *lowerer) lowerScan(n *logical.Scan) openPipelines {
	scan := &physical.TableScan{Table: n.Table, Columns: n.Columns, Indexes: n.Indexes, Position: n.Position}
	index, ok := n.Table.VisibilityColumn()
	if !ok {
		return newPipeline(scan)
	}
	field := n.Table.Field(index)
	visible := l.columns.New(field.Name, field.Type)
	scan.Columns, scan.Indexes = append(slices.Clip(n.Columns), visible), append(slices.Clip(n.Indexes), index)
	selectivity := 1 - float64(n.Table.Deleted)/float64(n.Table.Rows)
	return newPipeline(scan).appendSteps(&physical.Filter{Condition: visible, Selectivity: selectivity})
}

func (l *lowerer) lowerFilter(n *logical.Filter) openPipelines {
	f, conditions := l.lowerNode(n.Input), expr.Conjuncts(n.Conditions...)
	for i, selectivity := range l.estimator.Over(n.Input).Selectivities(conditions) {
		f.appendSteps(&physical.Filter{Condition: conditions[i], Selectivity: selectivity})
	}
	return f
}

func newProjectSteps(assignments []expr.Assignment) []physical.Step {
	steps := make([]physical.Step, len(assignments))
	for i, a := range assignments {
		steps[i] = &physical.Project{Assignment: a}
	}
	return steps
}

func (l *lowerer) lowerUnion(n *logical.UnionAll) openPipelines {
	var all openPipelines
	for _, branch := range n.Branches {
		f := l.lowerNode(branch.Root)
		for i, c := range n.Columns {
			f.appendSteps(&physical.Project{Assignment: expr.Assignment{Column: c, Value: branch.Columns[i]}})
		}
		all = append(all, f...)
	}
	return all
}

// lowerLimit merges n into the Sort below it, which makes a top-N, or otherwise into a Materialize. A
// projection between the two is deferred until after the limit.
func (l *lowerer) lowerLimit(n *logical.Limit) openPipelines {
	if compute, ok := n.Input.(*logical.Project); ok {
		return l.lowerNode(logical.WithInputs(compute, logical.WithInputs(n, compute.Input)))
	}
	limit := physical.LimitOffset{Offset: n.Offset, Count: n.Count}
	if sort, ok := n.Input.(*logical.Sort); ok {
		return l.addPipelineBreaker(n, l.lowerNode(sort.Input), &physical.Sort{Keys: sort.Keys, Limit: limit})
	}
	input := l.lowerNode(n.Input)
	return l.addPipelineBreaker(n, input, &physical.Materialize{Ordered: !input.scansAggregate(), Limit: limit})
}

func (l *lowerer) lowerCTE(shared *logical.CTE) *physical.Stage {
	if l.cteStages[shared] == nil {
		l.cteStages[shared] = l.materializeOrReuse(l.lowerNode(shared.Root), shared.Columns, logical.IsOrdered(shared.Root))
	}
	return l.cteStages[shared]
}

// materializeOrReuse returns a stage that holds columns of f's rows. If f only scans a stage that has
// no other consumer, it reuses that stage.
func (l *lowerer) materializeOrReuse(f openPipelines, columns []*expr.Column, ordered bool) *physical.Stage {
	scan, ok := f.asStageScan()
	if !ok || l.hasOtherConsumers(scan.Stage) {
		return f.materialize(columns, ordered)
	}
	fixedColumns := generic.Is[*physical.Aggregate](scan.Stage.Sink)
	if fixedColumns && !slices.EqualFunc(scan.Columns, columns, isSameColumn) {
		return f.materialize(columns, ordered)
	}
	scan.Stage.Columns = columns
	return scan.Stage
}

func (l *lowerer) hasOtherConsumers(stage *physical.Stage) bool {
	return slices.Contains(slices.AppendSeq(slices.Collect(maps.Values(l.cteStages)), maps.Values(l.seeds)), stage)
}

func isSameColumn(a, b *expr.Column) bool { return a.ID == b.ID }
