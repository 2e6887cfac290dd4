// Package operator defines the interfaces between the pipelines of exec/cpu and its operators, and the
// resources that a stage gives them.
//
// Execution is push-based. A streaming operator is a Step, which processes the current batch of its
// input chunk and calls the next Step. A pipeline breaker is a Sink.
package operator

import (
	"context"
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// Step runs one streaming operator, and everything downstream of it, on the current batch of its input chunk.
type Step func() error

// Continuation compiles the remainder of a pipeline for output, the chunk that an operator fills.
type Continuation func(output *eval.DataChunk) Step

// Sink consumes the rows of all the pipelines of a stage. It holds the state that workers share.
type Sink interface {
	// NewLocalSink returns the state through which one worker passes the rows of input. Local sinks
	// with the same worker.Index are never in use at the same time.
	NewLocalSink(input *eval.DataChunk, worker WorkerID) LocalSink
	// Finalize emits the remaining output, after the last pipeline has finished.
	Finalize(ctx context.Context) error
}

// LocalSink is one worker's state in a Sink, for one pipeline.
type LocalSink interface {
	// Consume takes the current batch of the input chunk. morselIndex gives the stage's row order.
	Consume(morselIndex int64) error
	// EndMorsel is called after each morsel with its error, if any. A non-nil result stops the stage.
	EndMorsel(morselIndex int64, err error) error
}

// WorkerID identifies one worker of one pipeline.
type WorkerID struct {
	Pipeline *physical.Pipeline
	// Index is less than the scheduler's Workers.
	Index int
}

// StageContext is the plan and the resources that the operators of one stage share.
type StageContext struct {
	Plan      *physical.Stage
	Scheduler morsel.Scheduler
	Memory    *accounting.Tracker
	Hasher    rowkey.Hasher
	Profile   *physical.StageProfile
	// Emit receives the stage's output.
	Emit column.Emit
}

// RecordStrategy adds the name of an operator's algorithm to the profile, for EXPLAIN ANALYZE.
func (s *StageContext) RecordStrategy(name string) {
	if !s.Plan.InRecursiveLoop || !slices.Contains(s.Profile.Strategies, name) {
		s.Profile.Strategies = append(s.Profile.Strategies, name)
	}
}

// LimitEnd returns OFFSET plus LIMIT, saturated at math.MaxInt64.
func LimitEnd(limit physical.LimitOffset) int64 {
	if limit.Count == physical.NoLimit || limit.Count > math.MaxInt64-limit.Offset {
		return math.MaxInt64
	}
	return limit.Offset + limit.Count
}

// ColumnTypes returns the type of each of columns.
func ColumnTypes(columns []*expr.Column) []column.Type {
	types := make([]column.Type, len(columns))
	for i, c := range columns {
		types[i] = c.T
	}
	return types
}

// ColumnIndex returns the index of target in columns, or -1.
func ColumnIndex(columns []*expr.Column, target *expr.Column) int {
	return slices.IndexFunc(columns, func(c *expr.Column) bool { return c.ID == target.ID })
}
