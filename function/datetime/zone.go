package datetime

import (
	"encoding/binary"
	"strings"
	"sync"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/wide"
)

// getZone returns the zone in which values of kind are interpreted: the session's for timestamptz, and
// otherwise UTC.
func getZone(env *function.Env, kind column.TypeID) *time.Location {
	if kind != timestampTZ || env == nil {
		return time.UTC
	}
	return normalizeZone(env.Zone)
}

// normalizeZone returns time.UTC for any zone whose offset is always zero, and otherwise zone.
func normalizeZone(zone *time.Location) *time.Location {
	if calendar.IsUTC(zone) {
		return time.UTC
	}
	return zone
}

// bindZone substitutes zone for $zone in f's device body, and weakens the properties of f that hold only in
// UTC.
func bindZone(zone *time.Location, f *function.Function) *function.Function {
	if zone == time.UTC {
		f.Device = strings.ReplaceAll(f.Device, "$zone", "Utc{}")
		return f
	}
	f.Device, f.DeviceData = strings.ReplaceAll(f.Device, "$zone", "$data"), encodeTransitions(zone)
	f.Unchecked, f.Monotone = "", false
	if bounds := f.ResultRange; bounds != nil {
		// No transition sets local time back by this much, so widening the range by it keeps the bounds valid.
		slack := wide.From64(2 * calendar.Day)
		f.ResultRange = func(args []column.Range) (column.Range, bool) {
			last := args[len(args)-1]
			return bounds([]column.Range{{Min: last.Min.Sub(slack), Max: last.Max.Add(slack)}})
		}
	}
	return f
}

// declareZoned declares a function that works on the local time of values of a kind.
func declareZoned(name string, params []column.TypeID, kind column.TypeID, build func(zone *time.Location) *function.Function) function.Overload {
	return function.Overload{Name: name, Params: params, Build: func(env *function.Env, _ []function.Arg) (*function.Function, error) {
		zone := getZone(env, kind)
		return bindZone(zone, build(zone)), nil
	}}
}

// These are the constants of zone.cuh.
const (
	offsetBits = 21
	// From 2100 on, every zone changes by a yearly rule, so its changes repeat with the calendar.
	lastListedYear = 2100 + 400
)

// transitionCache holds the result of encodeTransitions for each zone with transitions, by name.
var transitionCache sync.Map

// encodeTransitions encodes zone's offsets for the device. Each 64-bit word has the start second in its high
// bits and the offset in seconds in its low offsetBits. The first applies to all earlier times.
func encodeTransitions(zone *time.Location) string {
	at := time.Date(1, 1, 2, 0, 0, 0, 0, zone)
	if _, end := at.ZoneBounds(); end.IsZero() {
		return string(appendTransition(nil, at))
	}
	if rules, ok := transitionCache.Load(zone.String()); ok {
		return rules.(string)
	}
	rules := appendTransition(nil, at)
	for {
		_, end := at.ZoneBounds()
		if end.IsZero() || end.Year() > lastListedYear {
			break
		}
		if !end.After(at) {
			end = at.Add(time.Hour) // Go ends a leap year's last period a day early.
		}
		if calendar.Offset(end.UnixMicro(), zone) != calendar.Offset(at.UnixMicro(), zone) {
			rules = appendTransition(rules, end)
		}
		at = end
	}
	transitionCache.Store(zone.String(), string(rules))
	return string(rules)
}

func appendTransition(rules []byte, start time.Time) []byte {
	_, east := start.Zone()
	return binary.LittleEndian.AppendUint64(rules, uint64(start.Unix()<<offsetBits|int64(east)&(1<<offsetBits-1)))
}

// joinLocalTime returns the instant that has the given local date and time of day in zone.
func joinLocalTime(days, clock int64, zone *time.Location) (int64, error) {
	if local, ok := calendar.Join(days, clock); ok {
		return checkTimestamp(calendar.FromLocal(local, zone))
	}
	return 0, errTimestampRange
}

