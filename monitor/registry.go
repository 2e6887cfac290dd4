package monitor

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// superuserReservedSessions is how many sessions superusers may open beyond Config.MaxSessions.
const superuserReservedSessions = 3

// backendRegistry holds the backends of the open sessions, and enforces the connection limits.
type backendRegistry struct {
	limit int

	mu      sync.Mutex
	byPID   map[int32]*Backend
	lastPID int32
}

// Register adds the backend of a new session, unless a connection limit is reached. The backend must be closed.
func (m *Monitor) Register(role *rbac.Role, address netip.AddrPort, application string, reservation *buffer.SessionReservation) (*Backend, error) {
	b := &Backend{monitor: m, userID: role.ID, user: role.Name, address: address, started: time.Now(), reservation: reservation}
	b.activity = activity{state: Idle, stateChanged: b.started, statement: Record{Application: application}}
	b.alive, b.terminate = context.WithCancelCause(context.Background())
	if err := m.backends.add(b, role); err != nil {
		return nil, err
	}
	return b, nil
}

// add assigns b an unused PID.
func (r *backendRegistry) add(b *Backend, role *rbac.Role) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.checkLimits(role); err != nil {
		return err
	}
	for inUse := true; inUse; _, inUse = r.byPID[r.lastPID] {
		r.lastPID = r.lastPID%math.MaxInt32 + 1
	}
	b.pid, r.byPID[r.lastPID] = r.lastPID, b
	return nil
}

func (r *backendRegistry) checkLimits(role *rbac.Role) error {
	limit := r.limit
	if role.Superuser {
		limit += superuserReservedSessions
	}
	if r.limit > 0 && len(r.byPID) >= limit {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already").
			WithHint("The server allows %d, which --max-connections sets.", r.limit)
	}
	if role.Superuser || role.ConnectionLimit == rbac.NoLimit {
		return nil
	}
	sessionCount := 0
	for _, b := range r.byPID {
		if b.userID == role.ID {
			sessionCount++
		}
	}
	if sessionCount >= role.ConnectionLimit {
		return sqlerr.New(sqlerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
	}
	return nil
}

func (r *backendRegistry) remove(pid int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byPID, pid)
}

// find returns nil if no session has the pid.
func (r *backendRegistry) find(pid int32) *Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byPID[pid]
}

// list returns the backends in order of PID.
func (r *backendRegistry) list() []*Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.byPID), func(a, b *Backend) int { return cmp.Compare(a.pid, b.pid) })
}
