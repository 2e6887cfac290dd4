package calendar

import (
	"math"
	"strings"
	"time"
)

// fieldSet is a set of the fields that input may contain, each at most once.
type fieldSet uint16

const (
	yearField fieldSet = 1 << iota
	monthField
	dayField
	clockField
	zoneField
	dstStatusField
	eraField
	meridiemField
	weekdayField
	epochField

	dateFields = yearField | monthField | dayField
)

// timestampReader collects the fields of a date, a time or a timestamp. The meaning of a number depends
// on the fields before it.
type timestampReader struct {
	Parser
	// isTimeOfDay selects the syntax of the type time, in which a date can only come first.
	isTimeOfDay bool

	seen                        fieldSet
	year, month, day, dayOffset int64
	// subHour is the minutes and seconds, in microseconds.
	hours, subHour int64
	zone           *time.Location
	// zoneNeedsDate is set by the name of a zone whose offset has changed.
	zoneNeedsDate                                   bool
	hasShortYear, hasMonthName, isBC, isPM, isEpoch bool
}

func (r *timestampReader) has(fields fieldSet) bool { return r.seen&fields == fields }

func (r *timestampReader) markSeen(fields fieldSet) error {
	if r.seen&fields != 0 {
		return errSyntax
	}
	r.seen |= fields
	return nil
}

func (r *timestampReader) readInput(input string) (parsedTimestamp, error) {
	tokens, err := tokenize(input)
	for i := 0; i < len(tokens) && err == nil; i++ {
		switch t := tokens[i]; {
		case t.text == "t":
			err = r.readTimeDesignator(tokens[i+1:])
		case r.isTimeOfDay && i == 0 && startsWithDate(tokens):
			err = r.readDate(t.text)
		default:
			err = r.readToken(t)
		}
	}
	if err != nil {
		return parsedTimestamp{}, err
	}
	return r.validateFields()
}

// readTimeDesignator checks that ISO 8601's T stands between a date and a time.
func (r *timestampReader) readTimeDesignator(following []token) error {
	if len(following) == 0 || !r.expectsTime() {
		return errSyntax
	}
	switch next := following[0]; {
	case next.kind == wordToken, next.kind == signedToken, !r.isTimeOfDay && isLetter(next.text[0]):
		return errSyntax
	case next.kind == numberToken:
		r.isEpoch = false
	}
	return nil
}

// startsWithDate reports whether the first token of a time of day is a date.
func startsWithDate(tokens []token) bool {
	if len(tokens) < 2 {
		return false
	}
	first, endsWithCompound := tokens[0], tokens[len(tokens)-1].kind == compoundToken
	return first.kind == compoundToken && (endsWithCompound || tokens[1].kind == timeToken) ||
		first.kind == numberToken && endsWithCompound && strings.Contains(first.text, ".")
}

// expectsTime reports whether a number can only be a time of day.
func (r *timestampReader) expectsTime() bool { return r.isTimeOfDay || r.has(dateFields) }

func (r *timestampReader) readToken(t token) error {
	switch t.kind {
	case timeToken:
		return r.readTime(t.text)
	case signedToken:
		return r.readOffset(t.text)
	case wordToken:
		return r.readWord(t.text)
	case compoundToken:
		return r.readCompound(t.text)
	default:
		return r.readNumber(t.text)
	}
}

func (r *timestampReader) readTime(s string) (err error) {
	if r.hours, r.subHour, err = parseTimeFields(s); err != nil {
		return err
	}
	if !r.isTimeOfDay && r.timeOverflows() {
		return errField
	}
	return r.markSeen(clockField)
}

func (r *timestampReader) timeOverflows() bool { return r.hours > 24 || r.hours*Hour+r.subHour > Day }

func (r *timestampReader) readZone(name string) error {
	zone, err := ParseZone(name)
	if err != nil {
		return err
	}
	r.zone, r.zoneNeedsDate = zone.FromLocal, !zone.isAbbreviation && !hasFixedOffset(zone.Location)
	if zone.impliesDSTStatus {
		r.seen |= dstStatusField
	}
	return r.markSeen(zoneField)
}

// readOffset reads +h, +hhmm, +h:m or +h:m:s.
func (r *timestampReader) readOffset(s string) error {
	end := skipBytesIn(s, 1, digits+":")
	parts := strings.Split(s[1:end], ":")
	if only := parts[0]; len(only) == len(s)-1 && len(only) > 2 {
		parts = []string{only[:len(only)-2], only[len(only)-2:]}
	}
	var east int64
	for i, text := range parts[:min(len(parts), 3)] {
		n, err := parseDigits("0"+text, [...]int64{15, 59, 59}[i])
		if err != nil {
			return errOffset
		}
		east += n * [...]int64{3600, 60, 1}[i]
	}
	if len(parts) > 3 || end < len(s) {
		return errSyntax
	}
	if s[0] == '-' {
		east = -east
	}
	r.zone = time.FixedZone("", int(east))
	return r.markSeen(zoneField)
}

