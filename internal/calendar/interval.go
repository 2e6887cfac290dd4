package calendar

import (
	"math"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/internal/wide"
)

// ParseInterval reads an interval in PostgreSQL's, the SQL standard's or ISO 8601's designator form.
func ParseInterval(s string) (months, days int32, micros int64, err error) {
	var r intervalReader
	if strings.HasPrefix(s, "P") {
		err = r.readISO(s[1:])
	} else {
		err = r.readWords(s)
	}
	total := r.years*12 + r.months
	switch {
	case r.overflowed: // It precedes any syntax error, at which reading stops.
		err = errField
	case err != nil:
	case total != int64(int32(total)):
		err = errRange
	}
	return int32(total), int32(r.days), r.micros, toSQLError(err, "interval", s)
}

// intervalReader sums quantities of units.
type intervalReader struct {
	years, months, days, micros int64
	// seen has a bit for each unit that was given.
	seen       uint32
	overflowed bool
}

const (
	secondUnits = 1<<Microseconds | 1<<Milliseconds | 1<<Seconds
	clockUnits  = secondUnits | 1<<Minutes | 1<<Hours
)

func (r *intervalReader) markSeen(units uint32) error {
	if r.seen&units != 0 {
		return errSyntax
	}
	r.seen |= units
	return nil
}

// readWords goes from right to left, so that a unit is known before its number.
func (r *intervalReader) readWords(s string) error {
	tokens, err := tokenize(s)
	if err != nil {
		return err
	}
	unit, ago := Seconds, false
	for _, t := range slices.Backward(tokens) {
		switch {
		case t.text == "ago":
			unit, ago = NoUnit, true
		case t.kind == wordToken:
			if unit = ParseUnit(t.text); unit == NoUnit {
				return errSyntax
			}
		case strings.Contains(t.text, ":") && !strings.Contains(t.text[1:], "-"):
			unit, err = Days, r.readTime(t.text)
		case strings.Contains(t.text[1:], "-"):
			unit, err = Months, r.readYearMonth(t.text)
		default:
			if err = r.readQuantity(t.text, unit); unit == Hours {
				unit = Days
			}
		}
		if err != nil {
			return err
		}
	}
	if r.seen == 0 {
		return errSyntax
	}
	if ago {
		r.overflowed = r.overflowed || r.micros == math.MinInt64 || min(r.years, r.months, r.days) == math.MinInt32
		r.years, r.months, r.days, r.micros = -r.years, -r.months, -r.days, -r.micros
	}
	return nil
}

// readISO reads what follows the P of P1Y2M3W4DT5H6M7S.
func (r *intervalReader) readISO(s string) error {
	if s == "" {
		return errSyntax
	}
	for designators, units := "YMWD", []Unit{Years, Months, Weeks, Days}; s != ""; {
		if s[0] == 'T' {
			designators, units, s = "HMS", []Unit{Hours, Minutes, Seconds}, s[1:]
			continue
		}
		end := skipBytesIn(s, 1, digits+".")
		which := strings.IndexByte(designators, byteAt(s, end))
		switch {
		case which < 0 && isDigit(s[0]) && strings.IndexByte("-:TeE\x00", byteAt(s, end)) >= 0:
			return errUnsupported
		case which < 0 || s[0] == '+':
			return errSyntax
		}
		r.seen = 0 // This form may repeat a unit.
		if err := r.readQuantity(s[:end], units[which]); err != nil {
			return err
		}
		s = s[end+1:]
	}
	return nil
}

func cutSign(s string) (sign int64, unsigned string) {
	if s[0] == '-' {
		return -1, s[1:]
	}
	return 1, strings.TrimPrefix(s, "+")
}

func (r *intervalReader) readTime(s string) error {
	sign, unsigned := cutSign(s)
	hours, rest, err := parseTimeFields(unsigned)
	if err != nil && unsigned != s {
		return errSyntax
	} else if err != nil {
		return err
	}
	r.micros = 0 // As in PostgreSQL, a clock replaces the fraction of a day or week that follows it.
	r.add(&r.micros, sign*hours, Hour)
	r.add(&r.micros, sign, rest)
	return r.markSeen(clockUnits)
}

func (r *intervalReader) readYearMonth(s string) error {
	sign, s := cutSign(s)
	yearText, monthText, _ := strings.Cut(s, "-")
	years, err := parseDigits(yearText, math.MaxInt32)
	if err != nil {
		return err
	}
	end := skipBytesIn(monthText, 0, digits)
	months, err := parseDigits(monthText[:end], 11)
	if err != nil {
		return err
	} else if end < len(monthText) {
		return errSyntax
	}
	r.add(&r.months, sign, years*12+months)
	return r.markSeen(1 << Months)
}

// readQuantity adds a number of units. A fraction carries into smaller units, but a fraction of a year stops
// at months.
func (r *intervalReader) readQuantity(s string, unit Unit) error {
	sign, s := cutSign(s)
	wholeText, fraction, err := cutFraction(s)
	if err != nil || s == "" || unit == NoUnit || unit == Quarters || unit > Millennia {
		return errSyntax
	}
	whole, err := parseDigits("0"+wholeText, math.MaxInt64)
	if err != nil {
		return err
	}
	whole, fraction = sign*whole, float64(sign)*fraction
	switch {
	case unit >= Years:
		years := unit.Months() / 12
		r.add(&r.years, whole, years)
		r.add(&r.months, int64(math.RoundToEven(fraction*float64(years)*12)), 1)
	case unit == Months:
		r.add(&r.months, whole, 1)
		r.addDays(fraction * 30)
	case unit >= Days:
		days := unit.Micros() / Day
		r.add(&r.days, whole, days)
		r.addDays(fraction * float64(days))
	default:
		r.add(&r.micros, whole, unit.Micros())
		r.addMicros(fraction * float64(unit.Micros()))
	}
	if unit == Seconds && fraction != 0 {
		return r.markSeen(secondUnits)
	}
	return r.markSeen(1 << unit)
}

func (r *intervalReader) addDays(days float64) {
	whole, fraction := math.Modf(days)
	r.add(&r.days, int64(whole), 1)
	r.addMicros(fraction * Day)
}

// addMicros rounds a half toward zero.
func (r *intervalReader) addMicros(micros float64) {
	whole, fraction := math.Modf(micros)
	r.add(&r.micros, int64(whole+math.RoundToEven(fraction)), 1)
}

// add adds count*size to field. Except for micros, both the field and the product must fit in 32 bits.
func (r *intervalReader) add(field *int64, count, size int64) {
	sum, fits := wide.Mul64(count, size).Add(wide.From64(*field)).Int64()
	*field = sum
	r.overflowed = r.overflowed || !fits || field != &r.micros && (sum != int64(int32(sum)) || count*size != int64(int32(count*size)))
}
