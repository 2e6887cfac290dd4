package codegen

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// KeyRuns finds the runs of sorted rows that are equal in their leading keys: a window's partitions or
// peer groups. MarkEnds sets a bit in Bitmap for the last row of each run, so a row's rank in Bitmap is
// the index of its run. Given the PrefixSums of Bitmap, ListEnds writes the end of each run to Ends.
type KeyRuns struct {
	MarkEnds, ListEnds       *Kernel
	Bitmap, PrefixSums, Ends AddressSlot

	keyCount int
}

// emitPosition returns the value of position for the row at sortedIndex.
func emitPosition(g *generator, k *kernelBuilder, sort *SortSink, keys []sortKey, position expr.Position, sortedIndex string) value {
	code := sortedIndex
	switch {
	case position.Kind == expr.Row:
	case position.Keys == 0 && position.Kind == expr.RunEnd:
		code = k.params.bindInteger(sort.Input.Relation.RowCount)
	case position.Keys == 0:
		code = "0"
	default:
		runs := keyRunsFor(g, sort, keys[:position.Keys])
		switch code = runs.emitRunIndex(k, sortedIndex); position.Kind {
		case expr.RunStart:
			code = fmt.Sprintf("%[1]s ? global<u32>(%s)[%[1]s - 1] : 0", code, k.params.bindAddress(runs.Ends))
		case expr.RunEnd:
			code = fmt.Sprintf("global<u32>(%s)[%s]", k.params.bindAddress(runs.Ends), code)
		}
	}
	return defineValue(k, ColumnProperties{Type: position.Column.T, Range: valuerange.OfWindowPosition()}, alwaysFalse, "%s", code)
}

// keyRunsFor returns the runs of keys, which are a prefix of the sort keys, and generates them on first use.
func keyRunsFor(g *generator, sort *SortSink, keys []sortKey) *KeyRuns {
	if i := slices.IndexFunc(sort.KeyRuns, func(r *KeyRuns) bool { return r.keyCount == len(keys) }); i >= 0 {
		return sort.KeyRuns[i]
	}
	runs := &KeyRuns{
		Bitmap: g.slots.newAddress("run end bitmap"), PrefixSums: g.slots.newAddress("prefix sums"), Ends: g.slots.newAddress("run ends"),
		keyCount: len(keys),
	}
	sort.KeyRuns = append(sort.KeyRuns, runs)

	k, rowCount := g.newKernel(), sort.Input.Relation.RowCount
	k.src.emit("mark_run_ends(global<SortItem>(%s), %s, %s, %s);",
		k.params.bindAddress(sort.Items), k.params.bindInteger(rowCount), k.params.bindAddress(runs.Bitmap), emitRowComparator(k, keys))
	runs.MarkEnds = k.finish()

	k = g.newKernel()
	k.src.openBlock("for (i64 index = grid_thread(); index < %s; index += grid_threads())", k.params.bindInteger(rowCount))
	k.src.openBlock("if (has_bit(%s, index))", k.params.bindAddress(runs.Bitmap))
	k.src.emit("global<u32>(%s)[%s] = index + 1;", k.params.bindAddress(runs.Ends), runs.emitRunIndex(k, "index"))
	runs.ListEnds = k.finish()
	return runs
}

func (r *KeyRuns) emitRunIndex(k *kernelBuilder, sortedIndex string) string {
	return k.src.declareConst("i64", "bitmap_rank(%s, %s, %s)", k.params.bindAddress(r.Bitmap), k.params.bindAddress(r.PrefixSums), sortedIndex)
}

// emitWindowValue loads a column of an earlier stage at a computed row index.
func emitWindowValue(g *generator, p *pipelineBuilder, step *physical.WindowValue) {
	rowIndex := p.exprs.compile(step.Row)
	p.exprs.defineColumn(step.Column, g.scannedColumns(step.From)[0].loadIf(p.kernel, not(rowIndex.isNull), rowIndex.code))
}

// emitWindowBound finds a frame bound by binary search.
func emitWindowBound(g *generator, p *pipelineBuilder, step *physical.WindowBound) {
	start, end := p.exprs.compile(step.Within.Start), p.exprs.compile(step.Within.End)
	predicate := p.kernel.src.emitLambda("i64 candidate", "bool", func() string {
		p.exprs.defineStoredColumns(step.From.Columns, g.scannedColumns(step.From), "candidate", alwaysTrue)
		return p.exprs.compile(step.Condition).isTrue()
	})
	bound := ColumnProperties{Type: column.Int8.Type(), Range: start.Range.Union(end.Range)}
	p.exprs.defineColumn(step.Column, defineValue(p.kernel, bound, alwaysFalse, "partition_point(%s, %s, %s)", start.code, end.code, predicate))
}

// emitWindowAggregate aggregates the row ranges of a frame by querying tree.
func emitWindowAggregate(p *pipelineBuilder, tree *segmentTreeBuilder) {
	k := p.kernel
	state := k.src.newName("state")
	k.src.emit("Word %s[%d] = {};", state, tree.state.wordCount)
	view := tree.declareView(k)
	for _, r := range tree.step.Ranges {
		k.src.emit("%s.query(%s, %s, %s);", view, state, p.exprs.compile(r.Start).code, p.exprs.compile(r.End).code)
	}
	p.exprs.defineColumn(tree.step.Aggregate.Column, tree.state.finalize(k, state))
}
