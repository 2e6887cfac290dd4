package buffer

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
)

var errDeviceFull = errors.New("device out of memory")

func TestQueueBoundsConcurrencyByEstimates(t *testing.T) {
	// 32 queries of one second each.
	for estimatedBytes, expected := range map[float64]time.Duration{0: 2 * time.Second, 400: 8 * time.Second, 1e30: 16 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			queue, start := NewAdmissionQueue(1600, errDeviceFull), time.Now()
			var queries errgroup.Group
			for range 32 {
				queries.Go(func() error {
					ticket := queue.NewTicket(t.Context(), estimatedBytes)
					defer ticket.Release()
					return ticket.Run(func() error { time.Sleep(time.Second); return nil })
				})
			}
			if err := queries.Wait(); err != nil || time.Since(start) != expected {
				t.Errorf("estimate %g: got %v after %s, expected %s", estimatedBytes, err, time.Since(start), expected)
			}
		})
	}
}

func TestQueueRetriesOnceWithExclusiveAdmission(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, start := NewAdmissionQueue(1600, errDeviceFull), time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		other, ticket := queue.NewTicket(ctx, 0), queue.NewTicket(ctx, 0)
		if err := other.Run(func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(time.Minute, other.Release)
		var attempts []time.Duration
		err := ticket.Run(func() error { attempts = append(attempts, time.Since(start)); return errDeviceFull })
		if !errors.Is(err, errDeviceFull) || !ticket.IsExclusive() || !slices.Equal(attempts, []time.Duration{0, time.Minute}) {
			t.Errorf("got %v after attempts at %v", err, attempts)
		}
		synctest.Wait() // other.Release writes to its ticket after it has woken the waiter.
		if err := other.Run(func() error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a query beside an exclusive one got %v, expected its context's error", err)
		}
	})
}
