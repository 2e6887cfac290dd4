package buffer

import (
	"context"
	"slices"
	"time"
)

// SessionReservation is the memory that a session's current request uses outside Admission.Run, such as for
// its text and plan. It cannot be preempted, so statements wait for it.
type SessionReservation struct {
	pool *pool
	// own is never registered. It has the reserved bytes, and counts the waiters of the session's statements.
	own Admission
	// lastActive is when the reservation last changed or one of its statements left Run. The pool's mutex guards it.
	lastActive time.Time
}

// idleSessionTimeout is how long others wait for a session that runs no plan. That session may be waiting
// for one of them, for example to commit.
const idleSessionTimeout = 30 * time.Second

// NewSessionReservation returns an empty reservation.
func (b *Budget) NewSessionReservation() *SessionReservation {
	return &SessionReservation{pool: b.pool}
}

// ForStatement is Budget.ForStatement for a statement of this session.
func (s *SessionReservation) ForStatement() *Budget {
	return newAdmission(s.pool, s).budget
}

// IsWaiting reports whether the session is waiting for memory.
func (s *SessionReservation) IsWaiting() bool { return s.own.waiterCount.Load() > 0 }

// Deliver calls send, which may wait for the session's client.
func (s *SessionReservation) Deliver(send func()) {
	defer s.own.beginDelivery()()
	send()
}

// SharedLimit returns the limit on the total of two or more session reservations, which leaves memory for
// their plans to run. It is 0 if the budget has no limit.
func (s *SessionReservation) SharedLimit() int64 { return max(s.pool.limit/2, 0) }

// Grow reserves more bytes, and waits for other statements if it must. The error is 53200, or that of ctx.
func (s *SessionReservation) Grow(ctx context.Context, bytes int64) error {
	if bytes == 0 {
		return nil
	}
	admission, unsatisfiable := newAdmission(s.pool, s), false
	return admission.await(ctx, func() (bool, error) {
		r, totalBytes := admission.sumCompetingUsage(), s.own.reservedBytes.Load()+bytes
		switch wasUnsatisfiable := unsatisfiable; {
		case ctx.Err() != nil: // Release may already have been called for the last time.
			return false, ctx.Err()
		case s.pool.limit > 0 && totalBytes > s.pool.limit:
			return false, s.pool.newOutOfMemoryError()
		case s.pool.limit > 0 && r.sessionBytes > 0 && r.sessionBytes+totalBytes > s.SharedLimit():
			unsatisfiable = false
		case admission.budget.tryAcquire(bytes):
			s.add(bytes)
			return true, nil
		case bytes <= s.pool.getAvailableBytes()+r.higherRunning+r.higherWaiting:
			unsatisfiable = false
		case wasUnsatisfiable:
			return false, s.pool.newOutOfMemoryError()
		default:
			unsatisfiable = true
		}
		return false, nil
	})
}

// add requires the pool's mutex.
func (s *SessionReservation) add(bytes int64) {
	s.lastActive = time.Now()
	if after := s.own.reservedBytes.Add(bytes); after == 0 {
		s.pool.sessions = slices.DeleteFunc(s.pool.sessions, func(other *SessionReservation) bool { return other == s })
	} else if after == bytes {
		s.pool.sessions = append(s.pool.sessions, s)
	}
}

// Split moves bytes to a new reservation, for work that outlasts its statement.
func (s *SessionReservation) Split(bytes int64) *SessionReservation {
	s.pool.mutex.Lock()
	defer s.pool.mutex.Unlock()
	split := &SessionReservation{pool: s.pool}
	s.add(-bytes)
	split.add(bytes)
	return split
}

// Release releases all reserved bytes. The reservation may grow again.
func (s *SessionReservation) Release() {
	s.pool.mutex.Lock()
	bytes := s.own.reservedBytes.Load()
	s.add(-bytes)
	s.pool.used.Add(-bytes)
	s.pool.mutex.Unlock()
	if bytes > 0 {
		s.pool.wakeWaiters()
	}
}

// isStalled requires the pool's mutex.
func (s *SessionReservation) isStalled() bool {
	if slices.ContainsFunc(s.pool.statements, func(a *Admission) bool { return a.session == s && !a.isStalled() }) {
		return false
	}
	hasRunningStatement := slices.ContainsFunc(s.pool.statements, func(a *Admission) bool { return a.session == s })
	return hasRunningStatement || s.own.isStalled() || time.Since(s.lastActive) > idleSessionTimeout
}
