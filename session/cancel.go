package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session/settings"
)

// canceler creates each statement's context, which statement_timeout and other sessions can cancel.
type canceler struct {
	backend  *monitor.Backend
	settings *settings.Store
	// running is the context of the statement being prepared or run, or nil.
	running context.Context
	// parseTime counts against the timeout of a query string's first statement.
	parseTime time.Duration
}

// beginStatement sets running until end is called.
func (c *canceler) beginStatement(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var timer *time.Timer
	if timeout := c.settings.Current.EffectiveStatementTimeout(); timeout > 0 {
		timer = time.AfterFunc(timeout-c.parseTime, func() {
			cancel(sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout"))
		})
	}
	c.running, c.parseTime = ctx, 0
	c.backend.SetStatementCancel(cancel)
	return func() {
		c.running = nil
		c.backend.SetStatementCancel(nil)
		if cancel(nil); timer != nil {
			timer.Stop()
		}
	}
}

// beginScript returns the parent context of a query string's statements, so that a cancellation between two
// of them is not lost.
func (c *canceler) beginScript(ctx context.Context) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.backend.SetScriptCancel(cancel)
	return ctx, func() {
		c.backend.SetScriptCancel(nil)
		cancel(nil)
	}
}

// getContext returns running, or the background context between statements.
func (c *canceler) getContext() context.Context { return cmp.Or(c.running, context.Background()) }

// resolveCause returns the cause of a cancellation, such as the timeout, if err is only its effect, such as a
// failed read from the client.
func (c *canceler) resolveCause(err error) error {
	code := sqlerr.From(err).Code
	if c.running != nil && c.running.Err() != nil && (code == sqlerr.QueryCanceled || code == sqlerr.ConnectionFailure) {
		if cause, isSQLError := errors.AsType[*sqlerr.Error](context.Cause(c.running)); isSQLError {
			return cause
		}
		return context.Canceled
	}
	return err
}
