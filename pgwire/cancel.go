package pgwire

import (
	"context"
	"sync"
	"time"
)

// cancelState is the part of a connection that other goroutines access.
type cancelState struct {
	// ctx is canceled by terminate, with the cause, when the connection must close.
	ctx       context.Context
	terminate context.CancelCauseFunc

	mu sync.Mutex
	// idle is set while no request is in progress.
	idle bool
	// cancelFunc cancels the running statement, if any.
	cancelFunc context.CancelFunc
}

func (c *conn) setIdle(idle bool) (was bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	was, c.idle = c.idle, idle
	return was
}

func (c *conn) isIdle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.idle
}

// wakeIfIdle unblocks the read of an idle connection's next request.
func (c *conn) wakeIfIdle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle {
		_ = c.socket.SetReadDeadline(time.Now())
	}
}

// newStatementContext returns the context that cancelStatement cancels, and the function to call when the
// statement ends.
func (c *conn) newStatementContext() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancelFunc = cancel
	return ctx, cancel
}

// cancelStatement cancels the running statement. It has no effect on later statements.
func (c *conn) cancelStatement() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancelFunc != nil {
		c.cancelFunc()
	}
}
