package calendar

import (
	"cmp"
	"time"
)

// ParseDate is Parser.ParseDate without relative dates.
func ParseDate(s string) (int64, error) { return Parser{}.ParseDate(s) }

// ParseTime is Parser.ParseTime without relative times.
func ParseTime(s string) (int64, error) { return Parser{}.ParseTime(s) }

// ParseTimestamp is Parser.ParseTimestamp without relative dates.
func ParseTimestamp(s string) (int64, error) { return Parser{}.ParseTimestamp(s) }

// ParseTimestampTZ is Parser.ParseTimestampTZ without relative dates.
func ParseTimestampTZ(s string, zone *time.Location) (int64, error) {
	return Parser{Zone: zone}.ParseTimestampTZ(s)
}

// Parser reads dates and times.
type Parser struct {
	// Zone applies to input that names no zone. Nil is UTC.
	Zone *time.Location
	// Now is the instant from which now, today, tomorrow and yesterday count. If it is nil, they are unsupported.
	Now *int64
}

// ParseDate reads a date. A time and a zone are checked and dropped.
func (p Parser) ParseDate(s string) (int64, error) {
	parsed, err := p.parseFields(s)
	if err == nil && !ValidDate(parsed.days) {
		err = errRange
	}
	return parsed.days, toSQLError(err, "date", s)
}

// ParseTime reads a time of day. A date and a zone are checked and dropped.
func (p Parser) ParseTime(s string) (int64, error) {
	r := timestampReader{Parser: p, isTimeOfDay: true}
	parsed, err := r.readInput(s)
	return parsed.clock, toSQLError(err, "time", s)
}

// ParseTimestamp reads a timestamp. A zone is checked and dropped.
func (p Parser) ParseTimestamp(s string) (int64, error) {
	parsed, err := p.parseFields(s)
	if err != nil {
		return 0, toSQLError(err, "timestamp", s)
	}
	return parsed.toInstant(time.UTC, s)
}

// ParseTimestampTZ reads an instant.
func (p Parser) ParseTimestampTZ(s string) (int64, error) {
	parsed, err := p.parseFields(s)
	if err != nil {
		return 0, toSQLError(err, "timestamp with time zone", s)
	}
	return parsed.toInstant(cmp.Or(parsed.zone, p.Zone), s)
}

// parsedTimestamp is a date with a time of day and, if the input named one, a zone.
type parsedTimestamp struct {
	days, clock int64
	zone        *time.Location
}

func (t parsedTimestamp) toInstant(zone *time.Location, input string) (int64, error) {
	if local, ok := Join(t.days, t.clock); ok {
		if instant := FromLocal(local, zone); ValidTimestamp(instant) {
			return instant, nil
		}
	}
	return 0, toSQLError(errRange, "timestamp", input)
}

func (p Parser) parseFields(s string) (parsedTimestamp, error) {
	if parsed, ok := parseISOFastPath(s); ok {
		return parsed, nil
	}
	r := timestampReader{Parser: p}
	return r.readInput(s)
}

// parseISOFastPath parses, without allocating, the usual format of data files: a valid "2006-01-02", or
// "2006-01-02 15:04:05" with up to six decimals.
func parseISOFastPath(s string) (parsedTimestamp, bool) {
	const layout = "0000-00-00 00:00:00.000000"
	if len(s) != len("0000-00-00") && len(s) < len("0000-00-00 00:00:00") || len(s) > len(layout) {
		return parsedTimestamp{}, false
	}
	var fields [7]int64
	field := 0
	for i := range len(layout) {
		switch {
		case layout[i] != '0' && (i >= len(s) || s[i] == layout[i] || layout[i] == ' ' && s[i] == 'T'):
			field++
		case i >= len(s):
			fields[field] *= 10
		case layout[i] == '0' && isDigit(s[i]):
			fields[field] = fields[field]*10 + int64(s[i]-'0')
		default:
			return parsedTimestamp{}, false
		}
	}
	year, month, day, hour, minute, second := fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]
	if year == 0 || !ValidCivil(year, month, day) || hour > 23 || minute > 59 || second > 59 {
		return parsedTimestamp{}, false
	}
	return parsedTimestamp{days: Date(year, month, day), clock: hour*Hour + minute*Minute + second*Second + fields[6]}, true
}

// ValidCivil reports whether a year has the given month and day.
func ValidCivil(year, month, day int64) bool {
	return 1 <= month && month <= 12 && 1 <= day && day <= DaysInMonth(year, month)
}
