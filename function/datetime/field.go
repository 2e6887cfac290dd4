package datetime

import (
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/calendar"
)

// extractField is a field that extract computes from one integer: a date, a time, or a count of months.
type extractField struct {
	eval func(int64) int64
	// device is eval in C++, with $2 for the integer.
	device string
	// scale is the number of decimal places in the result.
	scale int
	// valueRange bounds a cyclic field, such as the month. If it is nil, the field is non-decreasing in the
	// integer.
	valueRange *column.Range
}

func newValueRange(low, high int64) *column.Range { return new(column.IntRange(low, high)) }

func floorDiv(a, b int64) int64 {
	quotient, _ := calendar.FloorDiv(a, b)
	return quotient
}

func yearOf(days int64) int64     { year, _, _ := calendar.ToCivil(days); return year }
func monthOf(days int64) int64    { _, month, _ := calendar.ToCivil(days); return month }
func dayOfMonth(days int64) int64 { _, _, day := calendar.ToCivil(days); return day }
func isoYearOf(days int64) int64  { year, _ := calendar.ISOWeek(days); return year }
func isoWeekOf(days int64) int64  { _, week := calendar.ISOWeek(days); return week }
func quarterOf(days int64) int64  { return (monthOf(days) + 2) / 3 }

// getPeriodNumber returns the number of the period of the given length in years that contains year. Periods
// count from 1 in AD, and from -1 in BC.
func getPeriodNumber(year, years int64) int64 {
	if year > 0 {
		return (year + years - 1) / years
	}
	return year/years - 1
}

// dateField returns a field of a date.
func dateField(unit calendar.Unit) (extractField, bool) {
	switch unit {
	case calendar.Days:
		return extractField{eval: dayOfMonth, device: "time_civil($2).day", valueRange: newValueRange(1, 31)}, true
	case calendar.Weeks:
		return extractField{eval: isoWeekOf, device: "(time_day_of_year(time_thursday($2)) + 6) / 7", valueRange: newValueRange(1, 53)}, true
	case calendar.Months:
		return extractField{eval: monthOf, device: "time_civil($2).month", valueRange: newValueRange(1, 12)}, true
	case calendar.Quarters:
		return extractField{eval: quarterOf, device: "(time_civil($2).month + 2) / 3", valueRange: newValueRange(1, 4)}, true
	case calendar.Years, calendar.Centuries, calendar.Millennia:
		years := unit.Months() / 12
		of := func(days int64) int64 { return getPeriodNumber(yearOf(days), years) }
		return extractField{eval: of, device: fmt.Sprintf("time_period(time_civil($2).year, %d)", years)}, true
	case calendar.Decades:
		return extractField{eval: func(days int64) int64 { return floorDiv(yearOf(days), 10) }, device: "time_floor_div(time_civil($2).year, 10)"}, true
	case calendar.ISOYear:
		of := func(days int64) int64 { return getPeriodNumber(isoYearOf(days), 1) }
		return extractField{eval: of, device: "time_period(time_civil(time_thursday($2)).year, 1)"}, true
	case calendar.DayOfWeek:
		return extractField{eval: func(days int64) int64 { return calendar.Weekday(days + 1) }, device: "time_weekday($2 + 1)", valueRange: newValueRange(0, 6)}, true
	case calendar.ISODayOfWeek:
		return extractField{eval: func(days int64) int64 { return calendar.Weekday(days) + 1 }, device: "time_weekday($2) + 1", valueRange: newValueRange(1, 7)}, true
	case calendar.OrdinalDay:
		return extractField{eval: calendar.DayOfYear, device: "time_day_of_year($2)", valueRange: newValueRange(1, 366)}, true
	default:
		return extractField{}, false
	}
}

// timeOfDayField returns a field of a time of day or, ignoring valueRange, of an interval's time part.
func timeOfDayField(unit calendar.Unit) (extractField, bool) {
	switch unit {
	case calendar.Microseconds, calendar.Milliseconds, calendar.Seconds:
		return extractField{
			eval: func(clock int64) int64 { return clock % calendar.Minute }, device: "$2 % 60000000",
			scale: 3 * int(unit-calendar.Microseconds), valueRange: newValueRange(0, calendar.Minute-1),
		}, true
	case calendar.Minutes:
		return extractField{eval: func(clock int64) int64 { return clock / calendar.Minute % 60 }, device: "$2 / 60000000 % 60", valueRange: newValueRange(0, 59)}, true
	case calendar.Hours:
		return extractField{eval: func(clock int64) int64 { return clock / calendar.Hour }, device: "$2 / 3600000000LL", valueRange: newValueRange(0, 23)}, true
	default:
		return extractField{}, false
	}
}

// monthsField returns a field of an interval's months.
func monthsField(unit calendar.Unit) (extractField, bool) {
	switch length := unit.Months(); unit {
	case calendar.Months:
		return extractField{eval: func(months int64) int64 { return months % 12 }, device: "$2 % 12"}, true
	case calendar.Quarters:
		return extractField{eval: func(months int64) int64 { return months%12/3 + 1 }, device: "$2 % 12 / 3 + 1"}, true
	default:
		return extractField{eval: func(months int64) int64 { return months / length }, device: fmt.Sprintf("$2 / %d", length)}, length > 0
	}
}

// newAffineField returns the field that is its integer times a factor, plus an offset.
func newAffineField(factor, offset int64) extractField {
	return extractField{eval: func(n int64) int64 { return n*factor + offset }, device: fmt.Sprintf("$2 * %dLL + %d", factor, offset)}
}

// composeWith returns the field that applies f to the result of step, or of device on the GPU.
func (f extractField) composeWith(step func(int64) int64, device string) extractField {
	of := f.eval
	f.eval, f.device = func(n int64) int64 { return of(step(n)) }, strings.ReplaceAll(f.device, "$2", device)
	return f
}
