// Package datetime declares the functions, operators and casts on dates, times, timestamps and intervals,
// including to_char and to_timestamp with their format templates. The calendar arithmetic itself is in package
// calendar.
//
// A constant unit, zone or template is resolved when the call is built, which gives it a device body; a
// non-constant one is resolved per row on the CPU. A device body refers to its time zone as $zone, which
// bindZone substitutes.
package datetime

import (
	_ "embed"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

var (
	//go:embed calendar.cuh
	calendarSource string
	//go:embed zone.cuh
	zoneSource string
	//go:embed text.cuh
	textSource string
	//go:embed interval.cuh
	intervalSource string
)

var (
	errDateRange      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	errTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	errIntervalRange  = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
	errFieldRange     = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date/time field value out of range")
	errStrideSign     = sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	errStrideMonths   = sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	errInfinite       = sqlerr.Unsupported("an infinite timestamp")
	errZeroDivisor    = sqlerr.New(sqlerr.DivisionByZero, "division by zero")

	errZoneInterval = sqlerr.New(sqlerr.InvalidParameterValue, "an interval time zone must not include months or days")
)

// Family returns the package's functions.
func Family() function.Family {
	return function.Family{
		Overloads: slices.Concat(
			dateOperators(), timestampOperators(), intervalOperators(), extractOverloads(), truncateOverloads(),
			constructorOverloads(), currentTimeOverloads(), atTimeZoneOverloads(), toCharOverloads(), toTimestampOverloads(), timeOperators()),
		Cast:   findCast,
		Source: calendarSource + zoneSource + intervalSource + textSource,
		Faults: []function.Fault{
			{Name: "TIME_DATE_RANGE", Err: errDateRange},
			{Name: "TIME_TIMESTAMP_RANGE", Err: errTimestampRange},
			{Name: "TIME_INTERVAL_RANGE", Err: errIntervalRange},
			{Name: "TIME_FIELD_RANGE", Err: errFieldRange},
			{Name: "TIME_STRIDE_SIGN", Err: errStrideSign},
			{Name: "TIME_STRIDE_MONTHS", Err: errStrideMonths},
			{Name: "TIME_INFINITE", Err: errInfinite},
			{Name: "TIME_ZERO_DIVISOR", Err: errZeroDivisor},
			{Name: "TIME_ZONE_INTERVAL", Err: errZoneInterval},
		},
	}
}

// Short names, for signatures.
const (
	date        = column.Date
	timestamp   = column.Timestamp
	timestampTZ = column.TimestampTZ
	timeOfDay   = column.Time
	interval    = column.Interval
	integer     = column.Int4
	double      = column.Float8
	text        = column.Text
)

// specializeByArgument calls build with the value of argument i, such as a unit or a zone name. If that
// argument is not constant, the result calls build at run time, and runs only on the CPU.
func specializeByArgument(args []function.Arg, i int, result column.Type, build func(key string) (*function.Function, error)) (*function.Function, error) {
	if key := args[i].Const; key != nil {
		return build(key.Str)
	}
	eval := func(args []*column.Vector, out *column.Vector) error {
		keys, run := args[i].Strings, make([]*column.Vector, len(args))
		for from, to := 0, 0; from < len(keys); from = to {
			for to < len(keys) && keys[to] == keys[from] {
				to++
			}
			for j, arg := range args {
				run[j] = arg.Slice(from, to)
			}
			f, err := build(keys[from])
			if err == nil {
				err = f.Eval(run, out.Slice(from, to))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return &function.Function{Result: result, CanFail: true, Eval: eval}, nil
}

// clampToValidRange returns the bounds of r, clamped to the valid dates or timestamps.
func clampToValidRange(kind column.TypeID, r column.Range) (low, high int64) {
	least, greatest := int64(calendar.MinTimestamp), int64(calendar.MaxTimestamp)
	if kind == date {
		least, greatest = calendar.MinDate, calendar.MaxDate
	}
	low, _ = r.Min.Int64()
	high, _ = r.Max.Int64()
	return min(max(low, least), greatest), min(max(high, least), greatest)
}

// monotonicBounds returns the ResultRange of f, which must be non-decreasing in the last argument and fail only
// near the limits of the type.
func monotonicBounds(kind column.TypeID, f func(int64) (int64, error)) func([]column.Range) (column.Range, bool) {
	return func(args []column.Range) (column.Range, bool) {
		low, high := clampToValidRange(kind, args[len(args)-1])
		low, lowErr := f(low)
		high, highErr := f(high)
		return column.IntRange(low, high), lowErr == nil && highErr == nil
	}
}

func checkTimestamp(micros int64) (int64, error) {
	if !calendar.ValidTimestamp(micros) {
		return 0, errTimestampRange
	}
	return micros, nil
}
