package buffer

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// runLongText reserves textBytes for a session while it runs a statement that reserves statementBytes.
func runLongText(ctx context.Context, budget *Budget, textBytes, statementBytes int64) error {
	session := budget.NewSessionReservation()
	defer session.Release()
	if err := session.Grow(ctx, textBytes); err != nil {
		return err
	}
	time.Sleep(time.Second)
	own := session.ForStatement()
	return own.Admission().Run(ctx, func() error {
		reserved := own.NewReservation()
		defer reserved.Release()
		defer time.Sleep(time.Millisecond)
		return reserved.Grow(statementBytes)
	})
}

func TestTextsAndStatementsWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100)
		var all errgroup.Group
		for i := range int64(40) {
			all.Go(func() error { return runLongText(t.Context(), budget, 10+i, 50) })
			all.Go(func() error { return runStatement(t.Context(), budget, time.Millisecond, 25, 25, 0) })
		}
		all.Go(func() error { return runLongText(t.Context(), budget, 90, 10) })
		expectCode(t, runLongText(t.Context(), budget, 101, 0), sqlerr.OutOfMemory)
		if err := all.Wait(); err != nil || budget.Used() != 0 || len(budget.pool.sessions) != 0 {
			t.Errorf("error %v, and %d bytes in %d session reservations are left", err, budget.Used(), len(budget.pool.sessions))
		}
	})
}

func TestSessionReservationsDoNotDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, results := NewBudget(100), make(chan error)
		for range 2 {
			go func() { results <- runLongText(t.Context(), budget, 25, 60) }()
		}
		if expectCode(t, <-results, sqlerr.OutOfMemory); <-results != nil {
			t.Error("both failed")
		}
	})
}

func TestWaitForSessionReservationEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100)
		first, second := budget.NewSessionReservation(), budget.NewSessionReservation()
		ctx, cancel := context.WithTimeout(t.Context(), idleSessionTimeout/2)
		defer cancel()
		if err := errors.Join(first.Grow(ctx, 60), second.Grow(ctx, 60)); !errors.Is(err, context.DeadlineExceeded) || budget.Used() != 60 {
			t.Errorf("a canceled wait gives %v, with %d bytes used", err, budget.Used())
		}
		first.Deliver(func() { expectCode(t, second.Grow(t.Context(), 60), sqlerr.OutOfMemory) })
		abandoned := first.Split(50)
		first.Release()
		time.AfterFunc(idleSessionTimeout/2, abandoned.Release)
		if err := second.Grow(t.Context(), 60); err != nil || budget.Used() != 60 {
			t.Errorf("the wait for abandoned work gives %v, with %d bytes used", err, budget.Used())
		}
		expectCode(t, runStatement(t.Context(), budget, 0, 60), sqlerr.OutOfMemory) // second is never released.
	})
}
