package client

import (
	"errors"
	"sync"
	"sync/atomic"
)

// ErrClosed is returned for access to a closed result or a released view.
var ErrClosed = errors.New("gsql: the result is closed")

// mapping is a result's memory in this process. Its last reference frees it.
type mapping struct {
	references atomic.Int64
	free       func() error
}

// reference is one user's share in a mapping.
type reference struct {
	mu      sync.Mutex
	mapping *mapping // nil once released
}

// newMapping returns the first reference.
func newMapping(free func() error) *reference { return (&mapping{free: free}).newReference() }

func (m *mapping) newReference() *reference {
	m.references.Add(1)
	return &reference{mapping: m}
}

func (r *reference) clone() (*reference, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.mapping == nil {
		return nil, ErrClosed
	}
	return r.mapping.newReference(), nil
}

// release frees under the lock, so that a second call too returns only when the memory is back.
func (r *reference) release() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.mapping
	r.mapping = nil
	if m == nil || m.references.Add(-1) > 0 {
		return nil
	}
	return m.free()
}

func nothingToFree() error { return nil }
