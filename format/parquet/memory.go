package parquet

import (
	"context"
	"math"
	"sync"

	"github.com/gsqld/gsqld/exec/buffer"
)

// scanMemory charges the memory of one row group to the budget of its split. Memory for the batch that the consumer
// needs next is required: it waits for other statements, or fails with 53200. Memory for a later batch is
// read-ahead: it is granted only while the budget has spare room, and otherwise waits for the consumer.
type scanMemory struct {
	reservation *buffer.Reservation
	// readAheadLimit is the value of reservedBytes beyond which no read-ahead is granted.
	readAheadLimit int64

	mu            sync.Mutex
	reservedBytes int64
	consumedRows  int64
	// consumed is closed and replaced when consumedRows advances.
	consumed chan struct{}
}

func newScanMemory(budget *buffer.Budget) *scanMemory {
	return &scanMemory{reservation: budget.NewReservation(), readAheadLimit: getBudgetLimit(budget) / 8, consumed: make(chan struct{})}
}

// getBudgetLimit returns math.MaxInt64 for a budget that is nil or unlimited.
func getBudgetLimit(budget *buffer.Budget) int64 {
	if budget.Limit() == 0 {
		return math.MaxInt64
	}
	return budget.Limit()
}

// reserve reserves bytes for the batch that starts at firstRow of the row group.
func (m *scanMemory) reserve(ctx context.Context, firstRow, bytes int64) error {
	for {
		m.mu.Lock()
		required, consumed := firstRow <= m.consumedRows, m.consumed
		granted := !required && bytes <= m.readAheadLimit-m.reservedBytes && m.reservation.TryGrowOptional(bytes)
		if required || granted {
			m.reservedBytes += bytes
		}
		m.mu.Unlock()
		if required {
			return m.reservation.Grow(bytes)
		}
		if granted {
			return nil
		}
		select {
		case <-consumed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *scanMemory) release(bytes int64) {
	m.mu.Lock()
	m.reservedBytes -= bytes
	m.mu.Unlock()
	m.reservation.Shrink(bytes)
}

// consumeRows records that the consumer has finished with rowCount more rows.
func (m *scanMemory) consumeRows(rowCount int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.consumedRows += int64(rowCount)
	close(m.consumed)
	m.consumed = make(chan struct{})
}

// pageMemory is the reservation of the page that is being decoded.
type pageMemory struct {
	reserve func(bytes int64) error
	release func(bytes int64)
	bytes   int64
}

func (m *pageMemory) grow(bytes int64) error {
	err := m.reserve(bytes)
	if err == nil {
		m.bytes += bytes
	}
	return err
}

// takeBytes leaves m empty, and returns the bytes that the caller must later release.
func (m *pageMemory) takeBytes() (bytes int64) {
	bytes, m.bytes = m.bytes, 0
	return bytes
}

// detach resizes the reservation to retainedBytes, which the caller must later release, and leaves m empty.
func (m *pageMemory) detach(retainedBytes int64) error {
	surplus := m.takeBytes() - retainedBytes
	if surplus < 0 {
		return m.reserve(-surplus)
	}
	m.release(surplus)
	return nil
}
