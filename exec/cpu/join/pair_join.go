package join

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

// pairJoin is an inner, outer or single join. It outputs the matching pairs in order of probe rows,
// about one batch at a time.
type pairJoin struct {
	table   *Table
	lookup  *chainLookup
	matcher *pairMatcher
	output  *eval.DataChunk
	next    operator.Step
	// padder is nil in an inner join.
	padder *outerPadder
}

func newPairJoin(lookup *chainLookup, matcher *pairMatcher, build *eval.DataChunk, rest operator.Continuation) *pairJoin {
	j := &pairJoin{table: lookup.table, lookup: lookup, matcher: matcher}
	if kind := j.table.plan.Kind; kind != physical.Inner {
		j.padder = &outerPadder{atMostOneMatch: kind == physical.Single}
	}
	j.output = lookup.input.DeriveJoined(build, j.padder != nil)
	j.next = rest(j.output)
	return j
}

func (j *pairJoin) run() error {
	table, lookup, rowCount := j.table, j.lookup, j.lookup.input.RowCount()
	if err := lookup.findChains(); err != nil {
		return err
	}
	if j.padder != nil {
		j.padder.reset(rowCount)
	}
	if len(table.next) > rowkey.PrefetchThreshold {
		rowkey.PrefetchChains(table.next, lookup.heads)
	}
	for position := 0; ; {
		position = j.collectCandidates(position)
		if err := j.matcher.filterPairs(); err != nil {
			return err
		}
		if table.plan.TrackMatches {
			table.markMatched(j.matcher.buildRows)
		}
		completedEnd := int32(rowCount)
		if position < len(lookup.selection) {
			completedEnd = lookup.selection[position]
		}
		if err := j.emitPairs(completedEnd); err != nil || position == len(lookup.selection) {
			return err
		}
	}
}

// collectCandidates gives the matcher up to one batch of pairs, starting at lookup.selection[position].
// It returns the position at which to resume.
func (j *pairJoin) collectCandidates(position int) int {
	matcher, selection, heads, next := j.matcher, j.lookup.selection, j.lookup.heads, j.table.next
	if next == nil {
		matcher.probeRows, matcher.buildRows = append(matcher.probeRows[:0], selection...), append(matcher.buildRows[:0], heads...)
		return len(selection)
	}
	probeRows, buildRows, limit := matcher.probeRows[:0], matcher.buildRows[:0], j.output.Worker().BatchSize.MaxRows()
	for ; position < len(selection); position++ {
		row, candidate := selection[position], heads[position]
		for ; candidate != column.NoRow && len(probeRows) < limit; candidate = next[candidate] {
			probeRows, buildRows = append(probeRows, row), append(buildRows, candidate)
		}
		if candidate != column.NoRow {
			heads[position] = candidate
			break
		}
	}
	matcher.probeRows, matcher.buildRows = probeRows, buildRows
	return position
}

// emitPairs passes the matcher's pairs downstream. Input rows before completedEnd have no candidates left.
func (j *pairJoin) emitPairs(completedEnd int32) error {
	probeRows, buildRows := j.matcher.probeRows, j.matcher.buildRows
	if j.padder != nil {
		if err := j.padder.mergeUnmatched(probeRows, buildRows, completedEnd); err != nil {
			return err
		}
		probeRows, buildRows = j.padder.probeRows, j.padder.buildRows
	}
	if len(probeRows) == 0 {
		return nil
	}
	if j.output.SetBuildRowIndexes(buildRows); j.table.next == nil {
		j.output.SetSelection(probeRows)
	} else {
		j.output.SetRowIndexes(probeRows)
	}
	return j.next()
}

// outerPadder adds the NULL-padded rows of an outer join to its matching pairs.
type outerPadder struct {
	atMostOneMatch bool
	// hasMatch has a flag per input row. The unmatched rows before paddedEnd have been output.
	hasMatch             []bool
	paddedEnd            int32
	probeRows, buildRows []int32
}

func (p *outerPadder) reset(rowCount int) {
	p.hasMatch, p.paddedEnd = sliceutil.ResizeZeroed(p.hasMatch, rowCount), 0
}

// mergeUnmatched sets p.probeRows and p.buildRows to the given pairs and the unmatched input rows
// before completedEnd, in order of input rows.
func (p *outerPadder) mergeUnmatched(probeRows, buildRows []int32, completedEnd int32) error {
	p.probeRows, p.buildRows = p.probeRows[:0], p.buildRows[:0]
	for i, row := range probeRows {
		if p.hasMatch[row] && p.atMostOneMatch {
			return sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		p.padUntil(row)
		p.hasMatch[row] = true
		p.probeRows, p.buildRows = append(p.probeRows, row), append(p.buildRows, buildRows[i])
	}
	p.padUntil(completedEnd)
	return nil
}

func (p *outerPadder) padUntil(end int32) {
	for ; p.paddedEnd < end; p.paddedEnd++ {
		if !p.hasMatch[p.paddedEnd] {
			p.probeRows, p.buildRows = append(p.probeRows, p.paddedEnd), append(p.buildRows, column.NoRow)
		}
	}
}
