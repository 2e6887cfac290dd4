package datetime

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/wide"
)

// timeOperators are the arithmetic on times of day, which wraps around at midnight.
func timeOperators() []function.Overload {
	later := func(clock int64, span wide.Int128) int64 { return wrapToDay(clock + intervalToTimeOfDay(span)) }
	earlier := func(clock int64, span wide.Int128) int64 { return wrapToDay(clock - intervalToTimeOfDay(span)) }
	between := func(a, b int64) wide.Int128 { return column.IntervalValue{Micros: a - b}.Pack() }
	onDate := func(days, clock int64) (int64, error) { return joinLocalTime(days, clock, nil) }
	return []function.Overload{
		function.Infallible("+", function.ParamTypes(timeOfDay, interval), timeOfDay, function.MapInfallible2(later), "time_of_day($1 + span_micros($2) % TIME_DAY)"),
		function.Infallible("+", function.ParamTypes(interval, timeOfDay), timeOfDay, swapArguments(function.MapInfallible2(later)), "time_of_day($2 + span_micros($1) % TIME_DAY)"),
		function.Infallible("-", function.ParamTypes(timeOfDay, interval), timeOfDay, function.MapInfallible2(earlier), "time_of_day($1 - span_micros($2) % TIME_DAY)"),
		function.Infallible("-", function.ParamTypes(timeOfDay, timeOfDay), interval, function.MapInfallible2(between), "span_pack(0, 0, $1 - $2)"),
		function.Fallible("+", function.ParamTypes(date, timeOfDay), timestamp, function.Map2(onDate), "time_valid($ctx, (i128)$1 * TIME_DAY + $2)"),
		function.Fallible("+", function.ParamTypes(timeOfDay, date), timestamp, swapArguments(function.Map2(onDate)), "time_valid($ctx, (i128)$2 * TIME_DAY + $1)"),
	}
}

// swapArguments gives body its two arguments in the other order.
func swapArguments(body function.Body) function.Body {
	return func(args []*column.Vector, out *column.Vector) error {
		return body([]*column.Vector{args[1], args[0]}, out)
	}
}

func wrapToDay(micros int64) int64 {
	_, clock := calendar.Split(micros)
	return clock
}

func intervalToTimeOfDay(span wide.Int128) int64 {
	return wrapToDay(column.UnpackInterval(span).Micros)
}

// timeCast converts between times of day and the family's other kinds.
func timeCast(env *function.Env, from, to column.TypeID) (*function.Function, function.CastContext) {
	switch {
	case from == timeOfDay && to == interval:
		eval := function.MapInfallible1(func(clock int64) wide.Int128 { return column.IntervalValue{Micros: clock}.Pack() })
		return &function.Function{Eval: eval, Device: "span_pack(0, 0, $1)", Monotone: true}, function.Implicit
	case from == interval && to == timeOfDay:
		return &function.Function{Eval: function.MapInfallible1(intervalToTimeOfDay), Device: "time_of_day(span_micros($1))"}, function.Assignment
	case (from == timestamp || from == timestampTZ) && to == timeOfDay:
		zone := getZone(env, from)
		eval := function.MapInfallible1(func(micros int64) int64 { return wrapToDay(calendar.ToLocal(micros, zone)) })
		return bindZone(zone, &function.Function{Eval: eval, Device: "time_clock(time_local($zone, $1))"}), function.Assignment
	default:
		return nil, function.Explicit
	}
}