// readCompound reads a date or, after a month and a day, a zone's name or hhmmss-offset.
func (r *timestampReader) readCompound(s string) error {
	if !r.isTimeOfDay && !r.has(monthField|dayField) {
		return r.readDate(s)
	}
	if isLetter(s[0]) {
		return r.readZone(s)
	}
	sign := strings.IndexByte(s, '-')
	if sign < 0 || r.has(clockField) {
		return errSyntax
	}
	if err := r.readOffset(s[sign:]); err != nil {
		return err
	}
	return r.readPackedNumber(s[:sign])
}

// readDate reads delimited fields, which must complete the date. No field but a zone may precede them.
func (r *timestampReader) readDate(s string) error {
	var numbers []string
	hasMonthName := false
	for s != "" {
		s = strings.TrimLeft(s, "+-/_.:")
		end := max(skipBytesIn(s, 0, digits), skipBytesIn(s, 0, letters))
		switch piece := s[:end]; {
		case piece != "" && isDigit(piece[0]):
			numbers = append(numbers, piece)
		case parseMonthName(piece) == 0 || r.markSeen(monthField) != nil:
			return errSyntax
		default:
			r.month, hasMonthName = parseMonthName(piece), true
		}
		s = s[min(end+1, len(s)):] // Any character ends a field.
	}
	for _, number := range numbers {
		if err := r.readDateField(number, hasMonthName); err != nil {
			return err
		}
	}
	if r.seen&^zoneField != dateFields {
		return errSyntax
	}
	return nil
}

func (r *timestampReader) readNumber(s string) error {
	switch hasDate, hasPoint := r.seen&dateFields != 0, strings.Contains(s, "."); {
	case r.expectsTime():
		return r.readPackedNumber(s)
	case hasPoint && !hasDate:
		return r.readDate(s)
	case hasPoint || len(s) >= len("yymmdd") && (!hasDate || !r.has(clockField)):
		return r.readPackedNumber(s)
	default:
		return r.readDateField(s, r.hasMonthName)
	}
}

// readPackedNumber reads yymmdd with a year of any length, hhmm or hhmmss.f.
func (r *timestampReader) readPackedNumber(s string) error {
	switch digitCount := skipBytesIn(s, 0, digits); {
	case digitCount == len(s) && digitCount >= len("yymmdd") && !r.expectsTime():
		if r.seen&dateFields != 0 {
			return errSyntax
		}
		yearEnd := len(s) - len("mmdd")
		r.month, r.day, r.seen = parseTwoDigits(s[yearEnd:]), parseTwoDigits(s[yearEnd+2:]), r.seen|monthField|dayField
		return r.readDateField(s[:yearEnd], false)
	case r.has(clockField):
		return errSyntax
	case digitCount == len("hhmm"):
		return r.readTime(s[:2] + ":" + s[2:4] + ":00" + s[4:])
	case digitCount == len("hhmmss"):
		return r.readTime(s[:2] + ":" + s[2:4] + ":" + s[4:])
	default:
		return errSyntax
	}
}

func parseTwoDigits(s string) int64 { return int64(s[0]-'0')*10 + int64(s[1]-'0') }

// readDateField reads month, day and year in that order, or year, month and day if the first has
// more than two digits.
func (r *timestampReader) readDateField(s string, hasMonthName bool) error {
	n, err := parseDigits(s, math.MaxInt32)
	if err != nil {
		return err
	}
	switch date, isLong := r.seen&dateFields, len(s) > 2; {
	case date == yearField && len(s) == 3 && 1 <= n && n <= 366:
		r.month, r.day, r.dayOffset = 1, 1, n-1
		return r.markSeen(monthField | dayField)
	case date == monthField|dayField, isLong && (date == 0 || date == monthField && hasMonthName):
		r.year, r.hasShortYear = n, !isLong
		return r.markSeen(yearField)
	case date&monthField == 0:
		r.month = n
		return r.markSeen(monthField)
	default:
		r.day = n
		return r.markSeen(dayField)
	}
}

// validateFields reports a field that is out of range before one that is missing, as PostgreSQL does.
func (r *timestampReader) validateFields() (parsedTimestamp, error) {
	switch {
	case !r.has(yearField):
	case r.hasShortYear && !r.isBC:
		r.year = 1970 + (r.year+30)%100
	case r.year == 0:
		return parsedTimestamp{}, errField
	case r.isBC:
		r.year = 1 - r.year
	}
	if r.has(meridiemField) {
		if r.hours > 12 {
			return parsedTimestamp{}, errField
		}
		if r.hours %= 12; r.isPM {
			r.hours += 12
		}
	}
	switch {
	case r.has(monthField) && (r.month < 1 || r.month > 12), r.has(dayField) && (r.day < 1 || r.day > 31),
		r.has(dateFields) && !ValidCivil(r.year, r.month, r.day), r.isTimeOfDay && r.timeOverflows():
		return parsedTimestamp{}, errField
	case r.isEpoch:
		return parsedTimestamp{zone: time.UTC}, nil
	case r.isTimeOfDay && !r.has(clockField), !r.has(dateFields) && (!r.isTimeOfDay || r.zoneNeedsDate):
		return parsedTimestamp{}, errSyntax
	}
	return parsedTimestamp{days: Date(r.year, r.month, r.day) + r.dayOffset, clock: r.hours*Hour + r.subHour, zone: r.zone}, nil
}
