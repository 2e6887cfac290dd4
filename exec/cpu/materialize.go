package cpu

import (
	"context"
	"errors"
	"sync"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/physical"
)

// errLimitReached stops a stage that has emitted all the rows that its LIMIT allows.
var errLimitReached = errors.New("the row count of LIMIT is reached")

// materializeSink copies rows into batches and streams them to the stage's consumer.
type materializeSink struct {
	stage   *operator.StageContext
	plan    *physical.Materialize
	types   []column.Type
	reorder *morsel.ReorderBuffer

	mutex sync.Mutex // held during Emit
	// rowsSeen includes the rows that OFFSET skipped.
	rowsSeen int64
	// err is the error that ended the stream.
	err error
}

func newMaterializeSink(stage *operator.StageContext, plan *physical.Materialize) *materializeSink {
	s := &materializeSink{stage: stage, plan: plan, types: operator.ColumnTypes(stage.Plan.Columns)}
	s.reorder = morsel.NewReorderBuffer(stage.Scheduler, stage.Memory, s.emitWithinLimit)
	return s
}

// emitWithinLimit applies OFFSET and LIMIT to the next batch of the stream, and emits the remaining rows.
func (s *materializeSink) emitWithinLimit(batch *column.Batch) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err != nil {
		return s.err
	}
	rowCount, end := int64(batch.Rows), operator.LimitEnd(s.plan.Limit)
	from, to := max(s.plan.Limit.Offset-s.rowsSeen, 0), min(end-s.rowsSeen, rowCount)
	s.rowsSeen += rowCount
	switch {
	case from == 0 && to == rowCount:
		s.err = s.stage.Emit(batch)
	case from < to:
		s.err = s.stage.Emit(batch.Slice(int(from), int(to)))
	}
	if s.err == nil && s.rowsSeen >= end {
		s.err = errLimitReached
	}
	return s.err
}

func (s *materializeSink) Finalize(context.Context) error { return nil }

func (s *materializeSink) NewLocalSink(input *eval.DataChunk, _ operator.WorkerID) operator.LocalSink {
	return &materializeLocalSink{sink: s, input: input, slots: input.Slots(s.stage.Plan.Columns)}
}

type materializeLocalSink struct {
	sink  *materializeSink
	input *eval.DataChunk
	slots []*eval.Slot
	// pending coalesces small batches.
	pending *column.Batch
}

func (l *materializeLocalSink) Consume(morselIndex int64) error {
	if l.pending == nil {
		l.pending = &column.Batch{Columns: vecops.NewVectors(l.sink.types)}
	}
	eval.AppendRows(l.pending, l.input, l.slots)
	if l.pending.Rows < l.input.Worker().BatchSize.MaxRows()/2 && l.sink.plan.Limit.Count == physical.NoLimit {
		return nil
	}
	return l.flush(morselIndex)
}

func (l *materializeLocalSink) flush(morselIndex int64) error {
	batch := l.pending
	l.pending = nil
	switch {
	case batch == nil:
		return nil
	case l.sink.plan.Ordered:
		return l.sink.reorder.Add(l.input.Worker().Context, morselIndex, batch)
	default:
		return l.sink.emitWithinLimit(batch)
	}
}

func (l *materializeLocalSink) EndMorsel(morselIndex int64, err error) error {
	if err == nil {
		err = l.flush(morselIndex)
	}
	if l.sink.plan.Ordered {
		return l.sink.reorder.End(l.input.Worker().Context, morselIndex, err)
	}
	return err
}
