package datetime

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
)

// The functions' answers are checked by the SQL scripts. These tests cover what SQL does not show.

func build(t *testing.T, env *function.Env, name string, args ...function.Arg) *function.Function {
	t.Helper()
	for _, o := range Family().Overloads {
		if o.Name == name && slices.EqualFunc(o.Params, args, func(k column.TypeID, a function.Arg) bool { return k == a.Type.ID }) {
			f, err := o.Build(env, args)
			if err != nil {
				t.Fatal(err)
			}
			return f
		}
	}
	t.Fatalf("no overload of %s", name)
	return nil
}

func unitOf(name string, kind column.TypeID) []function.Arg {
	return []function.Arg{{Type: text.Type(), Const: new(column.TextValue(name))}, {Type: kind.Type()}}
}

func TestExtractBounds(t *testing.T) {
	nineties := column.IntRange(calendar.Date(1992, 1, 1), calendar.Date(1998, 12, 31))
	for _, c := range []struct {
		unit            string
		dates, expected column.Range
	}{
		{"year", nineties, column.IntRange(1992, 1998)},
		{"month", nineties, column.IntRange(1, 12)},
		{"year", date.Type().Range(), column.IntRange(-4714, 5874897)},
	} {
		f := build(t, &function.Env{}, "extract", unitOf(c.unit, date)...)
		if got, ok := f.ResultRange([]column.Range{{}, c.dates}); !ok || got != c.expected || f.CanFail {
			t.Errorf("%s of %v: bounds %v, %t; CanFail %t", c.unit, c.dates, got, ok, f.CanFail)
		}
	}
}

func TestBoundsKeepOverflowCheckNearLimits(t *testing.T) {
	plus := build(t, &function.Env{}, "+", function.Arg{Type: date.Type()}, function.Arg{Type: integer.Type()})
	if got, ok := plus.ResultRange([]column.Range{column.IntRange(10, 20), column.IntRange(-1, 5)}); !ok || got != column.IntRange(9, 25) {
		t.Errorf("date + integer has bounds %v, %t", got, ok)
	}
	if _, ok := plus.ResultRange([]column.Range{column.IntRange(0, calendar.MaxDate), column.IntRange(0, 1)}); ok {
		t.Error("date + integer is taken to be safe past the last date")
	}
	if _, ok := newMidnightCast(time.UTC).ResultRange([]column.Range{column.IntRange(0, calendar.MaxTimestampDate+1)}); ok {
		t.Error("date::timestamp is taken to be safe past the last timestamp")
	}
}

// The zones have negative, half-hour and tabulated daylight saving, and a day that never was.
func TestEncodedTransitionsMatchZone(t *testing.T) {
	for _, name := range []string{"Europe/Dublin", "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Asia/Kolkata", "utc-160"} {
		zone, err := calendar.LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		rules := make([]int64, len(encodeTransitions(zone))/8)
		if _, err := binary.Decode([]byte(encodeTransitions(zone)), binary.LittleEndian, rules); err != nil {
			t.Fatal(err)
		}
		for second := calendar.Date(1800, 1, 1) * secondsPerDay; second < calendar.Date(lastListedYear, 1, 1)*secondsPerDay; second += 700_001 {
			next, _ := slices.BinarySearch(rules, (second+1)<<offsetBits)
			got := rules[next-1] << (64 - offsetBits) >> (64 - offsetBits) * calendar.Second
			if expected := calendar.Offset(second*calendar.Second, zone); got != expected {
				t.Fatalf("%s at %v: offset %d, expected %d", name, time.Unix(second, 0).UTC(), got, expected)
			}
		}
	}
}

func TestCurrentTimeIsTransactionStart(t *testing.T) {
	env := &function.Env{Zone: time.FixedZone("", 2*3600), Now: time.Date(2024, 2, 29, 23, 0, 0, 0, time.UTC)}
	for name, expected := range map[string]string{"now": "2024-03-01 01:00:00+02", "localtimestamp": "2024-03-01 01:00:00", "current_date": "2024-03-01"} {
		f := build(t, env, name)
		if v, err := f.Call(); err != nil || f.Volatile || string(pgcodec.AppendText(nil, v, env.Zone)) != expected {
			t.Errorf("%s gives %s, %v", name, pgcodec.AppendText(nil, v, env.Zone), err)
		}
	}
}
