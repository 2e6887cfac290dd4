package join

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/physical"
)

// existenceJoin is a semi, anti or mark join.
type existenceJoin struct {
	table   *Table
	lookup  *chainLookup
	matcher *pairMatcher
	// A mark join sets mark in its input chunk. The others select the rows of output.
	mark   *eval.Slot
	output *eval.DataChunk
	next   operator.Step

	// hasMatch has a flag per input row.
	hasMatch  []bool
	selection []int32
}

func newExistenceJoin(lookup *chainLookup, matcher *pairMatcher, rest operator.Continuation) *existenceJoin {
	j := &existenceJoin{table: lookup.table, lookup: lookup, matcher: matcher}
	if plan := j.table.plan; plan.Kind == physical.Mark {
		j.output, j.mark = lookup.input, lookup.input.Define(plan.Mark)
	} else {
		j.output = lookup.input.Derive()
	}
	j.next = rest(j.output)
	return j
}

func (j *existenceJoin) run() error {
	if err := j.lookup.findChains(); err != nil {
		return err
	}
	kind := j.table.plan.Kind
	candidatesAlwaysMatch := j.table.hashIndex == nil && len(j.table.plan.Conditions) == 0
	if candidatesAlwaysMatch && kind == physical.Semi {
		return j.emitRows(j.lookup.selection)
	}
	j.hasMatch = sliceutil.ResizeZeroed(j.hasMatch, j.lookup.input.RowCount())
	if candidatesAlwaysMatch {
		j.setMatched(j.lookup.selection)
	} else if err := j.findFirstMatches(); err != nil {
		return err
	}
	if kind != physical.Mark {
		j.selection = vecops.SelectFlags(j.selection, j.hasMatch, kind == physical.Semi)
		return j.emitRows(j.selection)
	}
	marks := j.mark.Allocate().Ints
	for row, hasMatch := range j.hasMatch {
		marks[row] = column.BoolInt(hasMatch)
	}
	return j.next()
}

func (j *existenceJoin) setMatched(rows []int32) {
	hasMatch := j.hasMatch
	for _, row := range rows {
		hasMatch[row] = true
	}
}

func (j *existenceJoin) emitRows(selection []int32) error {
	if len(selection) == 0 {
		return nil
	}
	j.output.SetSelection(selection)
	return j.next()
}

// findFirstMatches fills hasMatch. Each round tests up to twice as many candidates per row as the last,
// and only for rows without a match, so a long chain is not traversed after its first match.
func (j *existenceJoin) findFirstMatches() error {
	matcher, selection, heads := j.matcher, j.lookup.selection, j.lookup.heads
	for quota := 1; len(selection) > 0; quota = max(1, min(2*quota, j.table.batchRows/max(len(selection), 1))) {
		probeRows, buildRows := matcher.probeRows[:0], matcher.buildRows[:0]
		for i, row := range selection {
			candidate := heads[i]
			for tested := 0; tested < quota && candidate != column.NoRow; tested++ {
				probeRows, buildRows, candidate = append(probeRows, row), append(buildRows, candidate), j.table.nextInChain(candidate)
			}
			heads[i] = candidate
		}
		matcher.probeRows, matcher.buildRows = probeRows, buildRows
		if err := matcher.filterPairs(); err != nil {
			return err
		}
		j.setMatched(matcher.probeRows)
		n := 0
		for i, row := range selection {
			selection[n], heads[n] = row, heads[i]
			n += vecops.BoolToInt(!j.hasMatch[row]) & vecops.BoolToInt(heads[i] != column.NoRow)
		}
		selection, heads = selection[:n], heads[:n]
	}
	return nil
}
