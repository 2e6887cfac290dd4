package lower

import (
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/physical"
)

// lowerWindow ends its input in a Sort. Each window function becomes a step with random access to the
// sorted relation.
func (l *lowerer) lowerWindow(n *logical.Window) openPipelines {
	columns := n.Output()
	sink := &physical.Sort{Keys: n.Keys, Limit: physical.Unlimited(), Positions: n.Positions}
	sorted := l.lowerNode(n.Input).toStage(sink, columns[:len(columns)-len(n.Lookups)])
	f := newPipeline(sorted.NewScan())
	for _, lookup := range n.Lookups {
		f.appendSteps(l.lowerLookup(lookup, sorted))
	}
	return f
}

func (l *lowerer) lowerLookup(n logical.Lookup, sorted *physical.Stage) physical.Step {
	frameScan := &physical.StageScan{Stage: sorted}
	for _, source := range n.Sources {
		frameScan.Columns = append(frameScan.Columns, l.columns.New(source.Name, source.T))
		frameScan.Indexes = append(frameScan.Indexes, expr.IndexOfColumn(sorted.Columns, source))
	}
	switch n.Kind {
	case logical.LookupProject:
		return &physical.Project{Assignment: expr.Assignment{Column: n.Column, Value: n.Value}}
	case logical.LookupValue:
		return &physical.WindowValue{From: frameScan, Row: n.Value, Column: n.Column}
	case logical.LookupBound:
		condition := expr.Transform(n.Value, func(e expr.Expr) expr.Expr {
			if generic.Is[logical.CandidateValue](e) {
				return frameScan.Columns[0]
			}
			return e
		})
		return &physical.WindowBound{From: frameScan, Within: n.Ranges[0], Condition: condition, Column: n.Column}
	default:
		aggregate := expr.Aggregate{Column: n.Column, Op: n.Op, Arg: frameScan.Columns[0]}
		if len(frameScan.Columns) > 1 {
			aggregate.SecondArg = frameScan.Columns[1]
		}
		return &physical.WindowAggregate{From: frameScan, Ranges: n.Ranges, Aggregate: aggregate}
	}
}
