package join

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// CompileProbe returns the step that joins the rows of input with table, for one worker.
func CompileProbe(table *Table, input *eval.DataChunk, rest operator.Continuation) operator.Step {
	input.Worker().BatchSize.LimitForRowBytes(table.rowBytes)
	build := eval.NewBuildChunk(table.rows, table.plan.Build.Columns)
	lookup := newChainLookup(table, input)
	matcher := newPairMatcher(table, lookup.keys, input.DeriveJoined(build, false))
	if isExistenceJoin(table.plan) {
		return newExistenceJoin(lookup, matcher, rest).run
	}
	return newPairJoin(lookup, matcher, build, rest).run
}

// chainLookup evaluates the probe keys, and finds each probe row's chain of candidate build rows.
type chainLookup struct {
	table      *Table
	input      *eval.DataChunk
	evaluators []eval.Evaluator
	// keySlot is set if the key of a bitmap join is a plain column.
	keySlot *eval.Slot
	keys    []*column.Vector
	hashes  []uint64
	// selection holds the input rows that have candidates left, and heads[i] is the next candidate of selection[i].
	selection, heads []int32
}

func newChainLookup(table *Table, input *eval.DataChunk) *chainLookup {
	keys := table.plan.Keys
	l := &chainLookup{table: table, input: input, keys: make([]*column.Vector, len(keys))}
	for _, key := range keys {
		l.evaluators = append(l.evaluators, eval.Compile(input, key.Probe))
	}
	if table.bitmapIndex != nil {
		if key := eval.UnderlyingColumn(keys[0].Probe); key != nil {
			l.keySlot = input.Slot(key)
		}
	}
	return l
}

// findChains fills selection for the current batch, and heads unless the index has no chains.
func (l *chainLookup) findChains() error {
	table, rowCount := l.table, l.input.RowCount()
	if table.rows.Rows == 0 {
		return nil
	}
	if table.bitmapIndex != nil {
		return l.findInBitmap(table.bitmapIndex)
	}
	if err := eval.EvaluateAll(l.keys, l.evaluators); err != nil {
		return err
	}
	l.selection = vecops.SelectAll(l.selection, rowCount)
	if index := table.hashIndex; index != nil {
		l.hashes = index.hasher.HashRows(l.hashes, l.keys, rowCount)
		l.selection, l.heads = index.findChains(removeNullKeys(l.selection, table.plan, l.keys), sliceutil.Resize(l.heads, rowCount), l.hashes)
	} else {
		l.heads = sliceutil.ResizeZeroed(l.heads, rowCount)
	}
	return nil
}

// findInBitmap probes with a table's stored integers where it can, and otherwise evaluates the key.
func (l *chainLookup) findInBitmap(index *bitmapIndex) error {
	l.selection = sliceutil.Resize(l.selection, l.input.RowCount())
	if l.keySlot != nil {
		if block, start, rowIndexes := l.keySlot.StoredIntegers(); block != nil {
			l.selection = block.FilterBitmap(l.selection, start, rowIndexes, &index.bitmap)
			if index.heads != nil {
				l.heads = sliceutil.Resize(l.heads, len(l.selection))
				block.RankInBitmap(l.heads, start, rowIndexes, l.selection, &index.bitmap)
				index.resolveHeads(l.heads)
			}
			return nil
		}
	}
	key, err := l.evaluators[0]()
	if err != nil {
		return err
	}
	l.selection = vecops.RemoveNulls(vecops.SelectInBitmap(l.selection, key.Ints, nil, &index.bitmap), key)
	if index.heads != nil {
		l.heads = sliceutil.Resize(l.heads, len(l.selection))
		vecops.RankInBitmap(l.heads, key.Ints, nil, l.selection, &index.bitmap)
		index.resolveHeads(l.heads)
	}
	return nil
}

// pairMatcher tests candidate pairs for equal keys and for the join's residual conditions.
type pairMatcher struct {
	table     *Table
	probeKeys []*column.Vector
	// Pair i is input row probeRows[i] and build row buildRows[i].
	probeRows, buildRows []int32
	// pairs is the chunk on which conditions is evaluated.
	pairs      *eval.DataChunk
	conditions *eval.ConjunctionFilter
	mismatches []bool
}

func newPairMatcher(table *Table, probeKeys []*column.Vector, pairs *eval.DataChunk) *pairMatcher {
	conditions := eval.NewConjunctionFilter(pairs, table.plan.Conditions...)
	return &pairMatcher{table: table, probeKeys: probeKeys, pairs: pairs, conditions: conditions}
}

// filterPairs reduces probeRows and buildRows to the pairs that match.
func (m *pairMatcher) filterPairs() error {
	if err := m.pairs.Worker().Context.Err(); err != nil || len(m.probeRows) == 0 {
		return err
	}
	if m.table.hashIndex != nil {
		probeRows, buildRows, n := m.probeRows, m.buildRows, 0
		m.mismatches = rowkey.CompareRows(m.mismatches, m.probeKeys, probeRows, m.table.keys, buildRows)
		for i, mismatch := range m.mismatches {
			probeRows[n], buildRows[n] = probeRows[i], buildRows[i]
			n += vecops.BoolToInt(!mismatch)
		}
		m.probeRows, m.buildRows = probeRows[:n], buildRows[:n]
	}
	if len(m.table.plan.Conditions) == 0 || len(m.probeRows) == 0 {
		return nil
	}
	m.pairs.SetRowIndexes(m.probeRows)
	m.pairs.SetBuildRowIndexes(m.buildRows)
	if passed, err := m.conditions.Apply(); !passed {
		m.probeRows, m.buildRows = m.probeRows[:0], m.buildRows[:0]
		return err
	}
	m.probeRows, m.buildRows = m.conditions.Compact(m.probeRows), m.conditions.Compact(m.buildRows)
	return nil
}
