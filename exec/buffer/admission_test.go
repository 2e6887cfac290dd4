package buffer

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// runStatement reserves each of sizes, a millisecond apart. For a size of 0 it delivers rows, which lasts pause.
func runStatement(ctx context.Context, budget *Budget, pause time.Duration, sizes ...int64) error {
	own, delivered := budget.ForStatement(), false
	return own.Admission().Run(ctx, func() (err error) {
		if delivered {
			return errors.New("ran again after delivering")
		}
		reservation := own.NewReservation()
		defer reservation.Release()
		for i := 0; i < len(sizes) && err == nil; i++ {
			if time.Sleep(time.Millisecond); sizes[i] == 0 {
				delivered, err = true, own.Admission().Deliver(func() error { time.Sleep(pause); return nil })
			} else {
				err = reservation.Grow(sizes[i])
			}
		}
		return err
	})
}

func expectCode(t *testing.T, err error, code sqlerr.Code) {
	t.Helper()
	if err == nil || sqlerr.From(err).Code != code {
		t.Errorf("got %v, expected %s", err, code)
	}
}

func TestStatementsThatFitAloneAllSucceed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, random := NewBudget(100), rand.New(rand.NewPCG(1, 2))
		var fitting, oversized errgroup.Group
		for i := range 200 {
			sizes := make([]int64, 1+random.IntN(10))
			for j := range sizes {
				sizes[j] = 1 + random.Int64N(10)
			}
			fitting.Go(func() error { return runStatement(t.Context(), budget, time.Millisecond, append(sizes, 0)...) })
			if i%20 == 0 {
				oversized.Go(func() error {
					expectCode(t, runStatement(t.Context(), budget, 0, 40, 40, 40), sqlerr.OutOfMemory)
					return nil
				})
			}
		}
		if err := errors.Join(fitting.Wait(), oversized.Wait()); err != nil || budget.Used() != 0 {
			t.Errorf("got %v, and %d bytes are left in use", err, budget.Used())
		}
	})
}

func TestStatementThatCannotRestartHasPriority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100)
		var older errgroup.Group
		older.Go(func() error { return runStatement(t.Context(), budget, 0, 40, 1, 1, 1, 1, 40) })
		synctest.Wait()
		if err := errors.Join(runStatement(t.Context(), budget, 0, 40, 0, 40), older.Wait()); err != nil {
			t.Error(err)
		}
	})
}

func TestPreemptedStatementDeliversNoRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100)
		var older errgroup.Group
		older.Go(func() error { return runStatement(t.Context(), budget, 0, 80, 1, 1) })
		time.Sleep(1500 * time.Microsecond)
		own, runs, deliveries := budget.ForStatement(), 0, 0
		err := own.Admission().Run(t.Context(), func() error {
			runs++
			reservation := own.NewReservation()
			defer reservation.Release()
			// One worker finds no memory, and another has rows before it sees the error.
			return cmp.Or(reservation.Grow(40), own.Admission().Deliver(func() error { deliveries++; return nil }))
		})
		if err := errors.Join(err, older.Wait()); err != nil || runs != 2 || deliveries != 1 {
			t.Errorf("got %v after %d runs and %d deliveries, expected 2 and 1", err, runs, deliveries)
		}
	})
}

func TestYoungerOfTwoNonRestartableStatementsFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100)
		var older errgroup.Group
		older.Go(func() error { return runStatement(t.Context(), budget, 0, 40, 0, 40) })
		synctest.Wait()
		expectCode(t, runStatement(t.Context(), budget, 0, 40, 0, 40), sqlerr.OutOfMemory)
		if err := older.Wait(); err != nil {
			t.Error(err)
		}
	})
}

func TestWaitForStalledClientTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100)
		var stalled errgroup.Group
		stalled.Go(func() error { return runStatement(t.Context(), budget, time.Hour, 80, 0) })
		time.Sleep(10 * time.Millisecond)

		shortTimeout, cancel := context.WithTimeout(t.Context(), stallTimeout/2)
		defer cancel()
		expectCode(t, runStatement(shortTimeout, budget, 0, 30), sqlerr.QueryCanceled)
		start := time.Now()
		expectCode(t, runStatement(t.Context(), budget, 0, 30), sqlerr.OutOfMemory)
		if waited := time.Since(start); waited > 2*stallTimeout {
			t.Errorf("waited %v", waited)
		}
		if err := errors.Join(runStatement(t.Context(), budget, 0, 20), stalled.Wait()); err != nil {
			t.Error(err)
		}
	})
}
