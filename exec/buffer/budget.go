// Package buffer has the memory budgets and the admission control of both engines.
//
// Host memory is measured. Operators, readers and writers charge a Budget through a Reservation before
// they allocate. A SessionReservation covers memory outside any running statement, and Cache entries are
// evicted for any reservation. Device memory is limited by the GPU's allocator.
//
// Work whose size is known or estimated in advance waits in arrival order for a share of a limit. That is
// one type, fifoQuota, with two users:
//
//   - A MessageQuota limits clients' messages. After a timeout a message proceeds without quota.
//   - An AdmissionQueue limits GPU queries, and retries one that runs out of memory with the whole limit.
//
// The other waits cannot use arrival order, because the waiter may hold memory that those before it need:
//
//   - A statement's need is unknown, so it is admitted at once. When it cannot grow, its Admission waits,
//     or is preempted and restarted, by priority.
//   - A load cannot restart, so RunLoad reserves a minimum first. A suspended load keeps part of its memory,
//     and may be readmitted ahead of new ones. The limit on loads applies to their measured total.
//   - A ReadAhead orders the splits of one scan by index, so that the first unfinished one always proceeds.
//
// Statements, loads and session reservations wait in one loop, Admission.await, each on its own condition.
//
// Storage, file formats and functions charge budgets too, so this package imports only internal/.
package buffer

