package physical

import "math"

// EstimateRowsRead estimates the rows that all of the plan's pipelines read from their sources.
func (p *Plan) EstimateRowsRead() int64 {
	var rows float64
	for _, stage := range p.Stages {
		for _, pipeline := range stage.Pipelines {
			switch source := pipeline.Source.(type) {
			case *TableScan:
				rows += float64(source.Table.Rows)
			case *VirtualScan:
				rows += float64(source.Relation.EstimatedRows)
			case *Series:
				rows += float64(source.Count)
			case *StageScan:
				rows += source.Stage.EstimatedRows
			case *MatchScan:
				rows += source.Probe.Build.Stage.EstimatedRows
			}
		}
	}
	return int64(min(rows, math.MaxInt64/2))
}
