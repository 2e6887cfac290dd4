package codegen

import (
	"fmt"
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/physical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// Pipeline is a kernel that reads rows [Begin, End) of Source.
type Pipeline struct {
	Kernel     *Kernel
	Source     *Relation
	Begin, End IntegerSlot
	// RowsPerThread is the number of rows that a thread reads at once.
	RowsPerThread int64
	// ScansTable is set if Source is a table, whose columns must be resident or streamed for each run.
	ScansTable bool
	// GroupStage is the number of the stage whose group table is Source, or NoStage. The rows of such a
	// source are its occupied slots, which the kernel counts in Control.
	GroupStage int

	// EstimatedRows is the expected number of output rows. It shrinks in proportion to the actual size
	// of any of LimitingStages, which are stage numbers.
	EstimatedRows  float64
	LimitingStages []int

	// FansOut is set if a source row may give several output rows.
	FansOut bool
	// Discard is set if no row reaches the sink.
	Discard bool
	// PerPartition is set if the pipeline runs once for each partition of the stage's PartitionedJoin.
	PerPartition bool
	// Volatile is set if two runs may give different rows.
	Volatile bool
}

// NoStage is a stage number that refers to no stage.
const NoStage = -1

// pipelineBuilder generates a Pipeline. The source and the steps leave their blocks open, and the sink
// emits the innermost code.
type pipelineBuilder struct {
	layout *Pipeline
	kernel *kernelBuilder
	exprs  exprCompiler
	// maxRows is an upper bound on the source's row count.
	maxRows int64

	// rowIndex is the index of the source row, and copyIndexes has the index of each Expand step.
	rowIndex    value
	copyIndexes []value
	// outputs are the values that the sink consumes.
	outputs []value
	// pushedBitmaps are the joins whose bitmap the scan has already tested.
	pushedBitmaps []*joinTableBuilder
	// dropsRows is set unless each source row gives exactly one output row.
	dropsRows bool
}

// newPipeline starts a kernel over source, which has at most maxRows rows.
func (g *generator) newPipeline(source *Relation, maxRows int64) *pipelineBuilder {
	k := g.newKernel()
	p := &pipelineBuilder{kernel: k, exprs: newExprCompiler(k), maxRows: maxRows, layout: &Pipeline{
		Source: source, Begin: g.slots.newInteger("begin row", 0), End: g.slots.newInteger("end row", 0), RowsPerThread: 1, GroupStage: NoStage,
	}}
	p.rowIndex.Type, p.rowIndex.Range = column.Int8.Type(), column.IntRange(0, max(maxRows, math.MaxInt16+1))
	p.rowIndex.isNull = alwaysFalse
	k.src.emitPrologue("typedef %s Row;", p.rowIndex.registerType())
	return p
}

func (p *pipelineBuilder) finish() *Pipeline {
	p.layout.Kernel, p.layout.Volatile = p.kernel.finish(), p.kernel.volatile
	return p.layout
}

// openRowLoop opens a grid-stride loop over the source rows.
func (p *pipelineBuilder) openRowLoop() {
	k := p.kernel
	k.src.openBlock("for (i64 index = %s + grid_thread(); index < %s && !poller.should_stop(); index += grid_threads())",
		k.params.bindInteger(p.layout.Begin), k.params.bindInteger(p.layout.End))
	p.rowIndex.code = k.src.declareConst("Row", "index")
}

// emitCounter counts the rows that reach this point, in the named field of Control.
func (p *pipelineBuilder) emitCounter(field string) {
	p.kernel.src.emitPrologue("Word %s = 0;", field)
	p.kernel.src.emit("%s++;", field)
	p.kernel.src.emitEpilogue("add_to_counter(ctx->%s, %[1]s);", field)
}

// markFanOut records that a source row may give any number of output rows.
func (p *pipelineBuilder) markFanOut() { p.dropsRows, p.layout.FansOut = true, true }

// markPerPartition records that neither the number nor the order of the rows follows from the source.
func (p *pipelineBuilder) markPerPartition() {
	p.layout.PerPartition = true
	p.markFanOut()
}

// addLimitingStage records that the number of output rows is proportional to the size of s.
func (p *pipelineBuilder) addLimitingStage(s *stageBuilder) {
	if s.buildSideOf == nil { // Otherwise only one partition of s exists at a time.
		p.layout.LimitingStages = append(p.layout.LimitingStages, s.stage.Number)
	}
}

// generatePipeline emits the source and the steps of pipeline, and leaves the kernel open for the sink.
func generatePipeline(s *stageBuilder, pipeline *physical.Pipeline) *pipelineBuilder {
	p, steps := generateSource(s, pipeline)
	for _, step := range steps {
		generateStep(s, p, step)
	}
	p.layout.Discard, p.layout.EstimatedRows = pipeline.Discard, pipeline.EstimatedRows
	if !pipeline.Discard {
		if s.buildSideOf != nil {
			s.buildSideOf.openBuildFilter(p)
		}
		p.emitCounter("output_rows")
	}
	return p
}

// generateSource opens the loop over the pipeline's source. It returns the steps that it has not fused
// into that loop.
func generateSource(s *stageBuilder, pipeline *physical.Pipeline) (*pipelineBuilder, []physical.Step) {
	g := s.generator
	switch source := pipeline.Source.(type) {
	case *physical.TableScan:
		return generateTableScan(s, source, pipeline.Steps)
	case *physical.Series:
		p := g.newPipeline(g.newRelation(source.Count), source.Count)
		p.openRowLoop()
		index := ColumnProperties{Type: p.rowIndex.Type, Range: valuerange.OfSeriesIndex(source.Count)}
		p.exprs.defineColumn(source.Index, defineValue(p.kernel, index, alwaysFalse, "%s", p.rowIndex.code))
		return p, pipeline.Steps
	case *physical.StageScan:
		return generateStageScan(g, source), pipeline.Steps
	case *physical.MatchScan:
		p, table := generateStageScan(g, source.Probe.Build), joinTableFor(s, source.Probe)
		if table.layout.Partitioned {
			p.markPerPartition()
		}
		matched := fmt.Sprintf("global<u8>(%s)[%s]", p.kernel.params.bindAddress(table.layout.MatchFlags), p.rowIndex.code)
		p.exprs.defineColumn(source.Matched, defineBoolean(p.kernel, matched, alwaysFalse))
		return p, pipeline.Steps
	default:
		panic(fmt.Sprintf("no kernel code for %T", source))
	}
}

func generateStageScan(g *generator, scan *physical.StageScan) *pipelineBuilder {
	input := g.stages[scan.Stage.Number]
	if input.inPlaceGroups != nil {
		p, outputs := generateGroupScan(input, input.inPlaceGroups)
		for i, index := range scan.Indexes {
			p.exprs.defineColumn(scan.Columns[i], outputs[index])
		}
		return p
	}
	p := g.newPipeline(input.layout.Output, MaxRelationRows)
	p.addLimitingStage(input)
	p.openRowLoop()
	p.exprs.defineStoredColumns(scan.Columns, g.scannedColumns(scan), p.rowIndex.code, alwaysTrue)
	return p
}

// generateStep emits the code that step runs for one row.
func generateStep(s *stageBuilder, p *pipelineBuilder, step physical.Step) {
	switch step := step.(type) {
	case *physical.Filter:
		p.exprs.openFilter(step.Condition)
		p.dropsRows = true
	case *physical.Project:
		p.exprs.defineColumn(step.Column, p.exprs.compile(step.Value))
	case *physical.Expand:
		emitExpand(p, step)
	case *physical.Probe:
		if emitProbe(p, joinTableFor(s, step)); step.Kind == physical.Inner || step.Kind == physical.Semi {
			p.addLimitingStage(s.generator.stages[step.Build.Stage.Number])
		}
	case *physical.WindowValue:
		emitWindowValue(s.generator, p, step)
	case *physical.WindowBound:
		emitWindowBound(s.generator, p, step)
	case *physical.WindowAggregate:
		emitWindowAggregate(p, segmentTreeFor(s, step))
	default:
		panic(fmt.Sprintf("no kernel code for %T", step))
	}
}

func emitExpand(p *pipelineBuilder, step *physical.Expand) {
	k := p.kernel
	count, counter := p.exprs.compile(step.Count), k.src.newName("copy")
	k.src.openBlock("for (i64 %[1]s = 0; %s && %[1]s < %[3]s && !poller.should_stop(); %[1]s++)", counter, not(count.isNull), count.code)
	index := defineValue(k, ColumnProperties{Type: step.Index.T, Range: valuerange.OfExpandIndex(count.Range)}, alwaysFalse, "%s", counter)
	p.exprs.defineColumn(step.Index, index)
	p.copyIndexes = append(p.copyIndexes, index)
	p.markFanOut()
}

// sinkInputs returns the pipelines whose rows reach the sink.
func sinkInputs(pipelines []*pipelineBuilder) (inputs []*pipelineBuilder) {
	for _, p := range pipelines {
		if !p.layout.Discard {
			inputs = append(inputs, p)
		}
	}
	return inputs
}

// outputProperties returns the properties that hold for each output in every pipeline.
func outputProperties(pipelines []*pipelineBuilder) []ColumnProperties {
	pipelines = sinkInputs(pipelines)
	merged := make([]ColumnProperties, len(pipelines[0].outputs))
	for i := range merged {
		merged[i] = pipelines[0].outputs[i].ColumnProperties
		for _, p := range pipelines[1:] {
			merged[i] = merged[i].union(p.outputs[i].ColumnProperties)
		}
	}
	return merged
}
