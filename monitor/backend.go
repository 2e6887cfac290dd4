package monitor

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// State is the state column of pg_stat_activity.
type State string

// The states of a session.
const (
	Active                  State = "active"
	Idle                    State = "idle"
	IdleInTransaction       State = "idle in transaction"
	IdleInFailedTransaction State = "idle in transaction (aborted)"
)

// Backend is the part of a session that other sessions observe and signal. It is safe for concurrent use.
type Backend struct {
	monitor     *Monitor
	pid         int32
	userID      uint32
	user        string
	address     netip.AddrPort
	started     time.Time
	reservation *buffer.SessionReservation
	// alive is canceled when the session is closed or terminated.
	alive     context.Context
	terminate context.CancelCauseFunc

	mu       sync.Mutex
	activity activity
	// cancelStatement cancels the running statement, and cancelScript the query string that contains it.
	// Either may be nil.
	cancelStatement, cancelScript context.CancelCauseFunc
}

// activity describes a session's current or most recent request.
type activity struct {
	state                          State
	stateChanged, transactionStart time.Time
	statement                      Record
	// hasExecuted is set if the request has executed a statement, and not only parsed or bound one.
	hasExecuted bool
}

// PID returns the session's number in pg_stat_activity.
func (b *Backend) PID() int32 { return b.pid }

// Alive returns a context that is canceled when the session is closed or terminated.
func (b *Backend) Alive() context.Context { return b.alive }

// Close unregisters the backend.
func (b *Backend) Close() {
	b.terminate(nil)
	b.monitor.backends.remove(b.pid)
}

// BeginRequest marks the session active. record has the request's text, role and application.
func (b *Backend) BeginRequest(record Record, startsTransaction bool) {
	record.PID, record.UserID, record.Started = b.pid, b.userID, time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	a := &b.activity
	if !a.hasExecuted && a.statement.text == record.text && a.statement.Code == "" {
		record.Duration = a.statement.Duration // Execute includes the time of its Parse and Bind.
	}
	if startsTransaction {
		a.transactionStart = record.Started
	}
	a.state, a.stateChanged, a.statement, a.hasExecuted = Active, record.Started, record, false
}

// RequestOutcome is the result of a request, and the session's state after it.
type RequestOutcome struct {
	State       State
	Application string
	// HasExecuted is false for a Parse or a Bind, which enters the history only if it fails.
	HasExecuted bool
	// Error is nil after a success.
	Error       *sqlerr.Error
	SkipHistory bool
}

// EndRequest publishes the outcome of the current request, and adds its record to the history.
func (b *Backend) EndRequest(outcome RequestOutcome) {
	b.mu.Lock()
	a := &b.activity
	a.state, a.stateChanged, a.hasExecuted = outcome.State, time.Now(), outcome.HasExecuted
	a.statement.Duration += a.stateChanged.Sub(a.statement.Started)
	if a.statement.Application = outcome.Application; outcome.Error != nil {
		a.statement.Code = outcome.Error.Code
	}
	record := a.statement
	b.mu.Unlock()

	if outcome.Error != nil {
		record.setError(outcome.Error)
		if record.Code == sqlerr.InternalError {
			b.monitor.config.Log.Error(record.Error, "pid", record.PID, "query", record.Query(), "detail", outcome.Error.Detail)
		}
	}
	if (outcome.HasExecuted || outcome.Error != nil) && !outcome.SkipHistory {
		b.monitor.history.add(record)
	}
}

// UpdateRecord modifies the record of the current request. A running plan may call it.
func (b *Backend) UpdateRecord(update func(*Record)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	update(&b.activity.statement)
}

func (b *Backend) getActivity() activity {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.activity
}

// SetStatementCancel registers the running statement's cancel function, or nil. A terminated backend calls it at once.
func (b *Backend) SetStatementCancel(cancel context.CancelCauseFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.alive.Err() != nil && cancel != nil {
		cancel(context.Cause(b.alive))
	}
	b.cancelStatement = cancel
}

// SetScriptCancel registers the cancel function of a whole query string, or nil.
func (b *Backend) SetScriptCancel(cancel context.CancelCauseFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cancelScript = cancel
}

// cancel cancels the running request, and no later one. cause is nil for pg_cancel_backend.
func (b *Backend) cancel(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, cancel := range []context.CancelCauseFunc{b.cancelStatement, b.cancelScript} {
		if cancel != nil {
			cancel(cause)
		}
	}
}

// Terminate ends the session and its running statement. The client receives cause as a FATAL error.
func (b *Backend) Terminate(cause error) {
	b.terminate(cause)
	b.cancel(cause)
}

// NewAdminShutdownError returns the error of a session that an administrator or a shutdown has terminated.
func NewAdminShutdownError() *sqlerr.Error {
	return sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")
}
