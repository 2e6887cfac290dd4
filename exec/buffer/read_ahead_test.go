package buffer

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestLaterSplitsWaitForMemoryOrTheHead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(800)
		readAhead := NewReadAhead(budget, 3)
		head, second, third := readAhead.ForSplit(t.Context(), 0).NewReservation(), readAhead.ForSplit(t.Context(), 1).NewReservation(), readAhead.ForSplit(t.Context(), 2).NewReservation()
		expectGrowAfter := func(r *Reservation, bytes int64, unblock func()) {
			t.Helper()
			result := make(chan error, 1)
			go func() { result <- r.Grow(bytes) }()
			if synctest.Wait(); len(result) > 0 {
				t.Fatalf("Grow(%d) did not wait", bytes)
			}
			unblock()
			if err := <-result; err != nil {
				t.Fatal(err)
			}
		}
		if third.TryGrowOptional(51) || !third.TryGrowOptional(50) || third.Grow(50) != nil {
			t.Fatal("expected allowances of 50 optional bytes and 100 in all")
		}
		expectGrowAfter(second, 40, func() { third.Shrink(40) })
		if err := head.Grow(700); err != nil {
			t.Fatal(err)
		}
		head.Release()
		expectGrowAfter(second, 500, func() { readAhead.FinishSplit(0) })
		second.Release()
		if err := third.Grow(40); err != nil { // The head's bytes no longer count toward the allowance.
			t.Fatal(err)
		}
		if third.Release(); budget.Used() != 0 {
			t.Errorf("%d bytes stay reserved", budget.Used())
		}
	})
}

func TestWaitingSplitIsCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := NewReadAhead(NewBudget(800), 2).ForSplit(ctx, 1).NewReservation().Grow(101); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
