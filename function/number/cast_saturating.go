package number

import (
	"errors"
	"fmt"
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/wide"
)

// NewSaturatingCast returns a variant of a widening cast for comparisons: instead of overflowing, it returns a value
// outside the range of the type. That value is valid only as an operand of a comparison.
func NewSaturatingCast(cast *function.Function) *function.Function {
	if !cast.CanFail {
		return cast
	}
	from, to := cast.Args[0], cast.Result
	var f *function.Function
	switch {
	case from.ID.IsExact() && to.ID == column.Numeric:
		f = newRescaleCast(to, from).newSaturatingCast(cast)
	case from.ID == column.Date && to.ID == column.Timestamp:
		f = asUTC(from.ID)
	case from.ID.IsExact() && to.ID == column.TimestampTZ:
		f = saturateZonedCast(cast)
	default:
		return cast
	}
	f.Name, f.Args, f.Result = cast.Name, cast.Args, to
	return f
}

func (r *rescaleCast) newSaturatingCast(cast *function.Function) *function.Function {
	limit, beyond := r.getSafeInputRange().Max, wide.Pow10(column.MaxDigits)
	return &function.Function{
		Monotone: true, ResultRange: cast.ResultRange, Unchecked: cast.Unchecked,
		Device: fmt.Sprintf("scale_saturating($1, %s, %s)", formatDeviceLiteral(r.unit), formatDeviceLiteral(limit)),
		Eval: r.body(func(v wide.Int128) (wide.Int128, error) {
			if limit.Less(v.Abs()) {
				return beyond.Mul(wide.From64(int64(v.Sign()))), nil
			}
			return v.Mul(r.unit), nil
		}),
	}
}

// asUTC takes a date or timestamp to its microseconds.
func asUTC(from column.TypeID) *function.Function {
	if from == column.Timestamp {
		return buildIdentity([]function.Arg{{Type: from.Type()}})
	}
	return &function.Function{
		Monotone: true, Unchecked: fmt.Sprintf("($1 * %d)", calendar.Day),
		Device: fmt.Sprintf("($1 > %d ? %d : $1 * %d)", calendar.MaxTimestampDate, math.MaxInt64, calendar.Day),
		ResultRange: func(args []column.Range) (column.Range, bool) {
			micros := column.Range{Min: args[0].Min.Mul(wide.From64(calendar.Day)), Max: args[0].Max.Mul(wide.From64(calendar.Day))}
			return micros, column.IntRange(math.MinInt64, calendar.MaxTimestamp).Contains(micros)
		},
		Eval: function.MapInfallible1(func(days int64) int64 {
			if days > calendar.MaxTimestampDate {
				return math.MaxInt64
			}
			return days * calendar.Day
		}),
	}
}

// saturateZonedCast ignores the time zone on and beyond the first and last valid day, where applying the
// offset could overflow.
func saturateZonedCast(cast *function.Function) *function.Function {
	from := cast.Args[0]
	first, last := int64(calendar.MinDate+1), int64(calendar.MaxTimestampDate-1)
	if from.ID == column.Timestamp {
		first, last = first*calendar.Day, last*calendar.Day
	}
	outside := asUTC(from.ID)
	f := &function.Function{Monotone: cast.Monotone}
	f.Eval = func(args []*column.Vector, out *column.Vector) error {
		clamped, zoned := column.NewVector(from, out.Len()), column.NewVector(cast.Result, out.Len())
		inside := make([]int64, out.Len())
		for i, v := range args[0].Ints {
			clamped.Ints[i], inside[i] = min(max(v, first), last), column.BoolInt(first <= v && v <= last)
		}
		err := errors.Join(outside.Eval(args, out), cast.Eval([]*column.Vector{clamped}, zoned))
		selectByMask(inside, out.Ints, zoned.Ints, out.Ints)
		return err
	}
	if cast.Device != "" {
		f.Device = fmt.Sprintf("(%d <= $1 && $1 <= %d ? %s : %s)", first, last, cast.Device, outside.Device)
		f.DeviceData = cast.DeviceData
	}
	return f
}
