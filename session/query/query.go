package query

import (
	"context"
	"strconv"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/planner/physical"
)

// Producer emits rows. It may run on any goroutine, so it must not use the session.
type Producer func(ctx context.Context, emit column.Emit) error

// Query is an authorized physical plan.
type Query struct {
	Plan   *physical.Plan
	Fields []column.Field
	// Bytes estimates the memory of the plan.
	Bytes int64
	// Profile is nil until the query has run.
	Profile *physical.Profile

	planner *Planner
}

// Run is a Producer whose consumer may block on the client. Until it has emitted a row, the query can be
// restarted to release its memory to another statement.
func (q *Query) Run(ctx context.Context, emit column.Emit) error {
	return q.RunForStorage(ctx, func(batch *column.Batch) error {
		return q.planner.Runtime.Memory.Admission().Deliver(func() error { return emit(batch) })
	})
}

// RunForStorage is Run for a consumer that writes to a table, and so never blocks on the client.
func (q *Query) RunForStorage(ctx context.Context, emit column.Emit) error {
	runtime := &q.planner.Runtime
	ctx = buffer.NewContext(ctx, runtime.Memory)
	defer q.planner.Env.Functions.Execution.BeginRun(ctx, runtime.Memory)()
	runtime.Backend.UpdateRecord(func(r *monitor.Record) { r.AddPlan(q.Plan) })
	leaseMark := runtime.Leases.GetLastSequenceNumber()
	return runtime.Memory.Admission().Run(ctx, func() (err error) {
		if isRestart := q.Profile != nil; isRestart {
			runtime.Leases.CloseSince(leaseMark)
		}
		q.Profile, err = exec.New(runtime.Config).Run(ctx, q.Plan, func(batch *column.Batch) error {
			if err := runtime.Memory.Admission().DisableRestart(); err != nil {
				return err
			}
			runtime.Backend.UpdateRecord(func(r *monitor.Record) { r.Rows += int64(batch.Rows) })
			return emit(batch)
		})
		if q.Profile.Fallback != "" {
			runtime.Backend.UpdateRecord(func(r *monitor.Record) { r.SetFallback(q.Profile.Fallback) })
		}
		return err
	})
}

// FormatTag returns a command tag with a row count, such as "SELECT 3".
func FormatTag(command string, rowCount int64) string {
	return command + " " + strconv.FormatInt(rowCount, 10)
}
