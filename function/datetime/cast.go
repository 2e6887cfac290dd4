package datetime

import (
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/wide"
)

func isDateOrTimestamp(k column.TypeID) bool { return k == date || k == timestamp || k == timestampTZ }
func isTemporal(k column.TypeID) bool        { return isDateOrTimestamp(k) || k == interval }

func findCast(env *function.Env, fromType, toType column.Type) (*function.Function, function.CastContext) {
	from, to := fromType.ID, toType.ID
	switch {
	case isTemporal(from) && to.IsText():
		return toText(from, getZone(env, from)), function.Assignment
	case from.IsText() && isTemporal(to):
		return newCastFromText(to, getZone(env, to)), function.Explicit
	case from == date && isDateOrTimestamp(to):
		return newMidnightCast(getZone(env, to)), function.Implicit
	case isDateOrTimestamp(from) && to == date:
		return newDateCast(getZone(env, from)), function.Assignment
	case from == timestamp && to == timestampTZ:
		return fromLocal.cast(getZone(env, to)), function.Implicit
	case from == timestampTZ && to == timestamp:
		return toLocal.cast(getZone(env, from)), function.Assignment
	default:
		return timeCast(env, from, to)
	}
}

func newMidnightCast(zone *time.Location) *function.Function {
	midnight := func(days int64) (int64, error) { return joinLocalTime(days, 0, zone) }
	f := bindZone(zone, &function.Function{
		CanFail: true, Monotone: true, Eval: function.Map1(midnight), Device: "time_instant($ctx, $zone, $1, 0)",
		Unchecked: "($T)((i64)$1 * TIME_DAY)",
	})
	f.ResultRange = monotonicBounds(date, midnight) // Midnights are monotonic in every zone.
	return f
}

func newDateCast(zone *time.Location) *function.Function {
	day := func(micros int64) (int64, error) {
		days, _ := splitLocalTime(micros, zone)
		if !calendar.ValidDate(days) {
			return 0, errDateRange
		}
		return days, nil
	}
	return bindZone(zone, &function.Function{
		CanFail: zone != time.UTC, Monotone: true, Eval: function.Map1(day), ResultRange: monotonicBounds(timestamp, day),
		Device: "time_local_date($ctx, $zone, $1)",
	})
}

func toText(from column.TypeID, zone *time.Location) *function.Function {
	eval := func(args []*column.Vector, out *column.Vector) error {
		var buffer []byte
		for i := range out.Strings {
			buffer = pgcodec.AppendText(buffer[:0], args[0].Value(i), zone)
			out.Strings[i] = string(buffer)
		}
		return nil
	}
	device := map[column.TypeID]string{
		date:        "time_text($ctx, $1, -1, false, 0)",
		timestamp:   "time_text($ctx, time_date($1), time_clock($1), false, 0)",
		timestampTZ: "time_zoned_text($ctx, $1, time_offset($zone, $1))",
	}
	return bindZone(zone, &function.Function{Eval: eval, Device: device[from]})
}

func newCastFromText(to column.TypeID, zone *time.Location) *function.Function {
	parse := func(s string) (column.Value, error) { return pgcodec.Parse(to.Type(), s, zone) }
	if to == interval {
		return &function.Function{CanFail: true, Eval: function.Map1(func(s string) (wide.Int128, error) {
			v, err := parse(s)
			return v.Int128, err
		})}
	}
	return &function.Function{CanFail: true, Eval: function.Map1(func(s string) (int64, error) {
		v, err := parse(s)
		return v.Int, err
	})}
}
