package buffer

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// A statement's host memory is not known in advance, so all are admitted at once, and a conflict is resolved
// when one cannot grow. Priority goes first to statements that cannot restart, then to those whose session
// has reserved bytes, then to older ones.
//
// A statement that cannot grow waits for those of lower priority, which end or are preempted. If it needs
// the memory of a higher one, it is preempted itself: it releases everything and restarts when enough is
// free. If it cannot restart, it waits, or fails if the higher one is also waiting.

const (
	// stallTimeout is how long a statement may block on its client before others stop waiting for it.
	stallTimeout = time.Second
	// stallPollInterval is how often a waiter checks for stalled statements, since no event signals them.
	stallPollInterval = stallTimeout / 4
)

// Admission is one statement's state in admission control. It runs the statement's work, and decides whether a
// reservation that does not fit waits, restarts the statement, or fails.
type Admission struct {
	pool *pool
	// budget is the handle that charges this statement.
	budget *Budget

	reservedBytes   atomic.Int64
	restartDisabled atomic.Bool
	// deliveringSince is in Unix nanoseconds, and 0 between deliveries.
	deliveringSince atomic.Int64
	// waiterCount is the number of the statement's goroutines in await.
	waiterCount atomic.Int32
	// restartable is set inside Run.
	restartable atomic.Bool
	// credit is the part of reservedBytes that RunLoad has prepaid and no reservation uses. Released memory
	// refills it up to creditLimit.
	credit, creditLimit atomic.Int64
	// load is nil outside RunLoad.
	load atomic.Pointer[loadAdmission]
	// session is the reservation of the statement's session, or nil.
	session *SessionReservation

	// The pool's mutex guards the rest. ctx is nil outside Run and RunOnce.
	ctx context.Context
	// requiredBytes is the total that the statement requested when it was last preempted. preempted is set
	// from then until it restarts.
	requiredBytes int64
	preempted     bool
}

// isStalled requires the pool's mutex. A load that is queued for readmission stays stalled, since the
// running load that it waits for must not wait for it.
func (a *Admission) isStalled() bool {
	since, l := a.deliveringSince.Load(), a.load.Load()
	isWaitingForMemory := a.waiterCount.Load() > 0 && (l == nil || l.state != loadQueued)
	return since != 0 && !isWaitingForMemory && time.Since(time.Unix(0, since)) > stallTimeout
}

func (a *Admission) hasSessionBytes() bool {
	return a.session != nil && a.session.own.reservedBytes.Load() > 0
}

// newAdmission returns the Admission of a new statement, with its budget. session may be nil.
func newAdmission(p *pool, session *SessionReservation) *Admission {
	a := &Admission{pool: p, session: session}
	a.budget = &Budget{pool: p, admission: a}
	return a
}

// Run calls work, and calls it again after each preemption, which cannot occur after DisableRestart.
// Inside another Run it only calls work.
func (a *Admission) Run(ctx context.Context, work func() error) error {
	return a.RunOnce(ctx, func() error {
		if a.pool.limit <= 0 || !a.restartable.CompareAndSwap(false, true) {
			return work()
		}
		defer a.restartable.Store(false)
		for {
			err := work()
			if err == nil || sqlerr.From(err).Code != sqlerr.OutOfMemory || !a.isPreempted() {
				return err
			}
			if err := a.await(ctx, func() (bool, error) { return a.tryResume(), nil }); err != nil {
				return err
			}
		}
	})
}

// RunOnce calls work exactly once. As in Run, its reservations wait for other statements, and others wait
// for it. A Run inside it can still be restarted, so work must hold no memory when it starts one.
func (a *Admission) RunOnce(ctx context.Context, work func() error) error {
	if a.pool.limit > 0 && a.register(ctx) {
		defer a.unregister()
	}
	return work()
}

// DisableRestart must precede an effect that a restart of Run would repeat. It fails if another of the
// statement's goroutines has been preempted, since the statement must then restart.
func (a *Admission) DisableRestart() error {
	if !a.restartDisabled.Load() && !a.tryDisableRestart() {
		return a.pool.newOutOfMemoryError()
	}
	return nil
}

// Deliver calls DisableRestart and then send, which may wait for a client. In RunLoad, calls must not overlap.
func (a *Admission) Deliver(send func() error) error {
	if err := a.DisableRestart(); err != nil {
		return err
	}
	defer a.beginDelivery()()
	if own := a.load.Load(); own != nil {
		return own.readInput(send)
	}
	return send()
}

func (a *Admission) tryDisableRestart() bool {
	a.pool.mutex.Lock()
	defer a.pool.mutex.Unlock()
	a.restartDisabled.Store(!a.preempted)
	return !a.preempted
}

func (a *Admission) beginDelivery() (done func()) {
	a.deliveringSince.Store(time.Now().UnixNano())
	return func() { a.deliveringSince.Store(0) }
}

func (a *Admission) register(ctx context.Context) bool {
	a.pool.mutex.Lock()
	defer a.pool.mutex.Unlock()
	if a.ctx != nil {
		return false
	}
	a.ctx, a.pool.statements = ctx, append(a.pool.statements, a)
	return true
}

