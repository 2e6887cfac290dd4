package ipcexport

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Role identifies a connection's current role. An administrator can access the leases of every role.
type Role struct {
	ID            uint32
	Name          string
	Administrator bool
	// LoginID is the role that the connection authenticated as. It can also access the connection's leases, so
	// that a client can renew and close them over a second connection after SET ROLE.
	LoginID uint32
}

// Holder is one SQL connection's handle on the registry.
type Holder struct {
	registry *Registry
	// role is guarded by the registry's mutex.
	role Role
}

// Producer runs a query and calls admit with the result's size before allocating it.
type Producer func(ctx context.Context, admit arrow.AdmitFunc) (*arrow.Export, error)

// Connect returns the Holder for a new connection. Call Become before exporting.
func (r *Registry) Connect() *Holder { return &Holder{registry: r} }

// SetRole sets the role that determines which leases h can access and whose quota its new leases use.
func (h *Holder) SetRole(role Role) {
	h.registry.mu.Lock()
	defer h.registry.mu.Unlock()
	h.role = role
}

// Close closes the leases that the holder still holds. None of its statements may be running.
func (h *Holder) Close() { h.CloseSince(0) }

// GetLastSequenceNumber returns the sequence number of the latest lease, for CloseSince.
func (h *Holder) GetLastSequenceNumber() int64 {
	h.registry.mu.Lock()
	defer h.registry.mu.Unlock()
	return h.registry.grantCount
}

// CloseSince closes the leases that h still holds and that were granted after mark.
func (h *Holder) CloseSince(mark int64) {
	h.registry.closeAll(func(l *lease) bool { return l.holder == h && l.sequenceNumber > mark })
}

// canAccess reports whether h may list, renew and close l.
func (h *Holder) canAccess(l *lease) bool {
	return h.role.Administrator || l.role.ID == h.role.ID || l.role.LoginID == h.role.ID || l.holder == h
}

// export calls produce and returns a copy of the new lease on its result.
func (h *Holder) export(ctx context.Context, duration time.Duration, produce Producer) (lease, error) {
	r := h.registry
	if expired := r.listLeases(func(l *lease) bool { return l.holder == h && l.ticket == "" && l.isExpired() }); len(expired) > 0 {
		return lease{}, newExpiredError(expired[0].id).WithHint("Unmap it and call gsql_lease_close before exporting again.")
	}
	reservation, err := h.newReservation()
	if err != nil {
		return lease{}, err
	}
	result, err := produce.callWithRecover(ctx, reservation.admit)
	if err != nil {
		reservation.release()
		return lease{}, err
	}
	return h.grantLease(result, reservation, duration), nil
}

func (produce Producer) callWithRecover(ctx context.Context, admit arrow.AdmitFunc) (_ *arrow.Export, err error) {
	defer sqlerr.Recover(&err)
	return produce(ctx, admit)
}

// grantLease registers a lease, which takes ownership of result and reservation.
func (h *Holder) grantLease(result *arrow.Export, reservation *quotaReservation, duration time.Duration) lease {
	r, now := h.registry, time.Now()
	l := &lease{id: rand.Text(), role: reservation.role, result: result, holder: h, duration: duration, created: now, expires: now.Add(duration)}
	l.free = sync.OnceValue(func() error {
		defer reservation.release()
		return result.Free()
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.grantCount++
	l.sequenceNumber, r.leases[l.id] = r.grantCount, l
	if result.File != nil {
		l.ticket = rand.Text()
		l.expiryTimer = time.AfterFunc(duration, func() { _, _ = r.closeIf(l.id, (*lease).isExpired) })
		r.tickets[l.ticket] = l
	}
	return *l
}

// renewLease extends an unclaimed lease by its duration, and returns a copy of the lease.
func (h *Holder) renewLease(id string) (lease, error) {
	r := h.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.leases[id]
	switch {
	case l == nil || !h.canAccess(l):
		return lease{}, sqlerr.New(sqlerr.UndefinedObject, `lease "%s" does not exist`, id)
	case l.isExpired():
		return lease{}, newExpiredError(id).WithHint("Unmap it and call gsql_lease_close.")
	}
	l.expires = time.Now().Add(l.duration)
	if r.tickets[l.ticket] != nil {
		l.expiryTimer.Reset(l.duration)
	}
	return *l, nil
}

// closeLease closes the lease with the given id, and reports whether it was open.
func (h *Holder) closeLease(id string) (bool, error) { return h.registry.closeIf(id, h.canAccess) }

// Bytes returns the size of the leases that the holder can see.
func (h *Holder) Bytes() (bytes int64) {
	for _, l := range h.registry.listLeases(h.canAccess) {
		bytes += l.result.Size()
	}
	return bytes
}

func newExpiredError(id string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `lease "%s" has expired`, id)
}
