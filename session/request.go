package session

import (
	"context"
	"unicode/utf8"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session/settings"
)

// requestRunner wraps each protocol request: it publishes the request in the monitor, turns a panic into an
// error, and aborts the transaction after an error.
type requestRunner struct {
	backend      *monitor.Backend
	leases       *ipcexport.Holder
	settings     *settings.Store
	transactions *transactionManager
	canceler     *canceler
	// reservation holds the memory of a long text and of large constants until the request ends.
	reservation *buffer.SessionReservation

	// hasExecuted is set once the current request has executed a statement, and not only prepared one.
	hasExecuted, skipHistory bool
}

// runParsed runs a request whose text has already been parsed.
func (r *requestRunner) runParsed(text string, handle func() error) error {
	var record monitor.Record
	record.SetText(text)
	return r.run(record, text, handle)
}

// runUnparsed runs a request whose text is withheld from the monitor until handle calls parser.parseAndPublish.
func (r *requestRunner) runUnparsed(text string, handle func() error) error {
	var record monitor.Record
	record.WithholdText()
	return r.run(record, text, handle)
}

func (r *requestRunner) run(record monitor.Record, text string, handle func() error) error {
	record.User, record.Application = r.settings.Current.Identity.User, r.settings.Current.ApplicationName
	r.backend.BeginRequest(record, r.transactions.tx == nil)
	r.hasExecuted = false
	defer r.reservation.Release()
	err := context.Cause(r.backend.Alive())
	if err == nil {
		err = recoverPanic(handle)
	}
	if err == nil {
		r.publishOutcome(nil)
		return nil
	}
	failure := *sqlerr.From(r.canceler.resolveCause(err))
	if failure.Position > 0 {
		failure.Position = utf8.RuneCountInString(text[:min(failure.Position-1, len(text))]) + 1
	}
	r.transactions.abort()
	r.publishOutcome(&failure)
	return &failure
}

func (r *requestRunner) publishOutcome(failure *sqlerr.Error) {
	state := monitor.Idle
	switch r.transactions.getStatus() {
	case InBlock:
		state = monitor.IdleInTransaction
	case Failed:
		state = monitor.IdleInFailedTransaction
	}
	r.backend.EndRequest(monitor.RequestOutcome{
		State: state, Application: r.settings.Current.ApplicationName, HasExecuted: r.hasExecuted, Error: failure, SkipHistory: r.skipHistory,
	})
}

// runStatement runs one statement of a request under its own timeout. If it fails, the leases that it created
// are closed, because the client may never have received their IDs.
func (r *requestRunner) runStatement(ctx context.Context, execute func(context.Context) error) error {
	defer r.canceler.beginStatement(ctx)()
	r.hasExecuted = true
	leaseMark := r.leases.GetLastSequenceNumber()
	err := r.canceler.running.Err()
	if err == nil {
		err = recoverPanic(func() error { return execute(r.canceler.running) })
	}
	if err == nil {
		return nil
	}
	r.leases.CloseSince(leaseMark)
	return r.canceler.resolveCause(err)
}

// recoverPanic calls fn, and returns a panic or a memory fault in it as an error.
func recoverPanic(fn func() error) (err error) {
	defer sqlerr.Recover(&err)
	sqlerr.TrapFaults()
	return fn()
}
