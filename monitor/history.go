package monitor

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const historyLength = 1000

// history is a ring buffer of the latest records. It also passes each one to the observers and the log.
type history struct {
	log           *slog.Logger
	slowThreshold time.Duration

	mu sync.Mutex
	// ring has record n at index n % historyLength.
	ring      [historyLength]Record
	count     int64
	observers []func(*Record)
}

// AddObserver registers observe, which is called after each statement on that statement's goroutine.
func (m *Monitor) AddObserver(observe func(*Record)) {
	m.history.mu.Lock()
	defer m.history.mu.Unlock()
	m.history.observers = append(m.history.observers, observe)
}

func (h *history) add(r Record) {
	h.mu.Lock()
	r.ID = h.count + 1
	h.ring[h.count%historyLength] = r
	h.count++
	observers := h.observers
	h.mu.Unlock()

	for _, observe := range observers {
		observe(&r)
	}
	level := slog.LevelDebug
	if h.slowThreshold > 0 && r.Duration >= h.slowThreshold {
		level = slog.LevelInfo
	}
	if ctx := context.Background(); h.log.Enabled(ctx, level) {
		h.log.Log(ctx, level, "statement", "pid", r.PID, "role", r.User, "duration", r.Duration, "engine", r.Engine(),
			"fallback", r.Fallback, "rows", r.Rows, "sqlstate", r.Code, "error", r.Error, "query", r.Query())
	}
}

// list returns the records, oldest first.
func (h *history) list() []Record {
	h.mu.Lock()
	defer h.mu.Unlock()
	oldest := h.count % historyLength
	return slices.Concat(h.ring[oldest:min(h.count, historyLength)], h.ring[:oldest])
}
