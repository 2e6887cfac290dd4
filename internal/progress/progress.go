// Package progress lets whoever starts a statement watch the engines read its rows.
package progress

import (
	"context"
	"sync/atomic"
)

// Meter counts the rows that a plan's pipelines have read. It may be read while they run, and a nil
// Meter counts nothing.
type Meter struct{ read, onGPU, expected atomic.Int64 }

type key struct{}

// With returns a context whose statements count into m.
func With(ctx context.Context, m *Meter) context.Context { return context.WithValue(ctx, key{}, m) }

// Of returns the context's meter, or nil.
func Of(ctx context.Context) *Meter {
	m, _ := ctx.Value(key{}).(*Meter)
	return m
}

// Start begins the count anew, for a plan that is expected to read so many rows.
func (m *Meter) Start(expected int64) {
	if m != nil {
		m.read.Store(0)
		m.onGPU.Store(0)
		m.expected.Store(expected)
	}
}

// Add counts rows that have been read.
func (m *Meter) Add(rows int64) {
	if m != nil {
		m.read.Add(rows)
	}
}

// AddOnGPU counts rows that a kernel has read.
func (m *Meter) AddOnGPU(rows int64) {
	if m != nil {
		m.read.Add(rows)
		m.onGPU.Add(rows)
	}
}

// Rows returns the count, and the GPU's part of it. Expected is an estimate, which read may pass.
func (m *Meter) Rows() (read, onGPU, expected int64) {
	return m.read.Load(), m.onGPU.Load(), m.expected.Load()
}
