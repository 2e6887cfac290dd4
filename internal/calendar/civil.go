// Package calendar implements PostgreSQL's calendar arithmetic, time zones, and the text input and output of
// dates, times, timestamps and intervals, for DateStyle "ISO, MDY" and IntervalStyle "postgres".
//
// Dates count days and timestamps count microseconds from 1970-01-01, in the proleptic Gregorian calendar.
// Years are astronomical: year 0 is 1 BC. Infinity is not supported.
package calendar

// Lengths of time in microseconds.
const (
	Millisecond = 1000
	Second      = 1000 * Millisecond
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// The valid values, ends included. Timestamps stop 30 years short of PostgreSQL's, whose count
// starts 30 years later.
const (
	MinDate          = -2440588   // 4714-11-24 BC, Julian day 0
	MaxDate          = 2145042905 // 5874897-12-31
	MaxTimestampDate = 106751981  // 294246-12-31
	MinTimestamp     = MinDate * Day
	MaxTimestamp     = (MaxTimestampDate+1)*Day - 1
)

// The calendar repeats every era of 400 years. Counting years from March puts the leap day last.
const (
	daysPerEra      = 146097
	marchOfYearZero = -719468 // 0000-03-01
)

// ValidDate reports whether days is a date.
func ValidDate(days int64) bool { return MinDate <= days && days <= MaxDate }

// ValidTimestamp reports whether micros is a timestamp.
func ValidTimestamp(micros int64) bool { return MinTimestamp <= micros && micros <= MaxTimestamp }

// FloorDiv returns a/b rounded down, and the remainder, for a positive b.
func FloorDiv(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	if remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}

// Split returns a timestamp's date and time of day.
func Split(micros int64) (days, clock int64) { return FloorDiv(micros, Day) }

// Join returns the timestamp that is clock microseconds after the start of day days. It accepts a few days
// beyond the valid range, which a zone offset may compensate, and returns false past that.
func Join(days, clock int64) (int64, bool) {
	const slack = 7
	carry, clock := Split(clock)
	days += carry
	return days*Day + clock, MinDate-slack <= days && days <= MaxTimestampDate+slack
}

// Date returns the days of a year, a month from 1 to 12 and a day of that month.
func Date(year, month, day int64) int64 {
	if month -= 3; month < 0 {
		year, month = year-1, month+12
	}
	era, year := FloorDiv(year, 400)
	return marchOfYearZero + era*daysPerEra + year*365 + year/4 - year/100 + (153*month+2)/5 + day - 1
}

// ToCivil returns the year, month and day of days. It is the inverse of Date.
func ToCivil(days int64) (year, month, day int64) {
	century, quarters := FloorDiv(4*(days-marchOfYearZero)+3, daysPerEra)
	quarters |= 3
	year, day = century*100+quarters/1461, quarters%1461/4
	month = (5*day + 2) / 153
	day -= (153*month+2)/5 - 1
	if month >= 10 {
		return year + 1, month - 9, day
	}
	return year, month + 3, day
}

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	default:
		return 28
	}
}

// Weekday returns 0 for a Monday up to 6 for a Sunday.
func Weekday(days int64) int64 {
	_, weekday := FloorDiv(days+3, 7)
	return weekday
}

// DayOfYear returns 1 for the first of January.
func DayOfYear(days int64) int64 {
	year, _, _ := ToCivil(days)
	return days - Date(year, 1, 1) + 1
}

// ISOWeek returns the ISO 8601 year and week, which are those of the week's Thursday.
func ISOWeek(days int64) (year, week int64) {
	thursday := days - Weekday(days) + 3
	year, _, _ = ToCivil(thursday)
	return year, (DayOfYear(thursday) + 6) / 7
}
