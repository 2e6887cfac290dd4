package datetime

import (
	"cmp"
	"math"
	"time"

	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// resolveDays combines the scanned date fields. Absent fields default to those of 1 January 1 BC.
func (s *templateScanner) resolveDays() (int64, error) {
	r := &s.fieldValues
	year, month, day := r[srcYear]*(1-2*r[srcEra]), int64(1), int64(1)
	if year < 0 {
		year++
	}
	if r[srcJulian] != 0 {
		year, month, day = calendar.ToCivil(r[srcJulian] + calendar.MinDate)
	}
	if week := r[srcISOWeek]; week != 0 {
		fourth := calendar.Date(year, 1, 4)
		weekday := cmp.Or(r[srcISOWeekday], r[srcWeekday], 1)
		if r[srcISOWeekday] == 0 && r[srcWeekday] != 0 || weekday < 1 || weekday > 7 {
			return 0, sqlerr.Unsupported("a day of an ISO week that is not given by ID, from 1 to 7,")
		}
		year, month, day = calendar.ToCivil(fourth - calendar.Weekday(fourth) + 7*(week-1) + weekday - 1)
	}
	if s.weekOfYear != 0 {
		r[srcDayOfYear] = 7*s.weekOfYear - 6
	}
	if s.weekOfMonth != 0 {
		r[srcDay] = 7*s.weekOfMonth - 6
	}
	month, day = cmp.Or(r[srcMonth], month), cmp.Or(r[srcDay], day)
	if ordinal := r[srcDayOfYear]; ordinal != 0 && min(month, day) <= 1 {
		if year == 0 && r[srcEra] == 0 {
			return 0, newFormatError("cannot calculate day of year without year information")
		}
		reached, itsMonth, itsDay := calendar.ToCivil(calendar.Date(year, 1, ordinal))
		if reached != year {
			return 0, s.newRangeError()
		}
		if month <= 1 {
			month = itsMonth
		}
		if day <= 1 {
			day = itsDay
		}
	}
	if !calendar.ValidCivil(year, month, day) {
		return 0, s.newRangeError()
	}
	return calendar.Date(year, month, day), nil
}

// resolveDateTime validates the scanned fields, and returns the date and the time of day.
func (s *templateScanner) resolveDateTime() (days, clock int64, err error) {
	r := &s.fieldValues
	hour := cmp.Or(r[srcHour], r[srcSecondOfDay]/3600)
	minute, second := cmp.Or(r[srcMinute], r[srcSecondOfDay]/60%60), cmp.Or(r[srcSecond], r[srcSecondOfDay]%60)
	if s.twelveHours {
		if hour < 1 || hour > 12 {
			return 0, 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, `hour "%d" is invalid for the 12-hour clock`, hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hour = hour%12 + 12*s.pmFlag
	}
	if days, err = s.resolveDays(); err != nil {
		return 0, 0, err
	}
	micros := s.milliseconds*calendar.Millisecond + r[srcMicros]
	if min(hour, minute, second, micros) < 0 || hour > 23 || max(minute, second) > 59 || micros >= calendar.Second {
		return 0, 0, s.newRangeError()
	}
	if min(r[srcZoneHour], r[srcZoneMinute]) < 0 || r[srcZoneHour] > 15 || r[srcZoneMinute] > 59 {
		return 0, 0, sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, "time zone displacement out of range: %q", sqlerr.Excerpt(s.input))
	}
	return days, hour*calendar.Hour + minute*calendar.Minute + second*calendar.Second + micros, nil
}

func (s *templateScanner) toDate(*time.Location) (int64, error) {
	days, _, err := s.resolveDateTime()
	if err == nil && !calendar.ValidDate(days) {
		return 0, errDateRange
	}
	return days, err
}

func (s *templateScanner) toTimestamp(zone *time.Location) (int64, error) {
	days, clock, err := s.resolveDateTime()
	if err != nil {
		return 0, err
	}
	if r := &s.fieldValues; s.hasZone {
		zone, clock = time.UTC, clock-(1-2*r[srcZoneSign])*(r[srcZoneHour]*calendar.Hour+r[srcZoneMinute]*calendar.Minute)
	}
	if s.precision > 0 {
		unit := int64(math.Pow10(6 - s.precision))
		clock = floorDiv(clock+unit/2, unit) * unit
	}
	return joinLocalTime(days, clock, zone)
}
