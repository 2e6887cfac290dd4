package buffer

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestLoadsQueueForAdmissionAndThenNeverFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(8 << 20)
		var group errgroup.Group
		var runCount atomic.Int64
		for range 30 {
			own := budget.ForStatement()
			group.Go(func() error {
				return RunLoad(t.Context(), own, func() (err error) {
					runCount.Add(1)
					reservation := own.NewReservation()
					defer reservation.Release()
					for step := 0; step < 8 && err == nil; step++ {
						if time.Sleep(time.Millisecond); step == 4 {
							reservation.Release()
						}
						err = reservation.Grow(own.LoadBytes() / 4)
					}
					return err
				})
			})
		}
		start := time.Now()
		if err := group.Wait(); err != nil || runCount.Load() != 30 || budget.Used() != 0 {
			t.Errorf("got %v after %d runs, with %d bytes in use", err, runCount.Load(), budget.Used())
		}
		// Two fit in the load limit with the headroom, so there are 15 rounds of 8 ms on the fake clock.
		if elapsed := time.Since(start); elapsed != 120*time.Millisecond {
			t.Errorf("the loads took %s", elapsed)
		}
	})
}

// startLoads starts loadCount loads that each reserve stepBytes and then call read, stepCount times.
func startLoads(t *testing.T, budget *Budget, loadCount, stepCount int, stepBytes int64, read func()) *errgroup.Group {
	var group errgroup.Group
	for range loadCount {
		own := budget.ForStatement()
		group.Go(func() error {
			return RunLoad(t.Context(), own, func() (err error) {
				reservation := own.NewReservation()
				defer reservation.Release()
				for step := 0; step < stepCount && err == nil; step++ {
					if err = reservation.Grow(stepBytes); err == nil {
						err = own.Admission().Deliver(func() error { read(); return nil })
					}
				}
				return err
			})
		})
	}
	return &group
}

func TestIdleLoadsHoldOnlyWhatTheyUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const loadCount, bufferBytes = 1000, 64 << 10
		budget, input := NewBudget(4<<30), make(chan struct{})
		loads := startLoads(t, budget, loadCount, 1, bufferBytes, func() { <-input })
		time.Sleep(2 * loadDeadlockTimeout)
		if budget.Used() != loadCount*bufferBytes {
			t.Errorf("%d bytes are in use, expected %d", budget.Used(), loadCount*bufferBytes)
		}
		close(input)
		if err := loads.Wait(); err != nil || budget.Used() != 0 {
			t.Errorf("got %v, with %d bytes in use", err, budget.Used())
		}
	})
}

func TestSlowLoadsLeaveAQuarterOfTheBudgetAndAllFinish(t *testing.T) {
	for _, limit := range []int64{1 << 20, 8 << 20, 64 << 20} {
		synctest.Test(t, func(t *testing.T) {
			budget := NewBudget(limit)
			loads := startLoads(t, budget, 40, 4, budget.LoadBytes()/4, func() {
				time.Sleep(2 * stallTimeout)
				if used := budget.Used(); used > limit/4*3 {
					t.Errorf("loads hold %d of %d bytes", used, limit)
				}
			})
			if err := loads.Wait(); err != nil || budget.Used() != 0 {
				t.Errorf("limit %d: got %v, with %d bytes in use", limit, err, budget.Used())
			}
		})
	}
}

func TestLoadQueuedBehindIdleLoadsFailsAtDeadlockTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, input := NewBudget(8<<20), make(chan struct{})
		loads := startLoads(t, budget, 2, 1, budget.LoadBytes(), func() { <-input })
		time.Sleep(2 * stallTimeout)
		start := time.Now()
		expectCode(t, RunLoad(t.Context(), budget.ForStatement(), func() error { return nil }), sqlerr.OutOfMemory)
		if elapsed := time.Since(start); elapsed < loadDeadlockTimeout {
			t.Errorf("the load failed after %s", elapsed)
		}
		close(input)
		if err := loads.Wait(); err != nil {
			t.Error(err)
		}
	})
}

func TestOversizedRowDoesNotDeadlockWithQueuedLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(8 << 20)
		own := budget.ForStatement()
		var queued *errgroup.Group
		err := RunLoad(t.Context(), own, func() error {
			queued = startLoads(t, budget, 1, 1, 1<<20, func() { time.Sleep(stallTimeout / 4) })
			time.Sleep(2 * loadIdleTimeout)
			reservation := own.NewReservation()
			defer reservation.Release()
			if err := reservation.Grow(6 << 20); err != nil {
				return err
			}
			return reservation.Grow(2 << 20)
		})
		expectCode(t, err, sqlerr.OutOfMemory)
		if err := queued.Wait(); err != nil {
			t.Error(err)
		}
	})
}
