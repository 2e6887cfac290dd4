package buffer

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestMessagesQueueForTheirQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, start := NewBudget(100), time.Now()
		quota := NewMessageQuota(budget)
		reserve := func(bytes, expectedUsed int64, expectedTime time.Duration) (release func()) {
			t.Helper()
			release, err := quota.Reserve(t.Context(), bytes)
			if err != nil || budget.Used() != expectedUsed || time.Since(start) != expectedTime {
				t.Fatalf("reserving %d bytes gave %v at %s, with %d bytes in use", bytes, err, time.Since(start), budget.Used())
			}
			return release
		}
		time.AfterFunc(time.Second, reserve(20, 20, 0))
		releaseDiscounted := reserve(500, 25, time.Second)
		releaseWithoutQuota := reserve(60, 85, time.Second+idleSessionTimeout)
		for _, bytes := range []int64{20, maxDiscountedBytes + 1} {
			_, err := quota.Reserve(t.Context(), bytes)
			expectCode(t, err, sqlerr.OutOfMemory)
		}
		releaseDiscounted()
		releaseWithoutQuota()
		reserve(25, 25, time.Since(start))()
	})
}

func TestMessageWaitsForRunningStatement(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, result := NewBudget(100), make(chan error, 1)
		go func() { result <- runStatement(t.Context(), budget, stallTimeout/2, 90, 0) }()
		time.Sleep(10 * time.Millisecond)
		if _, err := NewMessageQuota(budget).Reserve(t.Context(), 20); err != nil || <-result != nil || budget.Used() != 20 {
			t.Errorf("got %v with %d bytes in use", err, budget.Used())
		}
	})
}
