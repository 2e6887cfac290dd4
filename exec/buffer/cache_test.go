package buffer

import (
	"testing"
	"testing/synctest"
	"time"
)

func isCached(entry *CacheEntry) bool {
	_, ok := entry.Pin()
	if ok {
		entry.Unpin()
	}
	return ok
}

func TestCacheEvictsLeastRecentlyUsedEntry(t *testing.T) {
	budget := NewBudget(100)
	first, second := budget.Cache().NewEntry(25), budget.Cache().NewEntry(25)
	if budget.Cache().NewEntry(1) != nil {
		t.Fatal("pinned entries exceed half of the budget")
	}
	first.Unpin()
	second.Unpin()
	reservation := budget.NewReservation()
	if !reservation.TryGrowOptional(50) || reservation.TryGrow(51) || !isCached(second) || !isCached(first) {
		t.Fatal("spare memory was refused, or an entry was evicted in vain")
	}
	if err := reservation.Grow(10); err != nil || isCached(second) || !isCached(first) || budget.Used() != 85 {
		t.Errorf("got %v with %d bytes in use, expected only the second entry to be evicted", err, budget.Used())
	}
}

func TestStatementWaitsForPinnedEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100)
		entry := budget.Cache().NewEntry(50)
		time.AfterFunc(time.Minute, entry.Unpin)
		if err := runStatement(t.Context(), budget, 0, 90); err != nil || budget.Used() != 0 {
			t.Errorf("got %v with %d bytes in use", err, budget.Used())
		}
	})
}

func TestPinnedEntryIsEvictedAtLastUnpin(t *testing.T) {
	budget := NewBudget(1000)
	entry := budget.Cache().NewEntry(100)
	entry.Evict()
	if used := budget.Used(); used != 100 {
		t.Errorf("%d bytes are used while the entry is pinned, expected 100", used)
	}
	entry.Unpin()
	if _, found := entry.Pin(); found || budget.Used() != 0 {
		t.Errorf("after Unpin the entry is cached: %t, and %d bytes are used", found, budget.Used())
	}
}
