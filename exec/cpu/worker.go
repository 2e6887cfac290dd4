package cpu

import (
	"context"
	"fmt"

	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/join"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/progress"
	"github.com/gsqld/gsqld/planner/physical"
)

// pipelineWorker is one goroutine's compiled copy of a pipeline.
type pipelineWorker struct {
	pipeline *pipelineExecutor
	index    int
	state    eval.Worker
	meter    *progress.Meter

	// input is the chunk that the source fills, and firstStep processes it.
	input     *eval.DataChunk
	firstStep operator.Step
	localSink operator.LocalSink

	morselIndex     int64
	rowsIn, rowsOut int64
}

// newPipelineWorker returns a worker without steps. The caller defines the source's columns in input,
// and then calls compile.
func newPipelineWorker(ctx context.Context, pipeline *pipelineExecutor, index int) *pipelineWorker {
	stage := pipeline.parent.stage
	maxRows, initialRows := stage.Scheduler.BatchRows, stage.Scheduler.BatchRows
	if sink, ok := stage.Plan.Sink.(*physical.Materialize); ok {
		initialRows = int(min(int64(maxRows), operator.LimitEnd(sink.Limit)))
	}
	w := &pipelineWorker{
		pipeline: pipeline, index: index, meter: progress.Of(ctx),
		state: eval.Worker{Context: ctx, Memory: stage.Memory, BatchSize: eval.NewBatchSizer(initialRows, maxRows)},
	}
	w.input = eval.NewDataChunk(&w.state)
	return w
}

func (w *pipelineWorker) compile() { w.firstStep = w.compileSteps(w.input, w.pipeline.plan.Steps) }

// compileSteps compiles steps, followed by the sink, for the rows of input.
func (w *pipelineWorker) compileSteps(input *eval.DataChunk, steps []physical.Step) operator.Step {
	if len(steps) == 0 {
		w.localSink = w.pipeline.sink.NewLocalSink(input, operator.WorkerID{Pipeline: w.pipeline.plan, Index: w.index})
		_, isVirtual := w.pipeline.plan.Source.(*physical.VirtualScan)
		_, isAggregate := w.pipeline.parent.stage.Plan.Sink.(*physical.Aggregate)
		return func() error {
			// A file reader's strings share large buffers, which a few retained rows would keep alive uncharged.
			if isVirtual && !isAggregate && input.RowCount() < w.input.RowCount()/2 {
				input.CloneStrings()
			}
			w.rowsOut += int64(input.RowCount())
			return w.localSink.Consume(w.morselIndex)
		}
	}
	conditions := collectLeadingConditions(steps)
	rest := func(output *eval.DataChunk) operator.Step {
		return w.compileSteps(output, steps[max(1, len(conditions)):])
	}
	switch step := steps[0].(type) {
	case *physical.Filter:
		return compileFilter(input, conditions, rest)
	case *physical.Project:
		return compileProject(input, step, rest)
	case *physical.Expand:
		return compileExpand(input, step, rest)
	case *physical.Probe:
		return join.CompileProbe(w.pipeline.parent.joinTables[step], input, rest)
	case *physical.WindowValue, *physical.WindowBound, *physical.WindowAggregate:
		result, evaluate := w.pipeline.parent.windowRelations[step].Compile(input)
		return defineColumn(input, result, evaluate, rest)
	default:
		panic(fmt.Sprintf("the CPU engine has no step %T", step))
	}
}

// startBatch starts an input batch of at most availableRows, which the caller then loads.
func (w *pipelineWorker) startBatch(availableRows int64) {
	w.input.StartBatch(w.state.BatchSize.NextRowCount(availableRows))
}

// pushBatch runs the pipeline on the current input batch.
func (w *pipelineWorker) pushBatch() error {
	if err := w.state.Context.Err(); err != nil {
		return err
	}
	rowCount := int64(w.input.RowCount())
	w.rowsIn += rowCount
	w.meter.Add(rowCount)
	return w.firstStep()
}

func (w *pipelineWorker) endMorsel(err error) error { return w.localSink.EndMorsel(w.morselIndex, err) }

func (w *pipelineWorker) reportRowCounts() {
	w.pipeline.rowsIn.Add(w.rowsIn)
	w.pipeline.rowsOut.Add(w.rowsOut)
}
