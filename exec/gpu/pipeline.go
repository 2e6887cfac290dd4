package gpu

import (
	"errors"
	"math"

	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/internal/progress"
	"github.com/gsqld/gsqld/planner/physical"
)

// pipelineRunner launches a codegen.Pipeline over ranges of its source, and profiles it.
type pipelineRunner struct {
	stage   *stageRunner
	layout  *codegen.Pipeline
	profile *physical.PipelineProfile
	// estimatedRows and fansOut start as the layout's, and change with the number of hash partitions.
	estimatedRows float64
	fansOut       bool
}

func newPipelineRunner(s *stageRunner, layout *codegen.Pipeline, profile *physical.PipelineProfile) *pipelineRunner {
	return &pipelineRunner{stage: s, layout: layout, profile: profile, estimatedRows: layout.EstimatedRows, fansOut: layout.FansOut}
}

func (p *pipelineRunner) sourceRowCount() int64 {
	return p.stage.query.program.slots.integer(p.layout.Source.RowCount)
}

// run processes the source rows [begin, end), and returns when the kernel has ended. begin must be a
// multiple of codegen.VectorRows.
func (p *pipelineRunner) run(begin, end int64) error {
	if !p.layout.ScansTable {
		return p.launchAndWait(begin, end)
	}
	q := p.stage.query
	start := q.launcher.now()
	scan, err := q.tables.startScan(p.layout.Source)
	if q.launcher.recordTransfer(start); err != nil {
		return err
	}
	defer scan.Close()
	if !scan.IsStreaming() {
		return p.launchAndWait(begin, end)
	}
	p.stage.recordStrategy("streamed scan")
	start, kernelTime := q.launcher.now(), p.profile.Time
	err = scan.ForEachChunk(q.ctx, begin, end, p.launchAndWait)
	q.launcher.recordTransfer(start.Add(p.profile.Time - kernelTime))
	return err
}

func (p *pipelineRunner) launchAndWait(begin, end int64) error {
	q := p.stage.query
	start, before := q.launcher.now(), q.control.state
	if err := launchPipeline(&q.program, p.layout, begin, end); err != nil {
		return errors.Join(err, q.launcher.stream.Wait())
	}
	err := q.control.synchronize()
	rowsRead := end - begin
	if p.layout.GroupStage != codegen.NoStage {
		rowsRead = q.control.state.GroupRows - before.GroupRows
		q.profile.Stages[p.layout.GroupStage].Rows = p.profile.RowsIn + rowsRead
	}
	progress.Of(q.ctx).AddOnGPU(rowsRead)
	p.profile.RowsIn += rowsRead
	p.profile.BytesIn += p.layout.Source.StoredBytes(end - begin)
	p.profile.RowsOut += q.control.state.OutputRows - before.OutputRows
	p.profile.Time += q.launcher.now().Sub(start)
	return err
}

// launchPipeline queues the kernel of pipeline for the source rows [begin, end).
func launchPipeline(program *programInstance, pipeline *codegen.Pipeline, begin, end int64) error {
	program.slots.setInteger(pipeline.Begin, begin)
	program.slots.setInteger(pipeline.End, end)
	return program.launch(pipeline.Kernel, ceilDiv(end-begin, pipeline.RowsPerThread))
}

func runInOrder(pipelines []*pipelineRunner, run func(*pipelineRunner) error) error {
	for _, p := range pipelines {
		if err := run(p); err != nil {
			return err
		}
	}
	return nil
}

// adjustEstimate returns estimatedRows, scaled down if an earlier stage produced far fewer rows than expected.
func (p *pipelineRunner) adjustEstimate() float64 {
	const tolerance = 2
	factor := 1.0
	for _, number := range p.layout.LimitingStages {
		s := p.stage.query.stages[number]
		factor = min(factor, tolerance*float64(s.outputRowCount())/max(s.stage.EstimatedRows, 1))
	}
	return factor * p.estimatedRows
}

// cardinality describes the number of rows that some pipelines give their sink.
type cardinality struct {
	estimatedRows float64
	// sourceRows is the total size of their sources, which is an upper bound unless fansOut is set.
	sourceRows int64
	fansOut    bool
}

// estimateCardinality requires the sources of pipelines to be computed.
func estimateCardinality(pipelines []*pipelineRunner) (c cardinality) {
	for _, p := range pipelines {
		if !p.layout.Discard {
			c.estimatedRows += p.adjustEstimate()
			c.sourceRows += min(p.sourceRowCount(), math.MaxInt64-c.sourceRows)
			c.fansOut = c.fansOut || p.fansOut
		}
	}
	return c
}

// clamp returns rowCount, or the upper bound on the cardinality if that is less.
func (c cardinality) clamp(rowCount float64) int64 {
	if !c.fansOut {
		rowCount = min(rowCount, float64(c.sourceRows))
	}
	return int64(min(rowCount, codegen.MaxRelationRows))
}
