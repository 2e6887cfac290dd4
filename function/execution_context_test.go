package function

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
)

func TestLongCallUsesContextOfCurrentPhase(t *testing.T) {
	budget, long := buffer.NewBudget(0), column.TextValue(strings.Repeat("a", longValueBytes))
	planning, planned := context.WithCancel(t.Context())
	env, during := &Env{Execution: NewExecutionContext(planning, budget.NewSessionReservation())}, func() {}
	f := &Function{Args: []column.Type{long.Type}, Result: long.Type, Eval: MapInfallible1(func(s string) string { during(); return s + "b" })}
	env.MakeCancelable(f)
	if got, err := f.Call(long); err != nil || got.Str != long.Str+"b" || budget.Used() != longValueBytes+1 {
		t.Errorf("planning gives error %v, and is charged %d bytes", err, budget.Used())
	}
	planned()

	running, cancel := context.WithCancel(t.Context())
	defer env.Execution.BeginRun(running, budget)()
	if _, err := f.Call(long); err != nil || budget.Used() != longValueBytes+1 {
		t.Errorf("running gives error %v, and %d bytes are charged", err, budget.Used())
	}
	during = func() { cancel(); <-t.Context().Done() }
	if _, err := f.Call(long); !errors.Is(err, context.Canceled) {
		t.Errorf("a call that does not end gives %v", err)
	}
}
