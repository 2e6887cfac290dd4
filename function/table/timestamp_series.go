package table

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// maxCalendarSteps limits a series that must be computed by repeated addition.
const maxCalendarSteps = 1 << 20

// timestampStepper computes a series of timestamps. Each value is the previous one plus the step, so months and, in
// a zone with daylight saving time, days cannot be multiplied: January 31 is followed by February 28 and March 28.
type timestampStepper struct {
	add *function.Function
	env *function.Env
	// fixedDays is set if every day has 24 hours.
	fixedDays bool
}

// buildTimestampSeries returns expressions that run only on the CPU.
func buildTimestampSeries(b *build.ExprBuilder, first, last, step expr.Expr) (count expr.Expr, valueAt func(expr.Expr) expr.Expr) {
	t, bigintType := first.Type(), column.Int8.Type()
	s := timestampStepper{add: b.Funcs.Resolve("+", 0, first, step).Func, env: b.Types.Env}
	s.fixedDays = t.ID == column.Timestamp || calendar.IsUTC(s.env.Zone)
	call := func(name string, result column.Type, body function.Body, args ...expr.Expr) expr.Expr {
		f := &function.Function{Name: name, Args: sliceutil.Map(args, expr.Expr.Type), Result: result, CanFail: true, Eval: body}
		return fold.Expr(&expr.Call{Func: f, Args: args})
	}
	return call("series_length", bigintType, function.Map3(s.countValues), first, last, step),
		func(index expr.Expr) expr.Expr { return call("series_value", t, s.computeValues, first, step, index) }
}

func (s timestampStepper) hasFixedLength(step column.IntervalValue) bool {
	return step.Months == 0 && (step.Days == 0 || s.fixedDays)
}

func (s timestampStepper) addStep(timestamp int64, step wide.Int128) (int64, error) {
	next, err := s.add.Call(column.Value{Type: s.add.Args[0], Int: timestamp}, column.Value{Type: s.add.Args[1], Int128: step})
	return next.Int, err
}

func (s timestampStepper) countValues(first, last int64, step wide.Int128) (n int64, err error) {
	span := column.UnpackInterval(step)
	direction := span.Length().Cmp(wide.Int128{})
	within := func(timestamp int64) bool { return timestamp == last || (timestamp < last) == (direction > 0) }
	switch {
	case direction == 0:
		return 0, newZeroStepError()
	case !within(first):
		return 0, nil
	case s.hasFixedLength(span):
		steps, _ := wide.From64(last).Sub(wide.From64(first)).QuoRem(span.Length())
		if n, ok := steps.Add(wide.From64(1)).Int64(); ok {
			return n, nil
		}
		return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "series is too long")
	}
	for timestamp := first; err == nil && within(timestamp); n++ {
		if n == maxCalendarSteps {
			return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "series has more than %d steps of months or days", maxCalendarSteps)
		}
		if timestamp, err = s.addStep(timestamp, step); err == nil && n%4096 == 4095 {
			err = s.env.Context().Err()
		}
	}
	return n, err
}

// computeValues takes the arguments first, step and index. It continues from the previous row's value where possible.
func (s timestampStepper) computeValues(args []*column.Vector, out *column.Vector) (err error) {
	firsts, steps, indexes := args[0].Ints, args[1].Int128s, args[2].Ints
	for row, index := range indexes {
		timestamp, reached := firsts[row], int64(0)
		if span := column.UnpackInterval(steps[row]); s.hasFixedLength(span) {
			// The sum lies between first and last, so any wrapping on the way cancels out.
			timestamp, reached = timestamp+index*int64(span.Length().Lo), index
		} else if row > 0 && firsts[row-1] == timestamp && steps[row-1] == steps[row] && indexes[row-1] <= index {
			timestamp, reached = out.Ints[row-1], indexes[row-1]
		}
		for ; reached < index; reached++ {
			if timestamp, err = s.addStep(timestamp, steps[row]); err != nil {
				return err
			}
		}
		out.Ints[row] = timestamp
	}
	return nil
}
