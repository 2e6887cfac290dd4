package datetime

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// microScale is the scale of seconds that are counted in microseconds.
const microScale = 6

// extractOverloads are extract, which gives numeric, and date_part, which gives double precision.
func extractOverloads() []function.Overload {
	var overloads []function.Overload
	for _, kind := range function.ParamTypes(date, timestamp, timestampTZ, timeOfDay, interval) {
		overloads = append(overloads,
			function.Overload{Name: "extract", Params: function.ParamTypes(text, kind), Build: buildExtract},
			function.Overload{Name: "date_part", Params: function.ParamTypes(text, kind), Build: buildDatePart})
	}
	return overloads
}

func buildExtract(env *function.Env, args []function.Arg) (*function.Function, error) {
	if args[0].Const == nil {
		return nil, sqlerr.Unsupported("extract with a field that is not a constant").WithHint("Use date_part.")
	}
	name, kind := args[0].Const.Str, args[1].Type.ID
	if kind == interval && calendar.ParseUnit(name) == calendar.Epoch {
		eval := function.MapInfallible2(func(_ string, span wide.Int128) wide.Int128 {
			return wide.Mul64(wholeSeconds(span), calendar.Second).Add(wide.From64(column.UnpackInterval(span).Micros))
		})
		return &function.Function{Result: column.NumericType(0, microScale), Eval: eval, Device: "((i128)interval_whole_seconds($2) * 1000000 + span_micros($2))"}, nil
	}
	e, err := findExtraction(name, kind, getZone(env, kind))
	if err != nil {
		return nil, err
	}
	f := &function.Function{Result: column.NumericType(0, e.scale), Eval: extractWith(e, wide.From64), Device: "(i128)(" + e.device + ")"}
	if kind != interval {
		f.ResultRange = monotonicBounds(kind, func(n int64) (int64, error) { return e.eval(n), nil })
	}
	bindZone(e.zone, f)
	if kind != interval && e.valueRange != nil {
		f.ResultRange = func([]column.Range) (column.Range, bool) { return *e.valueRange, true }
	}
	return f, nil
}

func buildDatePart(env *function.Env, args []function.Arg) (*function.Function, error) {
	kind := args[1].Type.ID
	return specializeByArgument(args, 0, double.Type(), func(name string) (*function.Function, error) {
		f, unit := &function.Function{Result: double.Type()}, calendar.ParseUnit(name)
		if _, isClock := timeOfDayField(unit); kind == date && isClock {
			f.Eval, f.Device = function.MapInfallible2(func(string, int64) float64 { return 0 }), "0.0"
			return f, nil
		}
		if kind == interval && unit == calendar.Epoch {
			f.Eval, f.Device = function.MapInfallible2(func(_ string, span wide.Int128) float64 { return floatSeconds(span) }), "interval_seconds($2)"
			return f, nil
		}
		e, err := findExtraction(name, kind, getZone(env, kind))
		if err != nil {
			return nil, err
		}
		divisor := math.Pow10(e.scale)
		toFloat := func(n int64) float64 { return float64(n) / divisor }
		f.Device = fmt.Sprintf("((double)(%s) / 1e%d)", e.device, e.scale)
		if e.scale > 0 && unit != calendar.Epoch {
			// PostgreSQL divides only the fraction of a second, which can change the last bit.
			toFloat = func(n int64) float64 {
				return float64(n-n%calendar.Second)/divisor + float64(n%calendar.Second)/divisor
			}
			f.Device = fmt.Sprintf("time_float_seconds(%s, 1e%d)", e.device, e.scale)
		}
		f.Eval = extractWith(e, toFloat)
		return bindZone(e.zone, f), nil
	})
}

// extraction is an extractField applied to a value of a specific type.
type extraction struct {
	extractField
	// zone is the zone on which the field depends, or UTC.
	zone *time.Location
	// part extracts the integer field of an interval. It is nil for other types.
	part func(column.IntervalValue) int64
}

func extractWith[R column.Element](e extraction, convert func(int64) R) function.Body {
	if e.part != nil {
		return function.MapInfallible2(func(_ string, span wide.Int128) R { return convert(e.eval(e.part(column.UnpackInterval(span)))) })
	}
	return function.MapInfallible2(func(_ string, n int64) R { return convert(e.eval(n)) })
}