// splitLocalTime returns the local date and time of day of micros in zone.
func splitLocalTime(micros int64, zone *time.Location) (days, clock int64) {
	return calendar.Split(calendar.ToLocal(micros, zone))
}

// zoneConversion converts instants to a zone's local times, or the reverse.
type zoneConversion struct {
	from, to column.TypeID
	convert  func(int64, *time.Location) int64
	// device has %s for the time.
	device string
}

var (
	toLocal   = zoneConversion{timestampTZ, timestamp, calendar.ToLocal, "time_valid($ctx, time_local($zone, %s))"}
	fromLocal = zoneConversion{timestamp, timestampTZ, calendar.FromLocal, "time_valid($ctx, time_from_local($zone, %s))"}

	// See calendar.NamedZone.UsesLaterOffset.
	toLocalWithLaterOffset = zoneConversion{timestampTZ, timestamp, func(instant int64, zone *time.Location) int64 {
		local := calendar.ToLocal(instant, zone)
		return instant + (local - calendar.FromLocal(local, zone))
	}, "time_valid($ctx, time_local_with_later_offset($zone, %s))"}
)

// buildFunction returns the conversion of the last argument, which is named arg in the device body.
func (c zoneConversion) buildFunction(zone *time.Location, arg string) *function.Function {
	convert := func(micros int64) (int64, error) { return checkTimestamp(c.convert(micros, zone)) }
	body := function.Map1(convert)
	f := &function.Function{
		Result: c.to.Type(), Device: arg, ResultRange: monotonicBounds(c.from, convert),
		Eval: func(args []*column.Vector, out *column.Vector) error { return body(args[len(args)-1:], out) },
	}
	if zone != time.UTC {
		f.CanFail, f.Device = true, strings.Replace(c.device, "%s", arg, 1)
	}
	return bindZone(zone, f)
}

func (c zoneConversion) cast(zone *time.Location) *function.Function {
	if zone == time.UTC {
		return &function.Function{BinaryCoercible: true, Monotone: true}
	}
	return c.buildFunction(zone, "$1")
}

// atTimeZoneOverloads are AT TIME ZONE, with a zone's name or with its offset as an interval.
func atTimeZoneOverloads() []function.Overload {
	byName := func(c zoneConversion) function.Overload {
		return function.Overload{Name: "timezone", Params: function.ParamTypes(text, c.from), Build: func(_ *function.Env, args []function.Arg) (*function.Function, error) {
			return specializeByZoneName(args, 0, c.to, func(zone calendar.NamedZone) (*function.Function, error) {
				switch {
				case c.to == timestampTZ:
					return c.buildFunction(normalizeZone(zone.FromLocal), "$2"), nil
				case zone.UsesLaterOffset:
					return toLocalWithLaterOffset.buildFunction(zone.ToLocal, "$2"), nil
				default:
					return c.buildFunction(normalizeZone(zone.ToLocal), "$2"), nil
				}
			})
		}}
	}
	byOffset := func(c zoneConversion, sign int64, device string) function.Overload {
		return function.Fallible("timezone", function.ParamTypes(interval, c.from), c.to, function.Map2(func(offset wide.Int128, micros int64) (int64, error) {
			months, days, east := unpackInterval(offset)
			if months != 0 || days != 0 {
				return 0, errZoneInterval
			}
			return addMicros(micros, wide.Mul64(east-east%calendar.Second, sign))
		}), device)
	}
	return []function.Overload{
		byName(toLocal), byOffset(toLocal, 1, "time_shift($ctx, $2, $1, 1)"),
		byName(fromLocal), byOffset(fromLocal, -1, "time_shift($ctx, $2, $1, -1)"),
	}
}

// specializeByZoneName returns the function for the zone that argument i names.
func specializeByZoneName(args []function.Arg, i int, result column.TypeID, build func(calendar.NamedZone) (*function.Function, error)) (*function.Function, error) {
	return specializeByArgument(args, i, result.Type(), func(name string) (*function.Function, error) {
		zone, err := calendar.ParseZone(name)
		if err != nil {
			return nil, err
		}
		return build(zone)
	})
}
