package codegen

import (
	"slices"

	"github.com/gsqld/gsqld/planner/physical"
)

// probeEmitter emits one Probe step into a pipeline.
type probeEmitter struct {
	pipeline *pipelineBuilder
	kernel   *kernelBuilder
	table    *joinTableBuilder
	keys     []value
	// cursor is the variable that iterates over the candidates: a build row index plus one, or 0 at the end.
	cursor string
}

func emitProbe(p *pipelineBuilder, table *joinTableBuilder) {
	e := &probeEmitter{pipeline: p, kernel: p.kernel, table: table}
	for _, key := range table.probe.Keys {
		e.keys = append(e.keys, p.exprs.compile(key.Probe))
	}
	if table.partitionedJoin != nil {
		table.partitionedJoin.openKeyFilter(p, e.keys)
		p.markPerPartition()
	}
	switch table.probe.Kind {
	case physical.Inner:
		e.declareCursor()
		e.openMatchLoop(alwaysTrue)
		p.markFanOut()
	case physical.Outer:
		e.openOuterLoop()
		p.markFanOut()
	case physical.Single:
		e.emitSingleMatch()
	case physical.Semi:
		p.kernel.src.openBlock("if (%s)", e.emitHasMatch())
		p.dropsRows = true
	case physical.Anti:
		p.kernel.src.openBlock("if (%s)", not(e.emitHasMatch()))
		p.dropsRows = true
	case physical.Mark:
		p.exprs.defineColumn(table.probe.Mark, defineBoolean(p.kernel, e.emitHasMatch(), alwaysFalse))
	}
}

// declareCursor sets the cursor to the first candidate.
func (e *probeEmitter) declareCursor() {
	k, layout := e.kernel, e.table.layout
	if layout.Strategy == NestedLoopJoin {
		e.cursor = k.src.declareVariable("u32", k.params.bindInteger(layout.BuildRowCount))
		return
	}
	canMatch := e.table.formatCanMatch(e.keys)
	if layout.Bitmap != nil && !slices.Contains(e.pipeline.pushedBitmaps, e.table) {
		canMatch = and(canMatch, layout.Bitmap.emitContains(k, e.keys[layout.domain.keyIndex]))
	}
	e.cursor = k.src.declareVariable("u32", "0")
	k.src.emitIf(canMatch, func() {
		k.src.emit("%s = global<u32>(%s)[%s];", e.cursor, k.params.bindAddress(layout.Heads), e.table.emitBucket(k, e.keys))
	})
}

// openMatchLoop opens a loop that runs while condition is true, and blocks that only matches enter. It
// returns the variable with the matching build row's index.
func (e *probeEmitter) openMatchLoop(condition string) string {
	k, layout := e.kernel, e.table.layout
	k.src.openBlock("while (%s)", and(e.cursor, condition, "!poller.should_stop()"))
	match := k.src.declareVariable("const u32", e.cursor+" - 1")
	if layout.Strategy == NestedLoopJoin {
		k.src.emit("%s--;", e.cursor)
	} else {
		k.src.emit("%s = next_link(%s, %[1]s);", e.cursor, k.params.bindAddress(layout.Links))
	}
	e.defineBuildColumns(match, alwaysTrue)
	if layout.Strategy == HashJoin {
		for i, key := range e.keys {
			k.src.openBlock("if (%s)", emitNotDistinct(k, key, e.table.keys[i].load(k, match)))
		}
	}
	for _, residual := range e.table.probe.Conditions {
		e.pipeline.exprs.openFilter(residual)
	}
	if layout.TracksMatches {
		k.src.emit("global<u8>(%s)[%s] = 1;", k.params.bindAddress(layout.MatchFlags), match)
	}
	return match
}

func (e *probeEmitter) defineBuildColumns(rowIndex, condition string) {
	e.pipeline.exprs.defineStoredColumns(e.table.probe.Build.Columns, e.table.columns, rowIndex, condition)
}

// emitNextMatch advances to the next match. It returns variables with whether there is one, and its index.
func (e *probeEmitter) emitNextMatch() (found, match string) {
	src := e.kernel.src
	found, match = src.declareVariable("bool", alwaysFalse), src.declareVariable("u32", "0")
	depth := src.depth()
	candidate := e.openMatchLoop(not(found))
	src.emit("%s = true, %s = %s;", found, match, candidate)
	src.closeBlocks(depth)
	return found, match
}

// emitHasMatch returns the condition that the row has a match.
func (e *probeEmitter) emitHasMatch() string {
	if layout := e.table.layout; layout.Strategy == BitmapJoin {
		return layout.Bitmap.emitContains(e.kernel, e.keys[0])
	}
	e.declareCursor()
	found, _ := e.emitNextMatch()
	return found
}

// openOuterLoop runs the rest of the pipeline for each match, or once with NULLs if there is none.
func (e *probeEmitter) openOuterLoop() {
	e.declareCursor()
	isFirst := e.kernel.src.newName("first")
	e.kernel.src.openBlock("for (bool %[1]s = true;; %[1]s = false)", isFirst)
	found, match := e.emitNextMatch()
	e.kernel.src.emit("if (!%s && !%s) break;", found, isFirst)
	e.defineBuildColumns(match, found)
}

// emitSingleMatch joins the row with its only match, or with NULLs. A second match is an error.
func (e *probeEmitter) emitSingleMatch() {
	e.declareCursor()
	found, match := e.emitNextMatch()
	foundSecond, _ := e.emitNextMatch()
	e.kernel.src.emit("if (%s) fail(ctx, FAULT_SECOND_MATCH);", foundSecond)
	e.defineBuildColumns(match, found)
}
