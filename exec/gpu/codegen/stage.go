package codegen

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// stageBuilder generates the layout of one stage, and records how other stages use its output.
type stageBuilder struct {
	generator *generator
	stage     *physical.Stage
	layout    *Stage
	consumers []*stageBuilder

	pipelines []*pipelineBuilder
	// The stage's pipelines share the table of a probe and the tree of a window aggregate.
	joinTables   []*joinTableBuilder
	segmentTrees []*segmentTreeBuilder

	// partitionedJoin is the join that the stage may partition, and buildSideOf the one that it builds.
	partitionedJoin, buildSideOf *partitionedJoinBuilder
	// inPlaceGroups is set if the consumer reads the groups from this table.
	inPlaceGroups *groupTableBuilder
}

func newStageBuilders(g *generator, plan *physical.Plan) []*stageBuilder {
	stages := make([]*stageBuilder, len(plan.Stages))
	for i, stage := range plan.Stages {
		stages[i] = &stageBuilder{generator: g, stage: stage, layout: &Stage{}}
	}
	for _, s := range stages {
		for _, input := range s.stage.Inputs() {
			stages[input.Number].consumers = append(stages[input.Number].consumers, s)
		}
	}
	return stages
}

// generate emits the stage's kernels and completes its layout.
func (s *stageBuilder) generate() {
	if s.stage.Engine != physical.GPU {
		s.layout.Output = s.generator.newRelation(0, HostProperties(s.stage)...)
		return
	}
	if table := findInPlaceTable(s); table != nil {
		s.layout.Output, s.layout.Sink = table, &TableSink{}
		s.markInPlace()
		return
	}
	for _, pipeline := range s.stage.Pipelines {
		p := generatePipeline(s, pipeline)
		s.pipelines, s.layout.Pipelines = append(s.pipelines, p), append(s.layout.Pipelines, p.layout)
	}
	switch sink := s.stage.Sink.(type) {
	case *physical.Materialize:
		s.layout.Output, s.layout.Sink = generateMaterialize(s, sink)
	case *physical.Aggregate:
		s.layout.Output, s.layout.Sink = generateAggregate(s, sink)
	case *physical.Sort:
		s.layout.Output, s.layout.Sink = generateSort(s, sink)
	default:
		panic(fmt.Sprintf("no kernel code for %T", sink))
	}
}

// HostProperties returns the properties of the columns of a stage that runs on the CPU. It has not run
// when kernels are generated, so only its types are known.
func HostProperties(stage *physical.Stage) []ColumnProperties {
	columns := make([]ColumnProperties, len(stage.Columns))
	for i, c := range stage.Columns {
		columns[i] = TypeProperties(c.T, true)
	}
	return columns
}

func (s *stageBuilder) addStrategy(strategy string) {
	if !slices.Contains(s.layout.Strategies, strategy) {
		s.layout.Strategies = append(s.layout.Strategies, strategy)
	}
}

func (s *stageBuilder) markInPlace() {
	s.layout.InPlace = true
	s.addStrategy("read in place")
}

// isDownloaded reports whether the output is the query's result or an input of a CPU stage.
func (s *stageBuilder) isDownloaded() bool {
	return len(s.consumers) == 0 || slices.ContainsFunc(s.consumers, func(c *stageBuilder) bool { return c.stage.Engine == physical.CPU })
}

// lastUse returns the number of the last stage whose run may read the output.
func (s *stageBuilder) lastUse() (last int) {
	for _, consumer := range s.consumers {
		last = max(last, consumer.inputsLiveUntil())
	}
	return last
}

// inputsLiveUntil returns the number of the stage after whose run the inputs of s are dead, even if the
// query falls back to the CPU.
func (s *stageBuilder) inputsLiveUntil() int {
	if s.buildSideOf != nil || s.inPlaceGroups != nil {
		return s.consumers[0].inputsLiveUntil()
	}
	return s.stage.Number
}

// accessCounts counts the ways in which one stage reads another's relation.
type accessCounts struct{ scans, lookups int }

func countAccesses(consumer, input *physical.Stage) (counts accessCounts) {
	var seen []physical.Step
	for _, p := range consumer.Pipelines {
		if scan, ok := p.Source.(*physical.StageScan); ok && scan.Stage == input {
			counts.scans++
		}
		for _, step := range p.Steps {
			if scan := physical.GetStageScan(step); scan != nil && scan.Stage == input && !slices.Contains(seen, step) {
				seen, counts.lookups = append(seen, step), counts.lookups+1
			}
		}
	}
	return counts
}

// indexOfColumn returns the index of c in columns, or -1.
func indexOfColumn(columns []*expr.Column, c *expr.Column) int {
	return slices.IndexFunc(columns, func(other *expr.Column) bool { return other.ID == c.ID })
}
