package physical

import "github.com/gsqld/gsqld/planner/expr"

// Each of these steps defines one column by random access to an earlier stage's relation. Window
// functions are expressions over them and over a Sort's Positions. None changes the row count, and no
// later step reads From's columns.

// WindowValue defines Column as From's only column in the row numbered Row, or as NULL if Row is NULL.
// Any other Row lies within the relation.
type WindowValue struct {
	From   *StageScan
	Row    expr.Expr
	Column *expr.Column
}

// WindowBound finds a frame bound. It defines the bigint Column as the first row in Within for which
// Condition is true, or as Within.End if there is none. Condition reads From's columns in the candidate
// row, and the pipeline's own. It is monotone over the rows, so a binary search finds the bound.
type WindowBound struct {
	From      *StageScan
	Within    expr.RowRange
	Condition expr.Expr
	Column    *expr.Column
}

// WindowAggregate defines Aggregate.Column over the frame Ranges, which ascend and are disjoint. There are
// several only with EXCLUDE. The aggregate's arguments, at least one, are From's columns in order. A
// range may span the whole relation, so the cost must be sublinear in its length, as with a segment
// tree.
type WindowAggregate struct {
	From      *StageScan
	Ranges    []expr.RowRange
	Aggregate expr.Aggregate
}

func (*WindowValue) isStep()     {}
func (*WindowBound) isStep()     {}
func (*WindowAggregate) isStep() {}

// GetStageScan returns the relation that a step reads besides its pipeline's rows, or nil.
func GetStageScan(step Step) *StageScan {
	switch step := step.(type) {
	case *Probe:
		return step.Build
	case *WindowValue:
		return step.From
	case *WindowBound:
		return step.From
	case *WindowAggregate:
		return step.From
	default:
		return nil
	}
}
