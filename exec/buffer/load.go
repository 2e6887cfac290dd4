package buffer

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// A load consumes its input, so it cannot be preempted and restarted. Loads that each held part of what they
// need would have to fail, so a load is admitted with all that it needs to make progress: LoadBytes of credit.
// It takes more only with TryGrowOptional, or for a row that is unusually large.
//
// A load that blocks on its client for loadIdleTimeout is suspended: it releases its unspent credit, and is
// admitted again when data arrives. Admission waits while the loads would exceed getLoadLimit together.
// Readmission restores at most what the load held before, so the load that was admitted last still fits, and
// queued loads never wait only for each other. They can wait for a client that is itself blocked on a queued
// load, which loadDeadlockTimeout resolves.

const (
	loadIdleTimeout = 20 * time.Millisecond
	// loadDeadlockTimeout is how long a load stays queued while no other load runs.
	loadDeadlockTimeout = time.Minute
)

type loadState int

const (
	loadQueued loadState = iota
	loadRunning
	loadSuspended
)

// loadAdmission admits, suspends and readmits a statement in RunLoad.
type loadAdmission struct {
	pool      *pool
	statement *Admission
	idleTimer *time.Timer
	// suspended receives the statement's reserved bytes, credit included, when idleTimer has fired.
	suspended chan int64

	// The pool's mutex guards the rest.
	state loadState
	// claimedBytes counts toward getLoadLimit from admission until the credit is acquired.
	claimedBytes int64
}

// LoadBytes returns the memory that RunLoad guarantees. Readers and writers size their buffers by it.
func (b *Budget) LoadBytes() int64 {
	const minBytes, maxBytes, limitDivisor = 4 << 20, 128 << 20, 64
	if b.Limit() == 0 {
		return maxBytes
	}
	return min(max(b.pool.limit/limitDivisor, min(minBytes, b.pool.limit/4)), maxBytes)
}

// getLoadLimit returns the limit on the total of all loads, which leaves memory for other statements.
func (p *pool) getLoadLimit() int64 { return p.limit - p.limit/4 }

// RunLoad waits until LoadBytes of budget, which is from ForStatement, can be reserved, and then calls work once.
// While work runs, the statement's reservations can always grow to that total without waiting.
// Admission.Deliver may wait for readmission.
func RunLoad(ctx context.Context, budget *Budget, work func() error) error {
	if budget.Limit() == 0 {
		return work()
	}
	statement := budget.admission
	return statement.RunOnce(ctx, func() error {
		l := &loadAdmission{pool: budget.pool, statement: statement, suspended: make(chan int64, 1)}
		statement.load.Store(l)
		defer statement.load.Store(nil)
		defer l.releaseCredit()
		// The headroom lets a suspended load resume when new ones have filled the limit.
		if err := statement.Run(ctx, func() error { return l.admit(ctx, budget.LoadBytes(), budget.LoadBytes()) }); err != nil {
			return err
		}
		l.pool.mutex.Lock()
		statement.requiredBytes = 0 // The statements that are queued behind this one need not wait for its end.
		statement.restartDisabled.Store(true)
		l.pool.mutex.Unlock()
		l.pool.wakeWaiters()
		return work()
	})
}

// admit waits until creditBytes and headroomBytes fit in getLoadLimit, and then acquires creditBytes.
func (l *loadAdmission) admit(ctx context.Context, creditBytes, headroomBytes int64) error {
	lastProgress := time.Now()
	l.setState(loadQueued)
	err := l.statement.await(ctx, func() (bool, error) {
		totalBytes, counts := l.pool.sumLoads()
		switch {
		// Oversized rows can leave the total above the limit with every load queued.
		case totalBytes+creditBytes+headroomBytes <= l.pool.getLoadLimit(), counts[loadRunning]+counts[loadSuspended] == 0:
			l.state, l.claimedBytes = loadRunning, creditBytes
			return true, nil
		case counts[loadRunning] > 0:
			lastProgress = time.Now()
		case time.Since(lastProgress) > loadDeadlockTimeout:
			return false, sqlerr.New(sqlerr.OutOfMemory, "out of memory").
				WithDetail("Loads may hold %d MB in all, and %d loads that hold it have received no data for %s.",
					l.pool.getLoadLimit()>>20, counts[loadSuspended], loadDeadlockTimeout).
				WithHint("Start the server with a larger --memory, or keep fewer COPY statements open.")
		}
		return false, nil
	})
	if err == nil {
		err = l.statement.budget.acquire(creditBytes)
	}
	if err != nil {
		l.setState(loadQueued)
		return err
	}
	l.statement.credit.Add(creditBytes)
	l.statement.creditLimit.Store(l.statement.budget.LoadBytes())
	l.setState(loadRunning)
	return nil
}

// sumLoads returns the bytes of all loads, and their number in each loadState. It requires the mutex.
func (p *pool) sumLoads() (totalBytes int64, counts [loadSuspended + 1]int) {
	for _, statement := range p.statements {
		if l := statement.load.Load(); l != nil {
			totalBytes += statement.reservedBytes.Load() + l.claimedBytes
			counts[l.state]++
		}
	}
	return totalBytes, counts
}

func (l *loadAdmission) setState(state loadState) {
	l.pool.mutex.Lock()
	defer l.pool.mutex.Unlock()
	l.state, l.claimedBytes = state, 0
}

// readInput calls read, and suspends the load from loadIdleTimeout until read returns.
func (l *loadAdmission) readInput(read func() error) error {
	if l.idleTimer == nil {
		l.idleTimer = time.AfterFunc(loadIdleTimeout, func() {
			reservedBytes := l.statement.reservedBytes.Load()
			l.setState(loadSuspended)
			l.releaseCredit()
			l.suspended <- reservedBytes
		})
	} else {
		l.idleTimer.Reset(loadIdleTimeout)
	}
	defer l.idleTimer.Stop() // read may panic.
	readErr := read()
	if l.idleTimer.Stop() {
		return readErr
	}
	releasedBytes := <-l.suspended - l.statement.reservedBytes.Load()
	if readErr != nil && !errors.Is(readErr, io.EOF) {
		return readErr
	}
	if err := l.admit(l.statement.ctx, min(max(releasedBytes, 0), l.statement.budget.LoadBytes()), 0); err != nil {
		return err
	}
	return readErr
}

func (l *loadAdmission) releaseCredit() {
	l.statement.creditLimit.Store(0)
	l.statement.budget.release(l.statement.credit.Swap(0))
}

// spendCredit takes up to bytes from the credit, and returns the amount taken.
func (a *Admission) spendCredit(bytes int64) int64 {
	for a != nil {
		credit := a.credit.Load()
		if spent := max(min(credit, bytes), 0); spent == 0 || a.credit.CompareAndSwap(credit, credit-spent) {
			return spent
		}
	}
	return 0
}

// refillCredit adds up to bytes to the credit, and returns the amount added.
func (a *Admission) refillCredit(bytes int64) int64 {
	added := min(bytes, a.creditLimit.Load()-a.credit.Load())
	if added <= 0 {
		return 0
	}
	a.credit.Add(added)
	return added
}