func (a *Admission) unregister() {
	a.pool.mutex.Lock()
	a.ctx, a.pool.statements = nil, slices.DeleteFunc(a.pool.statements, func(other *Admission) bool { return other == a })
	if a.session != nil {
		a.session.lastActive = time.Now()
	}
	a.pool.mutex.Unlock()
	a.pool.wakeWaiters()
}

func (a *Admission) isPreempted() bool {
	a.pool.mutex.Lock()
	defer a.pool.mutex.Unlock()
	return a.preempted
}

// competingUsage is the bytes that other statements and sessions have reserved, by relative priority.
// Stalled ones are excluded.
type competingUsage struct {
	lower, higherRunning, higherWaiting int64
	// sessionBytes is the part of higherRunning and higherWaiting that is in session reservations.
	sessionBytes int64
	// hasPreempted is set if a statement of higher priority has been preempted and has not ended.
	hasPreempted bool
}

func (a *Admission) sumCompetingUsage() (r competingUsage) {
	r.higherRunning = a.pool.cache.pinnedBytes.Load() // A goroutine that has pinned an entry never waits.
	older, restartDisabled := true, a.restartDisabled.Load()
	for _, other := range a.pool.statements {
		higher := older
		if other.restartDisabled.Load() != restartDisabled {
			higher = !restartDisabled
		} else if other.hasSessionBytes() != a.hasSessionBytes() {
			higher = other.hasSessionBytes()
		}
		switch {
		case other == a:
			older = false
		case other.isStalled():
		case !higher:
			r.lower += other.reservedBytes.Load()
		case other.waiterCount.Load() > 0:
			r.higherWaiting, r.hasPreempted = r.higherWaiting+other.reservedBytes.Load(), r.hasPreempted || other.requiredBytes > 0
		default:
			r.higherRunning, r.hasPreempted = r.higherRunning+other.reservedBytes.Load(), r.hasPreempted || other.requiredBytes > 0
		}
	}
	for _, session := range a.pool.sessions {
		switch bytes := session.own.reservedBytes.Load(); {
		case session == a.session, session.isStalled():
		case !session.IsWaiting():
			r.higherRunning, r.sessionBytes = r.higherRunning+bytes, r.sessionBytes+bytes
		case !a.hasSessionBytes(): // Two sessions that waited for each other would deadlock.
			r.higherWaiting, r.sessionBytes = r.higherWaiting+bytes, r.sessionBytes+bytes
		}
	}
	return r
}

// acquireContended acquires bytes after tryAcquire has failed: it waits, preempts the statement, or fails.
func (a *Admission) acquireContended(bytes int64) error {
	a.pool.mutex.Lock()
	ctx := a.ctx
	a.pool.mutex.Unlock()
	if ctx == nil {
		return a.pool.newOutOfMemoryError()
	}
	unsatisfiable := false
	return a.await(ctx, func() (bool, error) {
		if a.budget.tryAcquire(bytes) {
			return true, nil
		}
		needed, canRestart := bytes-a.credit.Load(), a.restartable.Load() && !a.restartDisabled.Load()
		r, shortfall := a.sumCompetingUsage(), needed-a.pool.getAvailableBytes()
		switch wasUnsatisfiable := unsatisfiable; {
		case a.preempted, needed > a.pool.limit-a.reservedBytes.Load():
			return false, a.pool.newOutOfMemoryError()
		case shortfall <= r.lower, shortfall <= r.lower+r.higherRunning && !canRestart:
			unsatisfiable = false
		case shortfall <= r.lower+r.higherRunning+r.higherWaiting && canRestart:
			a.preempted, a.requiredBytes = true, a.reservedBytes.Load()+bytes
			return false, a.pool.newOutOfMemoryError()
		case wasUnsatisfiable:
			return false, a.pool.newOutOfMemoryError()
		default: // The counters are not read atomically, so only a second such result is conclusive.
			unsatisfiable = true
		}
		return false, nil
	})
}

// tryResume restarts preempted statements in priority order, each when its requiredBytes are available or
// no statement of higher priority holds memory.
func (a *Admission) tryResume() bool {
	r := a.sumCompetingUsage()
	a.preempted = r.hasPreempted || a.requiredBytes > a.pool.getAvailableBytes() && r.higherRunning+r.higherWaiting > 0
	return !a.preempted
}

// await calls done with the mutex held, after each release of memory, until it returns true or an error.
func (a *Admission) await(ctx context.Context, done func() (bool, error)) error {
	a.pool.waiterCount.Add(1)
	defer a.pool.waiterCount.Add(-1)
	a.waiterCount.Add(1)
	defer a.waiterCount.Add(-1)
	if session := a.session; session != nil {
		session.own.waiterCount.Add(1)
		defer session.own.waiterCount.Add(-1)
	}
	for {
		a.pool.mutex.Lock()
		finished, err := done()
		freed := a.pool.freed
		a.pool.mutex.Unlock()
		if finished || err != nil {
			return err
		}
		select {
		case <-freed:
		case <-time.After(stallPollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *pool) wakeWaiters() {
	if p.waiterCount.Load() > 0 {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		close(p.freed)
		p.freed = make(chan struct{})
	}
}
