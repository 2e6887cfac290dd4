// Package ipcexport manages leases on query results that other processes map without copying, from GPU memory
// or a sealed memfd. A lease is initially owned by the SQL connection that created it, and closes with that
// connection. Each role's leases count against a Quota.
//
// A handle lease exposes a CUDA IPC handle and stays with its connection. Freeing memory under an open handle
// is undefined in CUDA, and the server cannot see who has opened one. Expiry therefore frees nothing: it
// blocks the holder's further exports until the expired lease is closed.
//
// A descriptor lease has a single-use ticket. The client that sends the ticket on the Unix socket receives the
// file descriptor and owns the lease, which then never expires. An unclaimed lease cannot be mapped, so expiry
// frees it.
package ipcexport

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gsqld/gsqld/format/arrow"
)

// DefaultLeaseDuration is the default duration of a lease, from its grant or its last renewal.
const DefaultLeaseDuration = 5 * time.Minute

// Config sets a Registry up. Its zero value is usable.
type Config struct {
	Quota Quota
	// SocketDir is a directory that the registry may create and clear, for its Unix socket. If it is empty or
	// unusable, a temporary directory is used.
	SocketDir string
}

// Registry has every open lease. It and its holders are safe for concurrent use.
type Registry struct {
	quota  Quota
	socket *socket

	mu sync.Mutex
	// leases is keyed by lease ID, and tickets holds the unclaimed descriptor leases by ticket.
	leases, tickets map[string]*lease
	used            map[uint32]usage
	// grantCount is the number of leases granted so far.
	grantCount int64
}

// lease is guarded by the registry's mutex, but only holder and expires ever change.
type lease struct {
	id   string
	role Role
	// sequenceNumber is the registry's grantCount after this lease was granted.
	sequenceNumber int64
	result         *arrow.Export
	// holder is nil once the lease is claimed.
	holder *Holder

	duration         time.Duration
	created, expires time.Time
	// ticket and expiryTimer are set for a descriptor lease.
	ticket      string
	expiryTimer *time.Timer

	// free releases the memory and the quota once. Every caller blocks until that is done.
	free func() error
}

func (l *lease) isClaimed() bool { return l.holder == nil }
func (l *lease) isExpired() bool { return !l.isClaimed() && !time.Now().Before(l.expires) }

// NewRegistry returns a registry without leases.
func NewRegistry(config Config) *Registry {
	r := &Registry{quota: config.Quota, leases: map[string]*lease{}, tickets: map[string]*lease{}, used: map[uint32]usage{}}
	r.socket = newSocket(config.SocketDir, r.serveConn)
	return r
}

// SocketPath returns where descriptors are claimed. The first call starts to listen there.
func (r *Registry) SocketPath() (string, error) { return r.socket.open() }

// Close closes the socket and every lease. No statement may still be running.
func (r *Registry) Close() {
	r.socket.close()
	r.closeAll(func(*lease) bool { return true })
}

// closeAll closes the leases for which matches is true, and ignores errors.
func (r *Registry) closeAll(matches func(*lease) bool) {
	for _, l := range r.listLeases(matches) {
		_, _ = r.closeIf(l.id, matches)
	}
}

// closeIf closes lease id if it is open and matches is true, and reports whether it did. The lease is removed
// even if the device fails to free its memory.
func (r *Registry) closeIf(id string, matches func(*lease) bool) (closed bool, err error) {
	r.mu.Lock()
	l := r.leases[id]
	if closed = l != nil && matches(l); closed {
		delete(r.leases, id)
		r.invalidateTicket(l)
	}
	r.mu.Unlock()
	if closed { // Freeing may wait for the device, so it is not done under the lock.
		err = l.free()
	}
	return closed, err
}

func (r *Registry) invalidateTicket(l *lease) {
	if l.ticket != "" {
		delete(r.tickets, l.ticket)
		l.expiryTimer.Stop()
	}
}

// listLeases returns copies of the leases for which matches is true, oldest first.
func (r *Registry) listLeases(matches func(*lease) bool) (leases []lease) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, l := range r.leases {
		if matches(l) {
			leases = append(leases, *l)
		}
	}
	slices.SortFunc(leases, func(a, b lease) int { return cmp.Compare(a.sequenceNumber, b.sequenceNumber) })
	return leases
}

// claim consumes ticket and detaches its lease from the SQL connection.
func (r *Registry) claim(ticket string) (*lease, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.tickets[ticket]
	if l == nil || l.isExpired() {
		return nil, errors.New("unknown ticket: it has been used, or its lease has expired or been closed")
	}
	r.invalidateTicket(l)
	l.holder = nil
	return l, nil
}
