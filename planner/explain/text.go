// Package explain formats plans: a physical plan as the text or JSON of EXPLAIN, and a logical tree for
// the tests of rewrite rules. The JSON keys are a public interface, which the console reads.
package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/physical"
)

// FormatText returns the lines of EXPLAIN. Stages are in execution order, and a pipeline's operators in
// data-flow order. profile is nil without ANALYZE.
func FormatText(plan *physical.Plan, profile *physical.Profile) []string {
	w := textWriter{formatter: newFormatter()}
	for _, stage := range plan.Stages {
		w.writeStage(stage, profile)
	}
	if profile != nil && profile.Device != "" {
		w.writeLine(0, "Device: %s", profile.Device)
		w.writeLine(0, "Kernel compilation: %s", formatMilliseconds(profile.Compile))
		w.writeLine(0, "Transfers: %s", formatMilliseconds(profile.Transfer))
		w.writeLine(0, "Bytes read: %d", sumTableBytes(plan, profile))
	}
	return w.lines
}

func sumTableBytes(plan *physical.Plan, profile *physical.Profile) (bytes int64) {
	for _, stage := range plan.Stages {
		for i, pipeline := range stage.Pipelines {
			if generic.Is[*physical.TableScan](pipeline.Source) {
				bytes += profile.Stages[stage.Number].Pipelines[i].BytesIn
			}
		}
	}
	return bytes
}

// textWriter accumulates indented lines.
type textWriter struct {
	formatter *formatter
	lines     []string
}

func (w *textWriter) writeLine(depth int, format string, args ...any) {
	w.lines = append(w.lines, strings.Repeat("  ", depth)+fmt.Sprintf(format, args...))
}

func (w *textWriter) writeStage(stage *physical.Stage, profile *physical.Profile) {
	engine, actual := "on GPU", ""
	if stage.Engine == physical.CPU {
		engine = "on CPU: " + stage.Reason
	}
	var stageProfile physical.StageProfile
	if profile != nil {
		stageProfile = profile.Stages[stage.Number]
		actual = fmt.Sprintf(" (actual rows=%d time=%s)", stageProfile.Rows, formatMilliseconds(stageProfile.Time))
		if stageProfile.FellBack {
			engine = "on CPU: " + profile.Fallback
		}
	}
	w.writeLine(0, "Stage %d  (estimated rows=%.0f)%s", stage.Number+1, stage.EstimatedRows, actual)
	for i, pipeline := range stage.Pipelines {
		if profile != nil {
			p := stageProfile.Pipelines[i]
			actual = fmt.Sprintf(" (actual rows=%d of %d read, time=%s)", p.RowsOut, p.RowsIn, formatMilliseconds(p.Time))
		}
		w.writeLine(1, "Pipeline %s  (estimated rows=%.0f)%s", engine, pipeline.EstimatedRows, actual)
		for _, operator := range w.formatter.formatPipeline(stage, pipeline) {
			w.writeLine(2, "%s", operator)
		}
	}
	if len(stageProfile.Strategies) > 0 {
		w.writeLine(1, "Strategies: %s", strings.Join(stageProfile.Strategies, ", "))
	}
}

func formatMilliseconds(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000) }
