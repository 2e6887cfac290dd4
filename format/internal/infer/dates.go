package infer

import (
	"strings"
	"time"
	"unicode"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/internal/formaterr"
)

// DateOrder says how to read a date that ends with the year.
type DateOrder uint8

const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

const dateOrderHint = "Pass date_order => 'dmy' or date_order => 'mdy'"

// InferDateOrder returns the order that fits all the column's dates: the given one, or else the only one.
// 01/02/2024 is never guessed at.
func (c *TypeCandidates) InferDateOrder(specified DateOrder) DateOrder {
	switch {
	case !c.notDayFirst && (specified == DayFirst || specified == UnknownOrder && c.notMonthFirst):
		return DayFirst
	case !c.notMonthFirst && (specified == MonthFirst || specified == UnknownOrder && c.notDayFirst):
		return MonthFirst
	default:
		return UnknownOrder
	}
}

// yearLastDate is a date such as 31.1.2024 or 1/31/24, with the text that follows it.
type yearLastDate struct{ first, second, year, suffix string }

func scanYearLastDate(s string) (d yearLastDate, ok bool) {
	if d.first, s = cutDigits(s); d.first == "" || len(d.first) > 2 || s == "" || strings.IndexByte("/.-", s[0]) < 0 {
		return d, false
	}
	separator := s[:1]
	d.second, s = cutDigits(s[1:])
	d.year, d.suffix = cutDigits(strings.TrimPrefix(s, separator))
	return d, d.second != "" && len(d.second) <= 2 && d.year != ""
}

// format returns d in ISO 8601 or, with a short year, in the order that SQL's input rules assume.
func (d yearLastDate) format(order DateOrder) string {
	day, month := d.first, d.second
	if order == MonthFirst {
		day, month = month, day
	}
	if len(d.year) != 4 {
		return month + "/" + day + "/" + d.year + d.suffix
	}
	return d.year + "-" + "00"[len(month):] + month + "-" + "00"[len(day):] + day + d.suffix
}

// NormalizeDate rewrites a date or a timestamp for SQL's input rules, which would read 01/02/2024 as
// month first.
func NormalizeDate(text string, order DateOrder) (string, error) {
	switch date, isYearLast := scanYearLastDate(text); {
	case !isYearLast:
		return replaceMonthName(text), nil
	case order == UnknownOrder:
		return "", formaterr.NewBadFormat(`cannot tell whether the day or the month comes first in "%s"`, text).WithHint(dateOrderHint + ".")
	default:
		return date.format(order), nil
	}
}

// replaceMonthName rewrites a date that names its month in English as ISO 8601 has it. Anything else stays
// as it is.
func replaceMonthName(s string) string {
	if !strings.ContainsFunc(s, unicode.IsLetter) || strings.IndexByte(s, ':') >= 0 {
		return s
	}
	for _, layout := range [...]string{"2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"} {
		if day, err := time.Parse(layout, s); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	return s
}

func (c *TypeCandidates) addDate(text string) {
	date, isYearLast := scanYearLastDate(text)
	if !isYearLast {
		c.shapes |= classifyTimestamp(replaceMonthName(text))
		return
	}
	asDayFirst, asMonthFirst := classifyTimestamp(date.format(DayFirst)), classifyTimestamp(date.format(MonthFirst))
	c.shapes |= min(asDayFirst, asMonthFirst) // TextShape is the largest.
	c.yearLast = true
	c.notDayFirst, c.notMonthFirst = c.notDayFirst || asDayFirst == TextShape, c.notMonthFirst || asMonthFirst == TextShape
}

// classifyTimestamp accepts a date that starts with the year, with any time of day and offset.
func classifyTimestamp(s string) shape {
	const dateLength = len(time.DateOnly)
	if len(s) < dateLength || s[4] != s[7] || s[4] != '-' && s[4] != '/' {
		return TextShape
	}
	found, kind := dateShape, column.Date
	if clock := s[dateLength:]; clock != "" {
		zone := strings.TrimLeft(strings.TrimLeft(clock[1:], "0123456789:."), " ")
		switch {
		case clock[0] != ' ' && clock[0] != 'T', len(clock) < len(" 00:00"), clock[3] != ':':
			return TextShape
		case zone == "":
			found, kind = timestampShape, column.Timestamp
		case zone == "Z", zone == "UTC", zone[0] == '+', zone[0] == '-':
			found, kind = zonedShape, column.TimestampTZ
		default:
			return TextShape
		}
	}
	if !CanParse(kind, s) {
		return TextShape
	}
	return found
}

// TruncateToMicroseconds drops the digits of a second after the sixth. Rounding them could carry a
// value such as 23:59:59.9999999 into the next day.
func TruncateToMicroseconds(text string) string {
	point := strings.LastIndexByte(text, '.')
	if digits, rest := cutDigits(text[point+1:]); len(digits) > column.SecondDigits && point >= 0 {
		return text[:point+1+column.SecondDigits] + rest
	}
	return text
}
