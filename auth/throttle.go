package auth

import (
	"maps"
	"net/netip"
	"strings"
	"sync"
	"time"
)

const (
	// Each failed login adds failurePenalty. Responses are delayed while the total exceeds burstAllowance.
	failurePenalty = time.Second
	burstAllowance = 2 * failurePenalty
	// maxDelay bounds the queue of concurrent attempts: one that would wait longer is rejected.
	maxDelay = 3 * time.Second
	// maxEntries bounds the memory that a Throttle takes, and maxNameBytes that of each entry.
	maxEntries, maxNameBytes = 1 << 16, 64
)

// Throttle is a leaky-bucket rate limiter for password attempts, per host and role. The zero value is usable.
type Throttle struct {
	mu sync.Mutex
	// expiresAt is the time at which each key's penalty reaches zero.
	expiresAt map[throttleKey]time.Time
	lastSweep time.Time
}

type throttleKey struct {
	role string
	host netip.Addr
}

// Wait delays the response to a password attempt. A successful attempt is delayed like a failed one, so that
// timing does not reveal the result. If Wait returns false, the caller must not reveal the result at all.
func (t *Throttle) Wait(role string, address netip.Addr, succeeded bool) bool {
	if address = address.Unmap(); address.Is6() { // One host commonly has a whole /64.
		network, _ := address.Prefix(64)
		address = network.Addr()
	}
	delay := t.recordAttempt(throttleKey{strings.Clone(role[:min(len(role), maxNameBytes)]), address}, succeeded)
	if delay > maxDelay {
		return false
	}
	time.Sleep(delay)
	return true
}

func (t *Throttle) recordAttempt(key throttleKey, succeeded bool) (delay time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	penalty := max(t.expiresAt[key].Sub(now), 0)
	if delay = penalty - burstAllowance; succeeded || delay > maxDelay {
		return delay
	}
	if t.expiresAt == nil {
		t.expiresAt = map[throttleKey]time.Time{}
	}
	if now.Sub(t.lastSweep) > failurePenalty {
		maps.DeleteFunc(t.expiresAt, func(_ throttleKey, expiry time.Time) bool { return expiry.Before(now) })
		t.lastSweep = now
	}
	if penalty > 0 || len(t.expiresAt) < maxEntries {
		t.expiresAt[key] = now.Add(penalty + failurePenalty)
	}
	return delay
}
