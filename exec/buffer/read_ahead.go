package buffer

import (
	"context"
	"sync"
)

// maxOptionalBytes bounds what the splits after the head take with TryGrowOptional, however large the budget is.
const maxOptionalBytes = 512 << 20

// ReadAhead shares a budget among the splits of one scan, which are read concurrently, so that the scan
// needs no more memory than a sequential one. The head, which is the first unfinished split, uses the
// budget as any reader does. Later splits take only spare memory, at most an eighth of the budget in all,
// and otherwise wait until memory is released or they become the head.
type ReadAhead struct {
	budget *Budget

	mutex  sync.Mutex
	head   int
	splits []splitUsage
	// aheadBytes is the sum of reservedBytes over the splits after the head.
	aheadBytes int64
	// changed is closed when head or aheadBytes allows more. It is nil while no split waits.
	changed chan struct{}
}

type splitUsage struct {
	reservedBytes int64
	isFinished    bool
}

// splitHandle makes a Budget that of one split. ctx ends its waiting.
type splitHandle struct {
	*ReadAhead
	ctx   context.Context
	index int
}

// NewReadAhead returns a ReadAhead for splitCount splits. A nil budget has no limit.
func NewReadAhead(budget *Budget, splitCount int) *ReadAhead {
	if budget == nil {
		budget = NewBudget(0)
	}
	return &ReadAhead{budget: budget, splits: make([]splitUsage, splitCount)}
}

// ForSplit returns the budget of the split at index. Its Grow stops waiting when ctx ends.
func (a *ReadAhead) ForSplit(ctx context.Context, index int) *Budget {
	return &Budget{pool: a.budget.pool, admission: a.budget.admission, split: &splitHandle{a, ctx, index}}
}

// FinishSplit records that the split at index has ended.
func (a *ReadAhead) FinishSplit(index int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.splits[index].isFinished = true
	for a.head+1 < len(a.splits) && a.splits[a.head].isFinished {
		a.head++
		a.aheadBytes -= a.splits[a.head].reservedBytes
	}
	a.wakeSplits()
}

func (a *ReadAhead) wakeSplits() {
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// acquire is Budget.acquire for the split.
func (s *splitHandle) acquire(bytes int64) error {
	for {
		s.mutex.Lock()
		if s.index <= s.head {
			s.mutex.Unlock()
			return s.budget.acquire(bytes)
		}
		if (s.budget.Limit() == 0 || bytes <= s.budget.Limit()/8-s.aheadBytes) && s.acquireAhead(bytes) {
			s.mutex.Unlock()
			return nil
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mutex.Unlock()
		select {
		case <-changed:
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
}

// tryAcquireOptional is Budget.tryAcquireOptional for the split. It leaves half of the allowance to acquire.
func (s *splitHandle) tryAcquireOptional(bytes int64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.index <= s.head {
		return s.budget.tryAcquireOptional(bytes)
	}
	allowance := int64(maxOptionalBytes)
	if limit := s.budget.Limit(); limit > 0 {
		allowance = min(allowance, limit/16)
	}
	return bytes <= allowance-s.aheadBytes && s.acquireAhead(bytes)
}

// acquireAhead takes spare memory for a split after the head. The caller holds mutex.
func (s *splitHandle) acquireAhead(bytes int64) bool {
	if !s.budget.tryAcquireOptional(bytes) {
		return false
	}
	s.splits[s.index].reservedBytes += bytes
	s.aheadBytes += bytes
	return true
}

// release is Budget.release for the split.
func (s *splitHandle) release(bytes int64) {
	s.budget.release(bytes)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.index > s.head {
		s.splits[s.index].reservedBytes -= bytes
		s.aheadBytes -= bytes
	}
	s.wakeSplits()
}
