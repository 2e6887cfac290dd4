package datetime

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

func constructorOverloads() []function.Overload {
	fields := function.ParamTypes(integer, integer, integer, integer, integer, double)
	fromFields := func(kind column.TypeID, zone *time.Location) *function.Function {
		return &function.Function{
			Result: kind.Type(), CanFail: true, Eval: makeTimestamp(zone),
			Device: "time_make_timestamp($ctx, $zone, time_make_date($ctx, $1, $2, $3), $4, $5, $6)",
		}
	}
	overloads := []function.Overload{
		function.Fallible("make_date", function.ParamTypes(integer, integer, integer), date, function.Map3(makeDate), "time_make_date($ctx, $1, $2, $3)"),
		function.Fallible("make_time", function.ParamTypes(integer, integer, double), timeOfDay, function.Map3(makeTimeOfDay), "time_make_clock($ctx, $1, $2, $3)"),
		declareZoned("make_timestamp", fields, timestamp, func(zone *time.Location) *function.Function { return fromFields(timestamp, zone) }),
		declareZoned("make_timestamptz", fields, timestampTZ, func(zone *time.Location) *function.Function { return fromFields(timestampTZ, zone) }),
		{Name: "make_timestamptz", Params: append(slices.Clone(fields), text), Build: func(_ *function.Env, args []function.Arg) (*function.Function, error) {
			if name := args[6].Const; name == nil || strings.IndexAny(name.Str, "+-0123456789") == 0 {
				return nil, sqlerr.Unsupported("make_timestamptz with a zone that is not a constant name")
			}
			return specializeByZoneName(args, 6, timestampTZ, func(named calendar.NamedZone) (*function.Function, error) {
				zone := normalizeZone(named.FromLocal)
				return bindZone(zone, fromFields(timestampTZ, zone)), nil
			})
		}},
		function.Fallible("make_interval", append(function.ParamTypes(integer), fields...), interval, makeInterval,
			"interval_make($ctx, $1 * 12LL + $2, $3 * 7LL + $4, $5 * 60LL + $6, $7)"),
		function.Fallible("to_timestamp", function.ParamTypes(double), timestampTZ, function.Map1(fromEpoch), "time_from_epoch($ctx, $1)"),
	}
	for _, kind := range function.ParamTypes(date, timestamp, timestampTZ, interval) {
		overloads = append(overloads, function.Infallible("isfinite", function.ParamTypes(kind), column.Bool, fill(func() int64 { return 1 }), "true"))
	}
	return overloads
}

func makeTimeOfDay(hour, minute int64, seconds float64) (int64, error) {
	micros := math.RoundToEven(seconds * calendar.Second)
	clock := hour*calendar.Hour + minute*calendar.Minute + int64(micros)
	if valid := min(hour, minute) >= 0 && minute < 60 && 0 <= micros && micros <= calendar.Minute; !valid || clock > calendar.Day {
		return 0, errFieldRange
	}
	return clock, nil
}

// makeInterval takes years, months, weeks, days, hours, minutes and seconds.
func makeInterval(args []*column.Vector, out *column.Vector) (err error) {
	for i := 0; i < len(out.Int128s) && err == nil; i++ {
		micros := math.RoundToEven(args[6].Floats[i] * calendar.Second)
		if fits := -0x1p63 <= micros && micros < 0x1p63; !fits {
			return errIntervalRange
		}
		clock := wide.Mul64(args[4].Ints[i]*60+args[5].Ints[i], calendar.Minute).Add(wide.From64(int64(micros)))
		out.Int128s[i], err = packInterval(args[0].Ints[i]*12+args[1].Ints[i], args[2].Ints[i]*7+args[3].Ints[i], clock)
	}
	return err
}

// makeDate implements make_date. A negative year is BC.
func makeDate(year, month, day int64) (int64, error) {
	astronomical := year + column.BoolInt(year < 0)
	if year == 0 || !calendar.ValidCivil(astronomical, month, day) {
		return 0, errFieldRange
	}
	if days := calendar.Date(astronomical, month, day); calendar.ValidDate(days) {
		return days, nil
	}
	return 0, errDateRange
}

func makeTimestamp(zone *time.Location) function.Body {
	return func(args []*column.Vector, out *column.Vector) error {
		for i := range out.Ints {
			days, err := makeDate(args[0].Ints[i], args[1].Ints[i], args[2].Ints[i])
			if err != nil {
				return err
			}
			clock, err := makeTimeOfDay(args[3].Ints[i], args[4].Ints[i], args[5].Floats[i])
			if err != nil {
				return err
			}
			if out.Ints[i], err = joinLocalTime(days, clock, zone); err != nil {
				return err
			}
		}
		return nil
	}
}

// fromEpoch rounds the seconds since 2000, as PostgreSQL does, to give the same last digit.
func fromEpoch(seconds float64) (int64, error) {
	const year2000 = 946684800
	if math.IsInf(seconds, 0) {
		return 0, errInfinite
	}
	if micros := math.RoundToEven((seconds - year2000) * calendar.Second); math.Abs(micros) < 0x1p63 {
		return addMicros(year2000*calendar.Second, wide.From64(int64(micros)))
	}
	return 0, errTimestampRange
}

// currentTimeOverloads declares now, current_date and the like. They have no arguments, so the planner folds
// all but the volatile one into constants.
func currentTimeOverloads() []function.Overload {
	clock := func(name string, kind column.TypeID, read func(*function.Env) int64) function.Overload {
		return function.Overload{Name: name, Build: func(env *function.Env, _ []function.Arg) (*function.Function, error) {
			value := read(env)
			return &function.Function{Result: kind.Type(), Eval: fill(func() int64 { return value })}, nil
		}}
	}
	now := func(env *function.Env) int64 { return env.Now.UnixMicro() }
	return []function.Overload{
		clock("now", timestampTZ, now),
		clock("transaction_timestamp", timestampTZ, now),
		clock("localtimestamp", timestamp, func(env *function.Env) int64 { return calendar.ToLocal(now(env), env.Zone) }),
		clock("localtime", timeOfDay, func(env *function.Env) int64 { _, clock := splitLocalTime(now(env), env.Zone); return clock }),
		clock("current_date", date, today),
		function.Fixed("clock_timestamp", nil, function.Function{
			Result: timestampTZ.Type(), Volatile: true, Eval: fill(func() int64 { return time.Now().UnixMicro() }),
		}),
	}
}

func today(env *function.Env) int64 {
	days, _ := splitLocalTime(env.Now.UnixMicro(), env.Zone)
	return days
}

func fill(next func() int64) function.Body {
	return func(_ []*column.Vector, out *column.Vector) error {
		for i := range out.Ints {
			out.Ints[i] = next()
		}
		return nil
	}
}
