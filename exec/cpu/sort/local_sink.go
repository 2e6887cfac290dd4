package sort

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// localSink buffers one worker's rows in its localSortState.
type localSink struct {
	sink  *sink
	state *localSortState
	// selected holds the rows of input that pass the top-N threshold, so that only they are materialized.
	input, selected *eval.DataChunk
	slots           []*eval.Slot
	firstKey        *eval.Slot
	entries         []entry
	selection       []int32
	// clonedColumns indexes the columns whose strings a top-N sort clones.
	clonedColumns []int
}

func (s *sink) NewLocalSink(input *eval.DataChunk, worker operator.WorkerID) operator.LocalSink {
	l := &localSink{sink: s, state: &s.localStates[worker.Index], input: input, selected: input.Derive()}
	l.slots = l.selected.Slots(s.columns)
	for i, c := range s.columns {
		if s.topN > 0 && operator.MustCloneStrings(worker.Pipeline, c) {
			l.clonedColumns = append(l.clonedColumns, i)
		}
	}
	if len(s.plan.Keys) > 0 {
		l.firstKey = input.Slot(s.plan.Keys[0].Column)
	}
	return l
}

func (l *localSink) EndMorsel(_ int64, err error) error { return err }

func (l *localSink) Consume(morselIndex int64) error {
	state, topN := l.state, l.sink.topN
	l.selection = vecops.SelectAll(l.selection, l.input.RowCount())
	if state.threshold != nil && l.firstKey != nil {
		if l.filterByThreshold(); len(l.selection) == 0 {
			return nil
		}
	}
	l.selected.SetSelection(l.selection)
	batch := &column.Batch{Columns: vecops.NewVectors(l.sink.types)}
	eval.AppendRows(batch, l.selected, l.slots)
	for _, i := range l.clonedColumns {
		vecops.CloneStrings(batch.Columns[i])
	}
	if topN > 0 {
		batch.Columns[len(l.slots)].Ints = slices.Repeat([]int64{morselIndex}, batch.Rows)
	}
	state.batches, state.rowCount = append(state.batches, morselBatch{morselIndex, batch}), state.rowCount+batch.Rows
	if err := state.account.Grow(batch.Bytes()); err != nil {
		return err
	}
	if topN == 0 || state.rowCount < 2*topN+l.sink.stage.Scheduler.BatchRows {
		return nil
	}
	return l.truncateToTopN()
}

// truncateToTopN sorts the buffered rows, keeps the first topN, and updates the threshold.
func (l *localSink) truncateToTopN() error {
	state, topN := l.state, l.sink.topN
	vectors, permutation, err := l.sink.sortBatches(l.input.Worker().Context, state.batches, &state.account)
	if err != nil {
		return err
	}
	top := column.GatherBatch(vectors, permutation[:topN])
	state.batches, state.rowCount = []morselBatch{{state.batches[0].morselIndex, top}}, topN
	state.threshold = top.Slice(topN-1, topN).Columns
	return state.account.Resize(top.Bytes())
}

// filterByThreshold removes from selection the rows whose first digit of the first key sorts after the
// threshold's. That test is cheap and rejects most rows.
func (l *localSink) filterByThreshold() {
	key, threshold := l.sink.bindKeys(l.state.threshold)[0], []entry{{}}
	thresholdIsNull, depth := key.values.IsNull(0), firstDigit
	if thresholdIsNull {
		depth = nullDigit
	}
	key.loadDigits(threshold, depth)
	key.values, l.entries = l.firstKey.Vector(), sliceutil.Resize(l.entries, l.input.RowCount())
	for i := range l.entries {
		l.entries[i].row = int32(i)
	}
	key.loadDigits(l.entries, depth)
	n := 0
	for i, e := range l.entries {
		passes := e.digit <= threshold[0].digit
		if key.values.IsNull(i) {
			passes = thresholdIsNull || key.nullsFirst
		}
		l.selection[n] = e.row
		n += vecops.BoolToInt(passes)
	}
	l.selection = l.selection[:n]
}
