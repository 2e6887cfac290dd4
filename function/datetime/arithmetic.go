package datetime

import (
	"fmt"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/wide"
)

func dateOperators() []function.Overload {
	return []function.Overload{
		function.Fixed("+", function.ParamTypes(date, integer), dateShift(0, 1, "time_valid_date($ctx, (i64)$1 + $2)", "($1 + $2)")),
		function.Fixed("+", function.ParamTypes(integer, date), dateShift(1, 1, "time_valid_date($ctx, (i64)$1 + $2)", "($1 + $2)")),
		function.Fixed("-", function.ParamTypes(date, integer), dateShift(0, -1, "time_valid_date($ctx, (i64)$1 - $2)", "($1 - $2)")),
		function.Fixed("-", function.ParamTypes(date, date), function.Function{
			Result: integer.Type(), Eval: function.MapInfallible2(func(a, b int64) int64 { return a - b }), Device: "($1 - $2)",
			ResultRange: func(args []column.Range) (column.Range, bool) {
				aLow, aHigh := clampToValidRange(date, args[0])
				bLow, bHigh := clampToValidRange(date, args[1])
				return column.IntRange(aLow-bHigh, aHigh-bLow), true
			},
		}),
	}
}

// dateShift moves the date in argument dateArg by sign times the other argument.
func dateShift(dateArg int, sign int64, device, unchecked string) function.Function {
	return function.Function{
		Result: date.Type(), CanFail: true, Device: device, Unchecked: unchecked,
		Eval: function.Map2(func(a, b int64) (int64, error) {
			if days := a + sign*b; calendar.ValidDate(days) {
				return days, nil
			}
			return 0, errDateRange
		}),
		ResultRange: func(args []column.Range) (column.Range, bool) {
			low, high := clampToValidRange(date, args[dateArg])
			a, _ := args[1-dateArg].Min.Int64()
			b, _ := args[1-dateArg].Max.Int64()
			low, high = low+min(sign*a, sign*b), high+max(sign*a, sign*b)
			return column.IntRange(low, high), calendar.ValidDate(low) && calendar.ValidDate(high)
		},
	}
}

func timestampOperators() []function.Overload {
	var overloads []function.Overload
	for _, kind := range function.ParamTypes(date, timestamp, timestampTZ) {
		overloads = append(overloads,
			intervalShift("+", function.ParamTypes(kind, interval), 0, 1, "time_add($ctx, $zone, $1, $2, 1)"),
			intervalShift("+", function.ParamTypes(interval, kind), 1, 1, "time_add($ctx, $zone, $2, $1, 1)"),
			intervalShift("-", function.ParamTypes(kind, interval), 0, -1, "time_add($ctx, $zone, $1, $2, -1)"))
	}
	for _, kind := range function.ParamTypes(timestamp, timestampTZ) {
		overloads = append(overloads,
			function.Fixed("-", function.ParamTypes(kind, kind), function.Function{
				Result: interval.Type(), Eval: function.MapInfallible2(difference), Device: "time_difference($1, $2)",
			}),
			declareZoned("age", function.ParamTypes(kind, kind), kind, func(zone *time.Location) *function.Function {
				eval := function.MapInfallible2(func(a, b int64) wide.Int128 { return age(a, b, zone) })
				return &function.Function{Result: interval.Type(), Eval: eval, Device: "time_age($zone, $1, $2)"}
			}),
			function.Overload{Name: "age", Params: function.ParamTypes(kind), Build: ageToday})
	}
	return overloads
}

// intervalShift moves argument timestampArg by sign times the other. A date becomes a timestamp first.
func intervalShift(name string, params []column.TypeID, timestampArg int, sign int64, device string) function.Overload {
	kind := params[timestampArg]
	if kind == date {
		kind = timestamp
	}
	return declareZoned(name, params, kind, func(zone *time.Location) *function.Function {
		add := function.Map2(func(micros int64, span wide.Int128) (int64, error) {
			return addInterval(micros, column.UnpackInterval(span), sign, zone)
		})
		f := &function.Function{Args: []column.Type{interval.Type(), interval.Type()}, Result: kind.Type(), CanFail: true, Device: device}
		f.Args[timestampArg] = kind.Type()
		f.Eval = func(args []*column.Vector, out *column.Vector) error {
			return add([]*column.Vector{args[timestampArg], args[1-timestampArg]}, out)
		}
		return f
	})
}

// addInterval moves by months and then by days, both in local time, and then by microseconds.
func addInterval(micros int64, span column.IntervalValue, sign int64, zone *time.Location) (_ int64, err error) {
	if span.Months != 0 {
		days, clock := splitLocalTime(micros, zone)
		year, month, day := calendar.ToCivil(days)
		year, month = calendar.FloorDiv(year*12+month-1+sign*int64(span.Months), 12)
		days = calendar.Date(year, month+1, min(day, calendar.DaysInMonth(year, month+1)))
		if micros, err = joinLocalTime(days, clock, zone); err != nil {
			return 0, err
		}
	}
	if span.Days != 0 {
		days, clock := splitLocalTime(micros, zone)
		if micros, err = joinLocalTime(days+sign*int64(span.Days), clock, zone); err != nil {
			return 0, err
		}
	}
	return addMicros(micros, wide.Mul64(span.Micros, sign))
}

func addMicros(micros int64, delta wide.Int128) (int64, error) {
	if sum, fits := delta.Add(wide.From64(micros)).Int64(); fits {
		return checkTimestamp(sum)
	}
	return 0, errTimestampRange
}

// difference returns a-b as 24-hour days and a remainder, which cannot overflow.
func difference(a, b int64) wide.Int128 {
	aDays, aClock := calendar.Split(a)
	bDays, bClock := calendar.Split(b)
	days, clock := alignSigns(aDays-bDays, aClock-bClock, calendar.Day)
	return column.IntervalValue{Days: int32(days), Micros: clock}.Pack()
}

// age subtracts field by field, borrowing from the month of the earlier time.
func age(a, b int64, zone *time.Location) wide.Int128 {
	sign := int64(1)
	if a < b {
		a, b, sign = b, a, -1
	}
	lateDays, lateClock := splitLocalTime(a, zone)
	earlyDays, earlyClock := splitLocalTime(b, zone)
	lateYear, lateMonth, lateDay := calendar.ToCivil(lateDays)
	year, month, day := calendar.ToCivil(earlyDays)
	borrowedDays, clock := calendar.Split(lateClock - earlyClock)
	months, days := (lateYear-year)*12+lateMonth-month, lateDay-day+borrowedDays
	if days < 0 {
		months, days = months-1, days+calendar.DaysInMonth(year, month)
	}
	return column.IntervalValue{Months: int32(sign * months), Days: int32(sign * days), Micros: sign * clock}.Pack()
}

// ageToday builds age with one argument: the interval from it to midnight of the current date.
func ageToday(env *function.Env, args []function.Arg) (*function.Function, error) {
	zone := getZone(env, args[0].Type.ID)
	midnight, err := joinLocalTime(today(env), 0, zone)
	eval := function.MapInfallible1(func(micros int64) wide.Int128 { return age(midnight, micros, zone) })
	device := fmt.Sprintf("time_age($zone, %dLL, $1)", midnight)
	return bindZone(zone, &function.Function{Result: interval.Type(), Eval: eval, Device: device}), err
}
