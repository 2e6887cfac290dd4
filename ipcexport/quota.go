package ipcexport

import "github.com/gsqld/gsqld/internal/sqlerr"

// Quota limits each role's leases, host and GPU memory combined. A zero field means no limit.
type Quota struct{ Bytes, Count int64 }

type usage struct{ bytes, count int64 }

// quotaReservation is one lease's charge against its role's quota. It is taken before the memory is allocated,
// so that concurrent exports cannot exceed the quota together.
type quotaReservation struct {
	registry *Registry
	role     Role
	usage
}

func (h *Holder) newReservation() (*quotaReservation, error) {
	h.registry.mu.Lock()
	s := &quotaReservation{registry: h.registry, role: h.role}
	h.registry.mu.Unlock()
	return s, s.adjust(usage{count: 1})
}

// admit is an arrow.AdmitFunc.
func (s *quotaReservation) admit(bytes int64) error { return s.adjust(usage{bytes: bytes}) }

func (s *quotaReservation) release() { _ = s.adjust(usage{-s.bytes, -s.count}) } // A negative delta cannot fail.

func (s *quotaReservation) adjust(delta usage) error {
	r := s.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	used := r.used[s.role.ID]
	switch {
	case r.quota.Count > 0 && used.count+delta.count > r.quota.Count:
		return s.newQuotaError("lease-count", r.quota.Count, "leases")
	case r.quota.Bytes > 0 && used.bytes+delta.bytes > r.quota.Bytes:
		return s.newQuotaError("lease-memory", r.quota.Bytes, "bytes").
			WithDetail("Its leases hold %d bytes, and this result needs %d.", used.bytes, delta.bytes)
	}
	r.used[s.role.ID], s.usage = used.add(delta), s.add(delta)
	return nil
}

// Used returns the number and the size of all roles' leases.
func (r *Registry) Used() (count, bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, used := range r.used {
		count, bytes = count+used.count, bytes+used.bytes
	}
	return count, bytes
}

func (u usage) add(delta usage) usage { return usage{u.bytes + delta.bytes, u.count + delta.count} }

func (s *quotaReservation) newQuotaError(quota string, limit int64, unit string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ConfigurationLimitExceeded, `role "%s" would exceed its %s quota of %d %s`, s.role.Name, quota, limit, unit).
		WithHint("Close some leases, or start the server with a larger --%s.", quota)
}
