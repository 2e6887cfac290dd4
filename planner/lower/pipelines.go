package lower

import (
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/physical"
)

// openPipelines is the pipelines that produce a node's rows and have no sink yet.
type openPipelines []*physical.Pipeline

// appendSteps appends steps to each pipeline that does not discard its rows.
func (f openPipelines) appendSteps(steps ...physical.Step) openPipelines {
	for _, pipeline := range f {
		if !pipeline.Discard {
			pipeline.Steps = append(pipeline.Steps, steps...)
		}
	}
	return f
}

func (f openPipelines) estimateRows() float64 {
	total := 0.0
	for _, pipeline := range f {
		if !pipeline.Discard {
			total += pipeline.EstimatedRows
		}
	}
	return total
}

// scaleEstimates scales the pipelines' cardinality estimates so that they sum to rows.
func (f openPipelines) scaleEstimates(rows float64) openPipelines {
	factor := rows / f.estimateRows()
	for _, pipeline := range f {
		if !pipeline.Discard {
			pipeline.EstimatedRows *= factor
		}
	}
	return f
}

// asStageScan returns f's source if f only scans a stage.
func (f openPipelines) asStageScan() (*physical.StageScan, bool) {
	scan, ok := f[0].Source.(*physical.StageScan)
	return scan, ok && len(f) == 1 && len(f[0].Steps) == 0
}

// scansAggregate reports whether f scans the result of an aggregation, which is unordered.
func (f openPipelines) scansAggregate() bool {
	scan, ok := f[0].Source.(*physical.StageScan)
	return ok && len(f) == 1 && generic.Is[*physical.Aggregate](scan.Stage.Sink)
}

func (f openPipelines) toStage(sink physical.Sink, columns []*expr.Column) *physical.Stage {
	return &physical.Stage{Pipelines: f, Sink: sink, Columns: columns, EstimatedRows: f.estimateRows()}
}

func (f openPipelines) materialize(columns []*expr.Column, ordered bool) *physical.Stage {
	return f.toStage(&physical.Materialize{Ordered: ordered && !f.scansAggregate(), Limit: physical.Unlimited()}, columns)
}

func newPipeline(source physical.Source) openPipelines {
	return openPipelines{{Source: source, EstimatedRows: 1}}
}

// NewMaterializeStage returns a stage that applies steps to source and stores columns, in order.
func NewMaterializeStage(source physical.Source, steps []physical.Step, columns []*expr.Column, estimatedRows float64) *physical.Stage {
	return newPipeline(source).scaleEstimates(estimatedRows).appendSteps(steps...).materialize(columns, true)
}
