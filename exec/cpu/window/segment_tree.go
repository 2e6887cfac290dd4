package window

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/accumulator"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// fanOut is the number of children of a segment tree node.
const fanOut = 8

// segmentTree holds an aggregate's states for aligned ranges of rows. Level 0 is the rows themselves,
// and element i of the slice is level i+1, in which a node covers fanOut nodes of the level below.
type segmentTree []accumulator.Accumulator

func buildSegmentTree(ctx context.Context, stage *operator.StageContext, aggregate expr.Aggregate, rows *column.Batch,
) (segmentTree, error) {
	sample := accumulator.New(aggregate, stage.Memory)
	sample.Resize(1)
	if err := stage.Memory.Grow(int64(rows.Rows) * sample.StateBytes() / (fanOut - 1)); err != nil {
		return nil, err
	}
	var tree segmentTree
	var updater accumulator.Updater
	var parents, children []int32
	morselRows := stage.Scheduler.MorselRows()
	for nodeCount := rows.Rows / fanOut; nodeCount > 0; nodeCount /= fanOut {
		level := accumulator.New(aggregate, stage.Memory)
		level.Resize(nodeCount)
		for first := 0; first < nodeCount*fanOut; first += morselRows {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			parents, children = parents[:0], children[:0]
			for child := first; child < min(first+morselRows, nodeCount*fanOut); child++ {
				parents, children = append(parents, int32(child/fanOut)), append(children, int32(child))
			}
			if len(tree) == 0 {
				updater.UpdateRows(level, parents, rows.Columns, children)
			} else {
				level.Merge(parents, tree[len(tree)-1], children)
			}
		}
		tree = append(tree, level)
	}
	return tree, nil
}

// frameAggregator is one worker's evaluator of a window aggregate. It decomposes each frame into
// segment tree nodes and merges them from left to right, which order-sensitive aggregates require.
type frameAggregator struct {
	relation *Relation
	input    *eval.DataChunk
	// bounds evaluates the start and the end of each range of the frame, into boundValues.
	bounds      []eval.Evaluator
	boundValues []*column.Vector
	// In a batch of n rows, state i is the result of row i, and state n+i is its increment over row i-1.
	states  accumulator.Accumulator
	updater accumulator.Updater
	// leftEdges[level] and rightEdges[level] are the nodes of that level at each end of the frames.
	leftEdges, rightEdges []mergeList
	// runningTotals merges, for each row with an increment, the previous result and that increment.
	runningTotals mergeList
	out           column.Vector
}

// mergeList schedules merging nodes[i] into state targets[i].
type mergeList struct{ targets, nodes []int32 }

// addRange schedules nodes [from, to) for target.
func (l *mergeList) addRange(target int, from, to int64) {
	for node := from; node < to; node++ {
		l.targets, l.nodes = append(l.targets, int32(target)), append(l.nodes, int32(node))
	}
}

func (l *mergeList) clear() { l.targets, l.nodes = l.targets[:0], l.nodes[:0] }

func newFrameAggregator(input *eval.DataChunk, step *physical.WindowAggregate, relation *Relation) *frameAggregator {
	levelCount := len(relation.tree) + 1
	a := &frameAggregator{
		relation: relation, input: input, boundValues: make([]*column.Vector, 2*len(step.Ranges)),
		states: accumulator.New(step.Aggregate, input.Worker().Memory), out: column.Vector{Type: step.Aggregate.Column.T},
		leftEdges: make([]mergeList, levelCount), rightEdges: make([]mergeList, levelCount),
	}
	for _, rows := range step.Ranges {
		a.bounds = append(a.bounds, eval.Compile(input, rows.Start), eval.Compile(input, rows.End))
	}
	return a
}

func (a *frameAggregator) evaluate() (*column.Vector, error) {
	if err := eval.EvaluateAll(a.boundValues, a.bounds); err != nil {
		return nil, err
	}
	rowCount := a.input.RowCount()
	a.states.Resize(0)
	a.states.Resize(2 * rowCount)
	a.runningTotals.clear()
	for i := 0; i < len(a.boundValues); i += 2 {
		starts, ends := a.boundValues[i].Ints, a.boundValues[i+1].Ints
		for row, start := range starts {
			// A frame that extends the previous row's needs only the increment.
			if len(a.boundValues) == 2 && row > 0 && start == starts[row-1] && start <= ends[row-1] && ends[row-1] <= ends[row] {
				a.decomposeRange(rowCount+row, ends[row-1], ends[row])
				a.runningTotals.addRange(row, int64(row-1), int64(row))
				a.runningTotals.addRange(row, int64(rowCount+row), int64(rowCount+row+1))
			} else {
				a.decomposeRange(row, start, ends[row])
			}
		}
		for level := range a.leftEdges {
			a.mergeNodes(level, &a.leftEdges[level])
		}
		for level := len(a.rightEdges) - 1; level >= 0; level-- {
			a.mergeNodes(level, &a.rightEdges[level])
		}
	}
	a.states.Merge(a.runningTotals.targets, a.states, a.runningTotals.nodes)
	a.states.Resize(rowCount)
	a.out.Reset(rowCount)
	return &a.out, a.states.Finalize(&a.out)
}

// decomposeRange schedules, for state target, the fewest nodes that cover rows [start, end).
func (a *frameAggregator) decomposeRange(target int, start, end int64) {
	for level := 0; start < end; level++ {
		parentStart, parentEnd := (start+fanOut-1)/fanOut, end/fanOut
		if parentStart >= parentEnd {
			a.leftEdges[level].addRange(target, start, end)
			return
		}
		a.leftEdges[level].addRange(target, start, parentStart*fanOut)
		a.rightEdges[level].addRange(target, parentEnd*fanOut, end)
		start, end = parentStart, parentEnd
	}
}

// mergeNodes executes and clears list, whose nodes belong to level.
func (a *frameAggregator) mergeNodes(level int, list *mergeList) {
	if level == 0 {
		a.updater.UpdateRows(a.states, list.targets, a.relation.rows.Columns, list.nodes)
	} else {
		a.states.Merge(list.targets, a.relation.tree[level-1], list.nodes)
	}
	list.clear()
}
