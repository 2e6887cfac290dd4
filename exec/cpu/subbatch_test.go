package cpu

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// The limits of one call of a function body, as package eval sets them.
const subBatchDuration, subBatchBytes = 10 * time.Millisecond, 8 << 20

// computeStrings returns a stage that calls body for each row of one batch, and retains no result.
func (f *fixture) computeStrings(body func(row int64) string) *physical.Stage {
	series, index := f.series(column.BatchRows)
	call := &expr.Call{Args: []expr.Expr{index[0]}, Func: &function.Function{Result: column.Text.Type(), Eval: function.MapInfallible1(body)}}
	return collect(nil, series, &physical.Project{Assignment: expr.Assignment{Column: f.column(column.Text), Value: call}})
}

func TestSlowFunctionIsCanceledWithinBatch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := 0
	stage := newFixture(t).computeStrings(func(int64) string {
		time.Sleep(subBatchDuration)
		if done++; done == 3 {
			cancel()
		}
		return ""
	})
	if _, err := runWithInputs(ctx, stage, Options{}); !errors.Is(err, context.Canceled) || done != 3 {
		t.Fatalf("got error %v after %d rows", err, done)
	}
}

func TestLargeStringResultsShrinkBatches(t *testing.T) {
	huge := strings.Repeat("x", 1<<20)
	stage := newFixture(t).computeStrings(func(int64) string { return huge })
	for limit, fits := range map[int64]bool{2 * subBatchBytes: true, subBatchBytes / 2: false} {
		budget := buffer.NewBudget(limit)
		_, err := runWithInputs(t.Context(), stage, Options{Memory: budget.NewReservation()})
		if (err == nil) != fits || err != nil && sqlerr.From(err).Code != sqlerr.OutOfMemory || budget.Used() != 0 {
			t.Errorf("within %d bytes: got error %v, with %d still charged", limit, err, budget.Used())
		}
	}
}
