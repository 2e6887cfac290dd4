package monitor

import (
	"cmp"
	"strings"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

// maxRecordedBytes limits the recorded text of a statement, and of its error.
const maxRecordedBytes = 4096

// Record describes one request: a query string or an Execute message.
type Record struct {
	ID                int64
	PID               int32
	UserID            uint32
	User, Application string
	Started           time.Time
	// Duration excludes the waits for the client between Parse, Bind and Execute.
	Duration time.Duration
	// Fallback is the reason why a stage did not run on the GPU.
	Fallback string
	Rows     int64
	// Code and Error are empty after a success.
	Code  sqlerr.Code
	Error string

	// text may contain a password.
	text string
	// unparsed is set until the text has been parsed, and if it or a query that it exports fails to parse.
	unparsed     bool
	onCPU, onGPU bool
}

// Query returns a prefix of the statement's text, with passwords redacted.
func (r *Record) Query() string { return RedactPassword(r.text) }

// Engine returns "cpu", "gpu", "gpu+cpu", or "" if no plan ran.
func (r *Record) Engine() string {
	switch {
	case r.onGPU && r.onCPU:
		return "gpu+cpu"
	case r.onGPU:
		return "gpu"
	case r.onCPU:
		return "cpu"
	default:
		return ""
	}
}

// AddPlan records the engines of the plan's stages, and the first reason why one is on the CPU.
func (r *Record) AddPlan(plan *physical.Plan) {
	for _, stage := range plan.Stages {
		if stage.Engine == physical.GPU {
			r.onGPU = true
		} else {
			r.onCPU, r.Fallback = true, cmp.Or(r.Fallback, stage.Reason)
		}
	}
}

// SetExportedPlan records the plan of an exported query, replacing that of the CPU query which calls the export.
func (r *Record) SetExportedPlan(plan *physical.Plan) {
	r.onCPU, r.Fallback = false, ""
	r.AddPlan(plan)
}

// SetFallback records that a plan moved to the CPU at run time.
func (r *Record) SetFallback(reason string) { r.onCPU, r.Fallback = true, reason }

// truncateText returns at most maxRecordedBytes of text, without retaining a longer string.
func truncateText(text string) string {
	if len(text) > maxRecordedBytes {
		text = strings.Clone(text[:maxRecordedBytes])
	}
	return strings.ToValidUTF8(text, "")
}
