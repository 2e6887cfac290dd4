// Package monitor tracks what a database is doing and exposes it: as system views (pg_stat_activity,
// pg_stat_progress_copy and gsql_*), as Prometheus metrics, as a health check and in the log.
//
// Each session registers a Backend, through which it publishes its activity and other sessions cancel it.
// The package knows nothing else of sessions. Reading never waits for a statement: locks are held only
// while a record is copied. Statement text is published only after it has been parsed, with passwords redacted.
package monitor

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/ipcexport"
)

// Config lists what a Monitor observes.
type Config struct {
	// GPU is nil if there is none, and GPUUnavailable is then the reason.
	GPU            *gpu.Engine
	GPUUnavailable string
	Memory         *buffer.Budget
	MemoryLimit    int64
	Leases         *ipcexport.Registry
	// ListDevices returns the host's GPUs for gsql_devices. It may be nil.
	ListDevices func() []Device
	// MaxSessions limits the open sessions. Zero is no limit.
	MaxSessions int
	// Log receives each statement at level Debug, or at Info if it takes at least SlowStatement.
	Log           *slog.Logger
	SlowStatement time.Duration
}

// Monitor holds the activity of one database. It is safe for concurrent use.
type Monitor struct {
	config   Config
	backends backendRegistry
	history  history
	// copies is the set of running *CopyProgress.
	copies        sync.Map
	rejectedCount atomic.Int64
}

// New returns a monitor without sessions.
func New(config Config) *Monitor {
	return &Monitor{
		config:   config,
		backends: backendRegistry{limit: config.MaxSessions, byPID: map[int32]*Backend{}},
		history:  history{log: config.Log, slowThreshold: config.SlowStatement},
	}
}

// RecordRejection counts and logs a client that was denied a session.
func (m *Monitor) RecordRejection(credential auth.Credential, reason error) {
	m.rejectedCount.Add(1)
	m.config.Log.Warn("refused a session",
		"role", sqlerr.Excerpt(credential.Role()), "client", credential.Address(), "reason", sqlerr.Excerpt(reason.Error()))
}

// GPUUnavailable returns the reason why no plan can use the GPU now, or "".
func (m *Monitor) GPUUnavailable() string {
	switch engine := m.config.GPU; {
	case engine == nil:
		return cmp.Or(m.config.GPUUnavailable, "the server has no GPU")
	case engine.Alive().Err() != nil:
		return "the GPU has failed: " + context.Cause(engine.Alive()).Error()
	default:
		return ""
	}
}

// Metrics is a snapshot of a database's gauges and counters.
type Metrics struct {
	SessionsByState map[State]int
	// RejectedSessions counts the clients that were denied a session.
	RejectedSessions       int64
	HostUsed, HostLimit    int64
	LeaseCount, LeaseBytes int64
	// HasGPU stays set after GPUFailure, the error that made the GPU unusable.
	HasGPU     bool
	GPUFailure error
	GPUMemory  gpu.Memory
}

// CollectMetrics returns the current metrics.
func (m *Monitor) CollectMetrics() Metrics {
	metrics := Metrics{
		SessionsByState:  map[State]int{Active: 0, Idle: 0, IdleInTransaction: 0, IdleInFailedTransaction: 0},
		RejectedSessions: m.rejectedCount.Load(), HostUsed: m.config.Memory.Used(), HostLimit: m.config.MemoryLimit,
	}
	for _, backend := range m.backends.list() {
		metrics.SessionsByState[backend.getActivity().state]++
	}
	metrics.LeaseCount, metrics.LeaseBytes = m.config.Leases.Used()
	if engine := m.config.GPU; engine != nil {
		metrics.HasGPU, metrics.GPUFailure, metrics.GPUMemory = true, context.Cause(engine.Alive()), engine.Memory()
	}
	return metrics
}
