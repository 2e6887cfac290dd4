package function

import (
	"context"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// A call is made cancelable if one string argument has longValueBytes, or all together have longBatchBytes.
const longValueBytes, longBatchBytes = 8 << 10, 1 << 20

const maxValueBytes = 1<<30 - 4

// ExecutionContext connects a statement's function calls to its cancellation context and memory accounting, during
// both constant folding and execution.
type ExecutionContext struct {
	// constantReservation is charged for the large strings that constant folding puts in the plan.
	constantReservation *buffer.SessionReservation
	phase               atomic.Pointer[executionPhase]
}

type executionPhase struct {
	ctx context.Context
	// budget is nil during planning.
	budget *buffer.Budget
}

// NewExecutionContext returns the execution context of a statement that is planned under ctx.
func NewExecutionContext(ctx context.Context, constants *buffer.SessionReservation) *ExecutionContext {
	o := &ExecutionContext{constantReservation: constants}
	o.phase.Store(&executionPhase{ctx: ctx})
	return o
}

// BeginRun switches from planning to execution: calls use ctx and are charged to budget until endRun is called.
func (o *ExecutionContext) BeginRun(ctx context.Context, budget *buffer.Budget) (endRun func()) {
	before := o.phase.Swap(&executionPhase{ctx, budget})
	return func() { o.phase.Store(before) }
}

// Context returns the statement's context. A body polls it if its running time is superlinear in its
// arguments.
func (env *Env) Context() context.Context {
	if env == nil || env.Execution == nil {
		return context.Background()
	}
	return env.Execution.phase.Load().ctx
}

// WithResultEstimate returns o with bytes as the EstimateResultBytes of its functions.
func WithResultEstimate(bytes func(args []*column.Vector, row int) int64, o Overload) Overload {
	build := o.Build
	o.Build = func(env *Env, args []Arg) (*Function, error) {
		f, err := build(env, args)
		if err == nil {
			f.EstimateResultBytes = bytes
		}
		return f, err
	}
	return o
}

// MakeCancelable wraps f.Eval so that a long call is cancelable and a large result is charged to the statement.
func (env *Env) MakeCancelable(f *Function) {
	takesStrings := slices.ContainsFunc(f.Args, func(t column.Type) bool { return t.Physical() == column.PhysicalString })
	if env == nil || env.Execution == nil || f.Eval == nil || f.Volatile || !takesStrings {
		return
	}
	body := f.Eval
	f.Eval = func(args []*column.Vector, out *column.Vector) error {
		if f.EstimateResultBytes == nil && !mayTakeLong(args) || env.usesSession(f) {
			return body(args, out)
		}
		var estimatedBytes int64
		for row := 0; f.EstimateResultBytes != nil && row < out.Len(); row++ {
			if bytes := f.EstimateResultBytes(args, row); bytes > 0 && bytes < maxValueBytes { // The body refuses a larger one.
				estimatedBytes += bytes
			}
		}
		return env.Execution.callCancelable(body, args, out, min(estimatedBytes, MaxBatchBytes))
	}
}

func mayTakeLong(args []*column.Vector) bool {
	all, bits := 0, 0
	for _, arg := range args {
		for _, s := range arg.Strings {
			all, bits = all+len(s), bits|len(s)
		}
	}
	return bits >= longValueBytes || all >= longBatchBytes
}

// usesSession reports whether f may read mutable session state.
func (env *Env) usesSession(f *Function) bool {
	return f.Result.ID.Element().IsOIDAlias() || slices.ContainsFunc(env.Extra, func(o Overload) bool { return o.Name == f.Name })
}

func (o *ExecutionContext) callCancelable(body Body, args []*column.Vector, out *column.Vector, estimatedBytes int64) error {
	current := o.phase.Load()
	if estimatedBytes < longValueBytes {
		estimatedBytes = 0
	}
	var err error
	if current.budget == nil {
		err = o.constantReservation.Grow(current.ctx, estimatedBytes)
	} else { // From the call's end on, the engine accounts for the result.
		reserved := current.budget.NewReservation()
		defer reserved.Release()
		err = reserved.Grow(estimatedBytes)
	}
	if err != nil {
		return err
	}
	argCopies, result := make([]*column.Vector, len(args)), column.NewVector(out.Type, out.Len())
	for i, arg := range args {
		argCopies[i] = &column.Vector{Type: arg.Type}
		argCopies[i].AppendVector(arg)
	}
	if err := RunCancelable(current.ctx, func() error { return body(argCopies, result) }); err != nil {
		return err
	}
	out.Reset(0)
	out.AppendVector(result)
	if excessBytes := int64(result.StringBytes()) - estimatedBytes; current.budget == nil && excessBytes >= longValueBytes {
		return o.constantReservation.Grow(current.ctx, excessBytes)
	}
	return nil
}

// RunCancelable runs fn on a new goroutine and returns when fn finishes or ctx ends. In the latter case fn keeps
// running and its result is discarded, so it must not modify anything that the caller uses after an error.
func RunCancelable(ctx context.Context, fn func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer sqlerr.Recover(&err)
		debug.SetPanicOnFault(true) // A string may lie in a table's file, which only the caller keeps mapped.
		err = fn()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
