package calendar

import (
	"strings"
	"time"
)

// Unit is a unit of time, or another field that extract knows.
type Unit uint8

// The lengths of time, shortest first, then the other fields.
const (
	NoUnit Unit = iota
	Microseconds
	Milliseconds
	Seconds
	Minutes
	Hours
	Days
	Weeks
	Months
	Quarters
	Years
	Decades
	Centuries
	Millennia

	ZoneSeconds
	ZoneHours
	ZoneMinutes

	Epoch
	Julian
	DayOfWeek
	ISODayOfWeek
	OrdinalDay
	ISOYear
)

// ParseUnit returns the unit that name spells, or NoUnit.
func ParseUnit(name string) Unit {
	name = strings.ToLower(name)
	// PostgreSQL looks at ten characters.
	switch name[:min(len(name), 10)] {
	case "us", "usec", "usecs", "usecond", "useconds", "microsecon":
		return Microseconds
	case "ms", "msec", "msecs", "msecond", "mseconds", "millisecon":
		return Milliseconds
	case "s", "sec", "secs", "second", "seconds":
		return Seconds
	case "m", "min", "mins", "minute", "minutes":
		return Minutes
	case "h", "hr", "hrs", "hour", "hours":
		return Hours
	case "d", "day", "days":
		return Days
	case "w", "week", "weeks":
		return Weeks
	case "mon", "mons", "month", "months":
		return Months
	case "qtr", "quarter":
		return Quarters
	case "y", "yr", "yrs", "year", "years":
		return Years
	case "dec", "decs", "decade", "decades":
		return Decades
	case "c", "cent", "century", "centuries":
		return Centuries
	case "mil", "mils", "millennium", "millennia":
		return Millennia
	case "timezone":
		return ZoneSeconds
	case "timezone_h":
		return ZoneHours
	case "timezone_m":
		return ZoneMinutes
	case "epoch":
		return Epoch
	case "j", "jd", "julian":
		return Julian
	case "dow":
		return DayOfWeek
	case "isodow":
		return ISODayOfWeek
	case "doy":
		return OrdinalDay
	case "isoyear":
		return ISOYear
	default:
		return NoUnit
	}
}

// Micros returns the length of a unit up to Weeks, and otherwise 0.
func (u Unit) Micros() int64 {
	return [ISOYear + 1]int64{
		Microseconds: 1, Milliseconds: Millisecond, Seconds: Second, Minutes: Minute, Hours: Hour, Days: Day, Weeks: 7 * Day,
	}[u]
}

// Months returns the length of a unit from Months to Millennia, and otherwise 0.
func (u Unit) Months() int64 {
	return [ISOYear + 1]int64{Months: 1, Quarters: 3, Years: 12, Decades: 120, Centuries: 1200, Millennia: 12000}[u]
}

// parseMonthName returns 1 for "jan" or "january", and 0 for a word that is no month.
func parseMonthName(word string) int64 {
	for month := time.January; month <= time.December; month++ {
		if isNameOf(word, month.String()) || month == time.September && word == "sept" {
			return int64(month)
		}
	}
	return 0
}

func isWeekdayName(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if isNameOf(word, day.String()) {
			return true
		}
	}
	return word == "tues" || word == "weds" || word == "thur" || word == "thurs"
}

func isNameOf(word, name string) bool {
	return strings.EqualFold(word, name) || strings.EqualFold(word, name[:3])
}
