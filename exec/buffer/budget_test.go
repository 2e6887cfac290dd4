package buffer

import (
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestReservationsShareABudget(t *testing.T) {
	budget := NewBudget(100)
	first, second := budget.NewReservation(), budget.NewReservation()
	if err := first.Grow(70); err != nil {
		t.Fatal(err)
	}
	if err := second.Grow(40); err == nil || sqlerr.From(err).Code != sqlerr.OutOfMemory {
		t.Fatalf("growing past the limit gave %v", err)
	}
	first.Shrink(10)
	if err := second.Grow(40); err != nil {
		t.Fatal(err)
	}
	first.Release()
	first.Release()
	if used := budget.Used(); used != 40 {
		t.Fatalf("%d bytes are in use, expected 40", used)
	}
}

func TestNoBudgetGrantsEverything(t *testing.T) {
	var budget *Budget
	reservation := budget.NewReservation()
	defer reservation.Release()
	if err := reservation.Grow(1 << 60); err != nil {
		t.Fatal(err)
	}
}