func findExtraction(name string, kind column.TypeID, zone *time.Location) (extraction, error) {
	unit, e, ok := calendar.ParseUnit(name), extraction{zone: time.UTC}, true
	switch {
	case kind == interval:
		e.extractField, e.part, ok = intervalField(unit)
	case kind == date && unit == calendar.Epoch:
		e.extractField = newAffineField(secondsPerDay, 0)
	case kind == date && unit == calendar.Julian:
		e.extractField = newAffineField(1, -calendar.MinDate)
	case kind == date:
		e.extractField, ok = dateField(unit)
	case unit == calendar.Epoch:
		e.extractField = newAffineField(1, 0)
		e.scale = microScale
	case kind == timeOfDay:
		if e.extractField, ok = timeOfDayField(unit); unit == calendar.Hours {
			e.valueRange = newValueRange(0, 24)
		}
	default:
		e.zone = zone
		if e.extractField, ok = timestampField(unit, zone); !ok && kind == timestampTZ {
			e.extractField, ok = zoneField(unit, zone)
		}
	}
	if !ok {
		return extraction{}, newUnitError(name, kind, unit != calendar.NoUnit)
	}
	return e, nil
}

func newUnitError(name string, kind column.TypeID, known bool) error {
	if known {
		return sqlerr.New(sqlerr.FeatureNotSupported, "unit %q not supported for type %s", strings.ToLower(name), kind)
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "unit %q not recognized for type %s", strings.ToLower(name), kind)
}

func timestampField(unit calendar.Unit, zone *time.Location) (extractField, bool) {
	if f, ok := timeOfDayField(unit); ok {
		return f.composeWith(func(micros int64) int64 { _, clock := splitLocalTime(micros, zone); return clock }, "time_clock(time_local($zone, $2))"), true
	}
	f, ok := dateField(unit)
	return f.composeWith(func(micros int64) int64 { days, _ := splitLocalTime(micros, zone); return days }, "time_date(time_local($zone, $2))"), ok
}

// zoneField returns a field of an instant's offset from UTC.
func zoneField(unit calendar.Unit, zone *time.Location) (extractField, bool) {
	f, ok := timeOfDayField(map[calendar.Unit]calendar.Unit{calendar.ZoneMinutes: calendar.Minutes, calendar.ZoneHours: calendar.Hours}[unit])
	if unit == calendar.ZoneSeconds {
		f, ok = extractField{eval: func(offset int64) int64 { return offset / calendar.Second }, device: "$2 / 1000000"}, true
	}
	f.valueRange = newValueRange(-7*secondsPerDay, 7*secondsPerDay)
	return f.composeWith(func(micros int64) int64 { return calendar.Offset(micros, zone) }, "time_offset($zone, $2)"), ok
}

func intervalField(unit calendar.Unit) (f extractField, part func(column.IntervalValue) int64, ok bool) {
	device := "span_micros($2)"
	part = func(s column.IntervalValue) int64 { return s.Micros }
	if unit == calendar.Days {
		f, ok = newAffineField(1, 0), true
		device, part = "span_days($2)", func(s column.IntervalValue) int64 { return int64(s.Days) }
	} else if f, ok = timeOfDayField(unit); !ok {
		f, ok = monthsField(unit)
		device, part = "span_months($2)", func(s column.IntervalValue) int64 { return int64(s.Months) }
	}
	f.device = strings.ReplaceAll(f.device, "$2", device)
	return f, part, ok
}

// An interval's epoch takes a year as 365.25 days and a month as 30.
const (
	secondsPerYear  = 365.25 * secondsPerDay
	secondsPerMonth = daysPerMonth * secondsPerDay
)

// wholeSeconds returns the seconds in an interval's months and days.
func wholeSeconds(span wide.Int128) int64 {
	months, days, _ := unpackInterval(span)
	return months/12*secondsPerYear + months%12*secondsPerMonth + days*secondsPerDay
}

func floatSeconds(span wide.Int128) float64 {
	months, days, micros := unpackInterval(span)
	return float64(micros)/calendar.Second + float64(months/12*secondsPerYear) + float64(months%12*secondsPerMonth) + float64(days*secondsPerDay)
}
