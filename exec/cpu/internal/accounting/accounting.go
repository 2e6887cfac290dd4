// Package accounting charges the memory of a stage's operators to the statement's reservation.
package accounting

import (
	"sync/atomic"

	"github.com/gsqld/gsqld/exec/buffer"
)

// Tracker sums the bytes that one stage has reserved, so that they can be released when it ends.
// Grow is safe for concurrent use.
type Tracker struct {
	reservation *buffer.Reservation
	bytes       atomic.Int64
}

// NewTracker returns a Tracker that charges reservation, which may be nil.
func NewTracker(reservation *buffer.Reservation) *Tracker { return &Tracker{reservation: reservation} }

// Bytes returns the stage's reserved bytes.
func (t *Tracker) Bytes() int64 { return t.bytes.Load() }

// Grow reserves bytes until the stage ends. A negative value releases them.
func (t *Tracker) Grow(bytes int64) error {
	if bytes < 0 {
		t.reservation.Shrink(-bytes)
	} else if err := t.reservation.Grow(bytes); err != nil {
		return err
	}
	t.bytes.Add(bytes)
	return nil
}

// ShrinkTo releases whatever is reserved in excess of bytes. No worker may be running.
func (t *Tracker) ShrinkTo(bytes int64) {
	if excess := t.bytes.Load() - bytes; excess > 0 {
		t.reservation.Shrink(excess)
		t.bytes.Store(bytes)
	}
}

// NewAccount returns an empty account.
func (t *Tracker) NewAccount() Account { return Account{tracker: t} }

// Account is the part of a Tracker's bytes that belongs to one data structure, which may grow and
// shrink. It is not safe for concurrent use.
type Account struct {
	tracker *Tracker
	bytes   int64
}

// Bytes returns the account's reserved bytes.
func (a *Account) Bytes() int64 { return a.bytes }

// Resize sets the account's reserved bytes.
func (a *Account) Resize(bytes int64) error {
	if bytes == a.bytes {
		return nil
	}
	err := a.tracker.Grow(bytes - a.bytes)
	if err == nil {
		a.bytes = bytes
	}
	return err
}

// Grow reserves additional bytes.
func (a *Account) Grow(bytes int64) error { return a.Resize(a.bytes + bytes) }

// TryGrow reserves additional bytes for an optional buffer if they are available without waiting, and
// reports whether it did.
func (a *Account) TryGrow(bytes int64) bool {
	if !a.tracker.reservation.TryGrowOptional(bytes) {
		return false
	}
	a.tracker.bytes.Add(bytes)
	a.bytes += bytes
	return true
}