import (
	"sync"
	"sync/atomic"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Budget is a handle to the host memory that all statements share. One from ForStatement also attributes its
// reservations to that statement's Admission.
type Budget struct {
	pool *pool
	// admission is nil unless the budget is from ForStatement.
	admission *Admission
	// split is nil unless the budget is from ReadAhead.ForSplit.
	split *splitHandle
}

type pool struct {
	limit int64
	used  atomic.Int64
	// waiterCount is the number of goroutines in await.
	waiterCount atomic.Int32
	cache       Cache

	mutex sync.Mutex
	// statements are the running statements, oldest first.
	statements []*Admission
	// sessions are the session reservations that are not empty.
	sessions []*SessionReservation
	// freed is closed and replaced to wake the waiters.
	freed chan struct{}
}

// NewBudget returns a budget of limit bytes. One of 0 or less has no limit.
func NewBudget(limit int64) *Budget {
	p := &pool{limit: limit, freed: make(chan struct{})}
	p.cache.pool = p
	return &Budget{pool: p}
}

// ForStatement returns a handle to the same budget with a new Admission, for one statement.
func (b *Budget) ForStatement() *Budget { return newAdmission(b.pool, nil).budget }

// Admission returns the statement's Admission, or nil unless the budget is from ForStatement.
func (b *Budget) Admission() *Admission { return b.admission }

// Cache returns the cache that all handles to the budget share.
func (b *Budget) Cache() *Cache { return &b.pool.cache }

// Used returns the bytes that reservations and cache entries hold now.
func (b *Budget) Used() int64 { return b.pool.used.Load() }

// Limit returns the budget's size in bytes, or 0 if the budget is nil or has no limit.
func (b *Budget) Limit() int64 {
	if b == nil {
		return 0
	}
	return max(b.pool.limit, 0)
}

// getAvailableBytes returns what is free or can be freed by eviction.
func (p *pool) getAvailableBytes() int64 {
	return p.limit - p.used.Load() + p.cache.evictableBytes.Load()
}

// acquire is tryAcquire, but waits for other statements if it must.
func (b *Budget) acquire(bytes int64) error {
	if b.split != nil {
		return b.split.acquire(bytes)
	}
	if b.tryAcquire(bytes) {
		return nil
	}
	if b.admission == nil {
		return b.pool.newOutOfMemoryError()
	}
	return b.admission.acquireContended(bytes)
}

// tryAcquire takes bytes from the statement's credit, then from free memory, then from the cache.
func (b *Budget) tryAcquire(bytes int64) bool {
	if b.split != nil {
		return b.split.tryAcquireOptional(bytes)
	}
	spent := b.admission.spendCredit(bytes)
	for !b.acquireUpTo(b.pool.limit, bytes-spent) {
		if !b.pool.cache.evict(bytes - spent - (b.pool.limit - b.pool.used.Load())) {
			if spent > 0 {
				b.admission.credit.Add(spent)
			}
			return false
		}
	}
	return true
}

// tryAcquireOptional takes bytes from the first half of the budget, without waiting.
func (b *Budget) tryAcquireOptional(bytes int64) bool {
	if b.split != nil {
		return b.split.tryAcquireOptional(bytes)
	}
	return b.acquireUpTo(min(b.pool.limit/2+b.pool.cache.getBytes(), b.pool.limit), bytes)
}

func (b *Budget) acquireUpTo(ceiling, bytes int64) bool {
	if !b.pool.addUsed(ceiling, bytes) {
		return false
	}
	if b.admission != nil {
		b.admission.reservedBytes.Add(bytes)
	}
	return true
}

// addUsed adds bytes to used unless the sum would exceed ceiling.
func (p *pool) addUsed(ceiling, bytes int64) bool {
	for {
		used := p.used.Load()
		if p.limit > 0 && bytes > ceiling-used {
			return false
		}
		if p.used.CompareAndSwap(used, used+bytes) {
			return true
		}
	}
}

func (b *Budget) release(bytes int64) {
	if b.split != nil {
		b.split.release(bytes)
		return
	}
	if b.admission != nil {
		bytes -= b.admission.refillCredit(bytes)
		b.admission.reservedBytes.Add(-bytes)
	}
	b.pool.used.Add(-bytes)
	if bytes > 0 {
		b.pool.wakeWaiters()
	}
}

func (p *pool) newOutOfMemoryError() error {
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
		WithDetail("Running statements, loads, open cursors and host leases may hold %d MB in all, and this statement needs more than is left.", p.limit>>20).
		WithHint("Start the server with a larger --memory, or make the query read or return fewer rows.")
}

// NewReservation returns an empty reservation. A nil Budget gives a nil one.
func (b *Budget) NewReservation() *Reservation {
	if b == nil {
		return nil
	}
	return &Reservation{budget: b}
}

// Reservation is a part of a budget. It is safe for concurrent use. A nil Reservation grants every request.
type Reservation struct {
	budget        *Budget
	reservedBytes atomic.Int64
}

// Grow takes bytes from the budget, or fails and takes nothing. Within Admission.Run it may first wait for
// other statements. The error is 53200, or that of the statement's context.
func (r *Reservation) Grow(bytes int64) error {
	if r == nil {
		return nil
	}
	if err := r.budget.acquire(bytes); err != nil {
		return err
	}
	r.reservedBytes.Add(bytes)
	return nil
}

// TryGrow is Grow, but returns false instead of waiting.
func (r *Reservation) TryGrow(bytes int64) bool {
	if r == nil {
		return true
	}
	if !r.budget.tryAcquire(bytes) {
		return false
	}
	r.reservedBytes.Add(bytes)
	return true
}

// Budget returns the budget that r is part of, or nil if r is nil.
func (r *Reservation) Budget() *Budget {
	if r == nil {
		return nil
	}
	return r.budget
}

// TryGrowOptional is Grow for memory that only saves time. It takes nothing beyond the first half of the
// budget, which others may need, and never waits. The cache does not count toward that half.
func (r *Reservation) TryGrowOptional(bytes int64) bool {
	if r == nil {
		return true
	}
	if !r.budget.tryAcquireOptional(bytes) {
		return false
	}
	r.reservedBytes.Add(bytes)
	return true
}

// Shrink releases bytes that Grow reserved.
func (r *Reservation) Shrink(bytes int64) {
	if r != nil {
		r.reservedBytes.Add(-bytes)
		r.budget.release(bytes)
	}
}

// Release releases all reserved bytes. The reservation may grow again.
func (r *Reservation) Release() {
	if r != nil {
		r.budget.release(r.reservedBytes.Swap(0))
	}
}
