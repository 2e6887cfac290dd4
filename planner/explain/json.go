package explain

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"time"

	"github.com/gsqld/gsqld/planner/physical"
)

// The document of EXPLAIN (FORMAT JSON). The embedded pointers are set only with ANALYZE.
type (
	planJSON struct {
		Stages []stageJSON `json:"stages"`
		*deviceJSON
	}
	deviceJSON struct {
		Device   string  `json:"device"`
		Compile  float64 `json:"compile_ms"`
		Transfer float64 `json:"transfer_ms"`
	}
	stageJSON struct {
		Number        int     `json:"stage"`
		Inputs        []int   `json:"inputs"`
		Engine        string  `json:"engine"`
		Reason        string  `json:"reason,omitempty"`
		EstimatedRows float64 `json:"estimated_rows"`
		*actualJSON
		Strategies []string       `json:"strategies,omitempty"`
		Pipelines  []pipelineJSON `json:"pipelines"`
	}
	pipelineJSON struct {
		Operators     []string `json:"operators"`
		EstimatedRows float64  `json:"estimated_rows"`
		*actualJSON
		*readJSON
	}
	actualJSON struct {
		Rows int64   `json:"rows"`
		Time float64 `json:"time_ms"`
	}
	readJSON struct {
		Rows  int64 `json:"rows_read"`
		Bytes int64 `json:"bytes_read,omitzero"`
	}
)

// FormatJSON returns the plan as a JSON document. profile is nil without ANALYZE.
func FormatJSON(plan *physical.Plan, profile *physical.Profile) (string, error) {
	f := newFormatter()
	var document planJSON
	for _, stage := range plan.Stages {
		document.Stages = append(document.Stages, newStageJSON(stage, profile, f))
	}
	if profile != nil && profile.Device != "" {
		document.deviceJSON = &deviceJSON{profile.Device, toMilliseconds(profile.Compile), toMilliseconds(profile.Transfer)}
	}
	text, err := json.Marshal(document, jsontext.WithIndent("  "))
	return string(text), err
}

func newStageJSON(stage *physical.Stage, profile *physical.Profile, f *formatter) stageJSON {
	s := stageJSON{Number: stage.Number + 1, Engine: "gpu", EstimatedRows: roundEstimate(stage.EstimatedRows)}
	if stage.Engine == physical.CPU {
		s.Engine, s.Reason = "cpu", stage.Reason
	}
	for _, input := range stage.Inputs() {
		s.Inputs = append(s.Inputs, input.Number+1)
	}
	for _, pipeline := range stage.Pipelines {
		s.Pipelines = append(s.Pipelines, pipelineJSON{Operators: f.formatPipeline(stage, pipeline), EstimatedRows: roundEstimate(pipeline.EstimatedRows)})
	}
	if profile == nil {
		return s
	}
	measured := profile.Stages[stage.Number]
	s.actualJSON, s.Strategies = &actualJSON{measured.Rows, toMilliseconds(measured.Time)}, measured.Strategies
	if measured.FellBack {
		s.Engine, s.Reason = "cpu", profile.Fallback
	}
	for i, p := range measured.Pipelines {
		if s.Engine == "cpu" {
			p.BytesIn = estimateStoredBytes(stage.Pipelines[i].Source, p.RowsIn)
		}
		s.Pipelines[i].actualJSON = &actualJSON{p.RowsOut, toMilliseconds(p.Time)}
		s.Pipelines[i].readJSON = &readJSON{p.RowsIn, p.BytesIn}
	}
	return s
}

// estimateStoredBytes returns the stored size of the scanned columns for rows rows, or 0 if source is
// not a table scan. The CPU engine reads the stored blocks in place, and does not count bytes itself.
func estimateStoredBytes(source physical.Source, rows int64) int64 {
	scan, isTable := source.(*physical.TableScan)
	if !isTable || scan.Table.Rows == 0 {
		return 0
	}
	stored := 0
	for _, segment := range scan.Table.Segments {
		for _, index := range scan.Indexes {
			block := segment.Blocks[index]
			stored += block.StoredBytes()
		}
	}
	return int64(float64(stored) * float64(rows) / float64(scan.Table.Rows))
}

// roundEstimate rounds estimate to a finite integer, because JSON has no infinity.
func roundEstimate(estimate float64) float64 { return math.Round(min(estimate, math.MaxFloat64)) }

func toMilliseconds(d time.Duration) float64 { return float64(d.Nanoseconds()) / 1e6 }
