package codegen

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// SegmentTreeFanOut matches lib/window.cuh.
const SegmentTreeFanOut = 4

// relationRowBits is the bit length of MaxRelationRows.
const relationRowBits = 31

// SegmentTree holds an aggregate state for each aligned range of 4, 16, 64… input rows, so that any
// range is covered by a logarithmic number of nodes.
type SegmentTree struct {
	RowCount IntegerSlot
	// Nodes holds the levels one after another, with StateWords words for each node.
	Nodes      AddressSlot
	StateWords int
	// BuildLevel computes the nodes of Level from those below it. Level 0 is the input rows.
	BuildLevel *Kernel
	Level      IntegerSlot
}

// nodeState is the aggregate state of a segment tree's node: words that are all zero for no rows.
type nodeState struct {
	wordCount int
	// update emits code that adds the input row "row" to "state". merge does so for the state "other".
	update, merge func(k *kernelBuilder)
	finalize      func(k *kernelBuilder, state string) value
}

// segmentTreeBuilder generates the code that builds and queries a SegmentTree.
type segmentTreeBuilder struct {
	layout *SegmentTree
	step   *physical.WindowAggregate
	state  nodeState
}

// segmentTreeFor returns the tree of step, and generates it on first use.
func segmentTreeFor(s *stageBuilder, step *physical.WindowAggregate) *segmentTreeBuilder {
	if i := slices.IndexFunc(s.segmentTrees, func(t *segmentTreeBuilder) bool { return t.step == step }); i >= 0 {
		return s.segmentTrees[i]
	}
	g := s.generator
	t := &segmentTreeBuilder{step: step}
	switch args, op := g.scannedColumns(step.From), step.Aggregate.Op; {
	case op == expr.Comoment:
		t.state = newComomentState(args[0], args[len(args)-1])
	case (op == expr.Min || op == expr.Max) && isBoxed(args[0].ColumnProperties):
		t.state = newArgExtremumState(args[0], op == expr.Max)
	default:
		t.state = newWordState(args[0], step.Aggregate)
	}
	t.layout = &SegmentTree{
		RowCount: g.outputOf(step.From.Stage).RowCount, Nodes: g.slots.newAddress("segment tree nodes"),
		StateWords: t.state.wordCount, Level: g.slots.newInteger("segment tree level", 0),
	}
	k := g.newKernel()
	k.src.emit("%s.build(%s);", t.declareView(k), k.params.bindInteger(t.layout.Level))
	t.layout.BuildLevel = k.finish()
	s.segmentTrees, s.layout.SegmentTrees = append(s.segmentTrees, t), append(s.layout.SegmentTrees, t.layout)
	return t
}

// declareView returns a variable with the library's view of the tree.
func (t *segmentTreeBuilder) declareView(k *kernelBuilder) string {
	update := k.src.emitVoidLambda("Word* state, i64 row", func() { t.state.update(k) })
	merge := k.src.emitVoidLambda("Word* state, const Word* other", func() { t.state.merge(k) })
	return k.src.declareConst("auto", "make_segment_tree<%d>(%s, %s, %s, %s)",
		t.state.wordCount, k.params.bindAddress(t.layout.Nodes), k.params.bindInteger(t.layout.RowCount), update, merge)
}

// newWordState returns the state that a group would have for aggregate.
func newWordState(arg *Column, aggregate expr.Aggregate) nodeState {
	state := newAggregateState(&physical.Aggregate{Aggregates: []expr.Aggregate{aggregate}}, []ColumnProperties{arg.ColumnProperties}, relationRowBits, false)
	return nodeState{
		wordCount: len(state.words), finalize: state.finalizers[0],
		update: func(k *kernelBuilder) {
			state.emitUpdate(k, []value{arg.load(k, "row")}, func(w int) string { return fmt.Sprintf("state[%d]", w) })
		},
		merge: func(k *kernelBuilder) {
			for w, word := range state.words {
				if word.op == opInPlace { // a flag
					word.op = opMax
				}
				k.src.emit("update_aggregate<%s>(state[%d], other[%[2]d]);", word.op, w)
			}
		},
	}
}

// newArgExtremumState stores a minimum or maximum that is wider than a word as its row index plus one.
func newArgExtremumState(arg *Column, isMax bool) nodeState {
	emitCandidate := func(k *kernelBuilder, condition, candidate string) {
		compare := emitRowComparator(k, []sortKey{{column: arg, descending: isMax}})
		k.src.emit("if (%s && (!*state || %s(%s - 1, *state - 1) < 0)) *state = %[3]s;", condition, compare, candidate)
	}
	return nodeState{
		wordCount: 1,
		update:    func(k *kernelBuilder) { emitCandidate(k, not(arg.load(k, "row").isNull), "(row + 1)") },
		merge:     func(k *kernelBuilder) { emitCandidate(k, "*other", "*other") },
		finalize:  func(k *kernelBuilder, state string) value { return arg.loadIf(k, state+"[0]", state+"[0] - 1") },
	}
}

func newComomentState(x, y *Column) nodeState {
	return nodeState{
		wordCount: 4,
		update: func(k *kernelBuilder) {
			a, b := x.load(k, "row"), y.load(k, "row")
			k.src.emitIf(not(a.isNull), func() { k.src.emit("add_moments(state, %s, %s);", a.code, b.code) })
		},
		merge: func(k *kernelBuilder) { k.src.emit("merge_moments(state, other);") },
		finalize: func(k *kernelBuilder, state string) value {
			isEmpty := k.src.declareConst("bool", "!%s[0]", state)
			return defineValue(k, TypeProperties(column.Float8.Type(), false), isEmpty, "comoment(ctx, %s)", state)
		},
	}
}
