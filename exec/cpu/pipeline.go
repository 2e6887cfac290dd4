package cpu

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/progress"
	"github.com/gsqld/gsqld/planner/physical"
)

// pipelineExecutor schedules the morsels of one pipeline.
type pipelineExecutor struct {
	parent          *stageExecutor
	plan            *physical.Pipeline
	sink            operator.Sink
	rowsIn, rowsOut atomic.Int64
}

func (e *stageExecutor) runPipeline(ctx context.Context, plan *physical.Pipeline, sink operator.Sink,
	profile *physical.PipelineProfile,
) error {
	p := &pipelineExecutor{parent: e, plan: plan, sink: sink}
	if plan.Discard {
		p.sink = discardSink{}
		// The morsel indexes that the stage's sink receives must have no gap.
		defer func(index int64) { e.nextMorselIndex = index }(e.nextMorselIndex)
	}
	defer func(start time.Time) {
		*profile = physical.PipelineProfile{RowsIn: p.rowsIn.Load(), RowsOut: p.rowsOut.Load(), Time: time.Since(start)}
	}(time.Now())
	if scan, ok := plan.Source.(*physical.VirtualScan); ok {
		return p.scanVirtual(ctx, scan)
	}
	source, err := e.openSource(ctx, plan)
	if err != nil {
		return err
	}
	p.rowsIn.Add(source.prunedRowCount)
	if progress.Of(ctx).Add(source.prunedRowCount); source.rowCount() == 0 {
		return nil
	}
	return p.scanMorsels(ctx, source)
}

func (p *pipelineExecutor) buildJoinTables(ctx context.Context, estimatedSourceRows int64) error {
	for _, step := range p.plan.Steps {
		if probe, ok := step.(*physical.Probe); ok {
			if _, err := p.parent.getJoinTable(ctx, probe, estimatedSourceRows); err != nil {
				return err
			}
		}
	}
	return nil
}

// scanMorsels runs the pipeline on all rows of source, in parallel.
func (p *pipelineExecutor) scanMorsels(ctx context.Context, source *source) error {
	rowCount := source.rowCount()
	if err := p.buildJoinTables(ctx, rowCount); err != nil {
		return err
	}
	morselRows := p.chooseMorselRows(rowCount)
	firstIndex, morselCount := p.parent.nextMorselIndex, (rowCount-1)/morselRows+1
	p.parent.nextMorselIndex += morselCount
	workerCount := int(min(int64(p.parent.stage.Scheduler.Workers), morselCount))
	var claimed atomic.Int64
	return morsel.RunParallel(ctx, workerCount, func(ctx context.Context, workerIndex int) (err error) {
		w := newPipelineWorker(ctx, p, workerIndex)
		load := source.attach(w.input)
		w.compile()
		defer w.reportRowCounts()
		for i := claimed.Add(1) - 1; i < morselCount && err == nil; i = claimed.Add(1) - 1 {
			w.morselIndex = firstIndex + i
			start := i * morselRows
			end := start + min(morselRows, rowCount-start)
			for row := start; row < end && err == nil; row += int64(w.input.RowCount()) {
				segment, offset, remaining := source.locateRow(row)
				if source.rowBytes != nil {
					w.state.BatchSize.LimitForRowBytes(source.rowBytes(segment))
				}
				w.startBatch(min(remaining, end-row))
				load(segment, offset)
				err = w.pushBatch()
			}
			err = w.endMorsel(err)
		}
		return err
	})
}

// chooseMorselRows divides the morsel size by the pipeline's expected fan-out, so that a few source
// rows with many matches are still distributed over the workers.
func (p *pipelineExecutor) chooseMorselRows(sourceRows int64) int64 {
	fanOut := 1.0
	for _, step := range p.plan.Steps {
		if probe, ok := step.(*physical.Probe); ok && len(probe.Keys) == 0 {
			fanOut *= float64(max(p.parent.joinTables[probe].Rows().Rows, 1))
		}
	}
	if estimated := p.plan.EstimatedRows / float64(sourceRows); estimated > fanOut {
		fanOut = estimated
	}
	scheduler := p.parent.stage.Scheduler
	defaultRows, balancedRows := int64(scheduler.MorselRows()), sourceRows/int64(4*scheduler.Workers)
	return min(defaultRows, max(1, balancedRows, int64(float64(defaultRows)/fanOut)))
}

// discardSink is the sink of a pipeline that runs only to set a join's match flags.
type discardSink struct{}

func (d discardSink) NewLocalSink(*eval.DataChunk, operator.WorkerID) operator.LocalSink { return d }
func (discardSink) Finalize(context.Context) error                                       { return nil }
func (discardSink) Consume(int64) error                                                  { return nil }
func (discardSink) EndMorsel(_ int64, err error) error                                   { return err }
