package datetime

import (
	"fmt"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/wide"
)

func truncateOverloads() []function.Overload {
	overloads := []function.Overload{
		{Name: "date_trunc", Params: function.ParamTypes(text, interval), Build: func(_ *function.Env, args []function.Arg) (*function.Function, error) {
			return specializeByArgument(args, 0, interval.Type(), truncateInterval)
		}},
		{Name: "date_trunc", Params: function.ParamTypes(text, timestampTZ, text), Build: buildTruncateInZone},
	}
	for _, kind := range function.ParamTypes(timestamp, timestampTZ) {
		overloads = append(overloads,
			function.Overload{Name: "date_trunc", Params: function.ParamTypes(text, kind), Build: func(env *function.Env, args []function.Arg) (*function.Function, error) {
				return truncateByUnit(args, kind, getZone(env, kind))
			}},
			function.Fallible("date_bin", function.ParamTypes(interval, kind, kind), kind, function.Map3(dateBin), "time_bin($ctx, $1, $2, $3)"))
	}
	return overloads
}

func buildTruncateInZone(_ *function.Env, args []function.Arg) (*function.Function, error) {
	return specializeByZoneName(args, 2, timestampTZ, func(zone calendar.NamedZone) (*function.Function, error) {
		f, err := truncateByUnit(args, timestampTZ, normalizeZone(zone.Location))
		if err == nil {
			f.ResultRange = nil // It expects the time to be the last argument.
		}
		return f, err
	})
}

func truncateByUnit(args []function.Arg, kind column.TypeID, zone *time.Location) (*function.Function, error) {
	return specializeByArgument(args, 0, kind.Type(), func(name string) (*function.Function, error) {
		unit := calendar.ParseUnit(name)
		if unit == calendar.NoUnit || unit > calendar.Millennia {
			return nil, newUnitError(name, kind, unit != calendar.NoUnit && unit < calendar.Epoch)
		}
		truncate, device := buildTruncation(unit, zone)
		return bindZone(zone, &function.Function{
			Result: kind.Type(), CanFail: unit >= calendar.Months || zone != time.UTC, Device: device, ResultRange: monotonicBounds(kind, truncate),
			Eval: function.Map2(func(_ string, micros int64) (int64, error) { return truncate(micros) }),
		}), nil
	})
}

// buildTruncation returns the Go and device bodies of date_trunc for unit. For a day or more, the result may
// have another UTC offset than the input; a shorter unit keeps the input's.
func buildTruncation(unit calendar.Unit, zone *time.Location) (func(int64) (int64, error), string) {
	if length := unit.Micros(); unit < calendar.Days {
		return func(micros int64) (int64, error) {
			_, clock := splitLocalTime(micros, zone)
			return checkTimestamp(micros - clock%length)
		}, fmt.Sprintf("time_truncate_clock($ctx, $zone, $2, %dLL)", length)
	}
	firstDay, device := func(days int64) int64 { return days }, "time_instant($ctx, $zone, time_date(time_local($zone, $2)), 0)"
	if unit == calendar.Weeks {
		firstDay = func(days int64) int64 { return days - calendar.Weekday(days) }
		device = "time_instant($ctx, $zone, time_thursday(time_date(time_local($zone, $2))) - 3, 0)"
	} else if months := unit.Months(); months > 0 {
		// Centuries and millennia start with year 1, and decades with year 0.
		origin := 12 * column.BoolInt(unit >= calendar.Centuries)
		device = fmt.Sprintf("time_truncate_months($ctx, $zone, $2, %d, %d)", months, origin)
		firstDay = func(days int64) int64 {
			year, month, _ := calendar.ToCivil(days)
			year, month = calendar.FloorDiv(floorDiv(year*12+month-1-origin, months)*months+origin, 12)
			return calendar.Date(year, month+1, 1)
		}
	}
	return func(micros int64) (int64, error) {
		days, _ := splitLocalTime(micros, zone)
		return joinLocalTime(firstDay(days), 0, zone)
	}, device
}

func truncateInterval(name string) (*function.Function, error) {
	unit := calendar.ParseUnit(name)
	if unit == calendar.NoUnit || unit == calendar.Weeks || unit > calendar.Millennia {
		return nil, newUnitError(name, interval, unit != calendar.NoUnit && unit < calendar.Epoch)
	}
	var truncate func(column.IntervalValue) column.IntervalValue
	f := &function.Function{Result: interval.Type()}
	switch months, micros := int32(unit.Months()), unit.Micros(); {
	case months > 0:
		truncate = func(s column.IntervalValue) column.IntervalValue {
			return column.IntervalValue{Months: s.Months / months * months}
		}
		f.Device = fmt.Sprintf("span_pack(span_months($2) / %[1]d * %[1]d, 0, 0)", months)
	case unit == calendar.Days:
		truncate = func(s column.IntervalValue) column.IntervalValue { s.Micros = 0; return s }
		f.Device = "span_pack(span_months($2), span_days($2), 0)"
	default:
		truncate = func(s column.IntervalValue) column.IntervalValue { s.Micros -= s.Micros % micros; return s }
		f.Device = fmt.Sprintf("span_pack(span_months($2), span_days($2), span_micros($2) / %[1]dLL * %[1]dLL)", micros)
	}
	f.Eval = function.MapInfallible2(func(_ string, span wide.Int128) wide.Int128 { return truncate(column.UnpackInterval(span)).Pack() })
	return f, nil
}

// dateBin returns the latest time up to micros that is a whole number of strides from origin.
func dateBin(stride wide.Int128, micros, origin int64) (int64, error) {
	span := column.UnpackInterval(stride)
	length, lengthFits := span.Length().Int64()
	distance, distanceFits := wide.From64(micros).Sub(wide.From64(origin)).Int64()
	switch {
	case span.Months != 0:
		return 0, errStrideMonths
	case !lengthFits || !distanceFits:
		return 0, errIntervalRange
	case length <= 0:
		return 0, errStrideSign
	}
	_, excess := calendar.FloorDiv(distance, length)
	return addMicros(micros, wide.From64(-excess))
}
