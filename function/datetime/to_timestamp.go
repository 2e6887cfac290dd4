package datetime

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// toTimestampOverloads declares to_date and to_timestamp, which parse text by a format template.
func toTimestampOverloads() []function.Overload {
	reader := func(name string, kind column.TypeID, finish func(*templateScanner, *time.Location) (int64, error)) function.Overload {
		return function.Overload{Name: name, Params: function.ParamTypes(text, text), Build: func(env *function.Env, args []function.Arg) (*function.Function, error) {
			return specializeByArgument(args, 1, kind.Type(), func(template string) (*function.Function, error) {
				nodes, zone := parseTemplate(template), getZone(env, kind)
				read := func(input string) (int64, error) {
					s := templateScanner{input: input, rest: input}
					if err := s.scan(nodes); err != nil {
						return 0, err
					}
					return finish(&s, zone)
				}
				return &function.Function{Result: kind.Type(), CanFail: true, Eval: function.Map1(read)}, nil
			})
		}}
	}
	return []function.Overload{reader("to_date", date, (*templateScanner).toDate), reader("to_timestamp", timestampTZ, (*templateScanner).toTimestamp)}
}

// templateScanner parses text by a format template. As in PostgreSQL, a zero field is the same as an absent
// one.
type templateScanner struct {
	input, rest string
	fieldValues
	// exact is set by FX. Without it, skipped counts the whitespace that no template node has matched.
	exact   bool
	skipped int

	pmFlag, milliseconds, weekOfYear, weekOfMonth int64
	twelveHours, hasZone, gregorian, iso          bool
	// precision is the number of decimals that an FF pattern asks for.
	precision int
}

func newFormatError(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, format, args...)
}

const whitespace = " \t\n\v\f\r"

func isSeparator(c byte) bool {
	return strings.IndexByte(whitespace, c) >= 0 || c > ' ' && c < 0x7F && !isDigit(c) && (c|' ' < 'a' || c|' ' > 'z')
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (s *templateScanner) skipWhitespace() {
	if !s.exact {
		rest := strings.TrimLeft(s.rest, whitespace)
		s.skipped, s.rest = s.skipped+len(s.rest)-len(rest), rest
	}
}

func (s *templateScanner) skipCharacter() {
	_, size := utf8.DecodeRuneInString(s.rest)
	s.rest = s.rest[size:]
}

func (s *templateScanner) scan(nodes []templateNode) error {
	for i := 0; i < len(nodes) && s.rest != ""; i++ {
		e := &nodes[i]
		if e.name != "FX" && (e.name != "" || i == 0) {
			s.skipWhitespace()
		}
		if e.name == "" {
			s.skipLiteral(e)
			continue
		}
		if err := s.scanField(e, nodes[i+1:]); err != nil {
			return err
		}
		if s.gregorian && s.iso {
			return newFormatError("invalid combination of date conventions")
		}
		if e.ordinal != nil && e.words == nil {
			s.skipCharacter()
			s.skipCharacter()
		}
		s.skipped = 0
		s.skipWhitespace()
	}
	return nil
}

// skipLiteral lets a separator match any one separator or none, and other characters match anything.
func (s *templateScanner) skipLiteral(e *templateNode) {
	separates := !e.quoted && isSeparator(e.literal[0])
	switch {
	case s.exact, separates && s.rest != "" && isSeparator(s.rest[0]), !separates && s.skipped <= 0:
		s.skipCharacter()
	default:
		s.skipped--
	}
}

func (s *templateScanner) scanField(e *templateNode, following []templateNode) error {
	target := &s.fieldValues[e.source]
	s.gregorian = s.gregorian || e.name != "Q" && slices.Contains([]templateField{srcYear, srcMonth, srcDayOfYear, srcDay}, e.source) || e.name == "D"
	s.iso = s.iso || slices.Contains([]templateField{srcISOYear, srcISOWeek, srcISOWeekday}, e.source)
	switch {
	case e.name == "FX":
		s.exact = true
		return nil
	case e.source == srcNothing, e.source == srcCentury, e.source == srcISODayOfYear, e.name == "RM":
		return sqlerr.Unsupported("reading the pattern %s", e.name)
	case e.name == "Q":
		target = new(int64)
	case e.name == "WW":
		target = &s.weekOfYear
	case e.name == "W":
		target = &s.weekOfMonth
	case e.name == "MS":
		target = &s.milliseconds
	case e.source == srcHour && e.words != nil:
		target, s.twelveHours = &s.pmFlag, true
	case e.source == srcHour12:
		target, s.twelveHours = &s.fieldValues[srcHour], true
	case e.source == srcISOYear:
		target = &s.fieldValues[srcYear]
	case e.source >= srcZoneHour:
		s.scanZoneSign(e)
	}
	n, err := s.scanValue(e, following)
	if err == nil && *target != 0 && *target != n && e.source != srcWeekday {
		return newFormatError("conflicting values for %q field in formatting string", e.name)
	}
	*target = n
	return err
}

// scanZoneSign reads the sign before TZH, which a separator in the template may have consumed already.
func (s *templateScanner) scanZoneSign(e *templateNode) {
	if s.hasZone = true; e.name != "TZH" {
		return
	}
	if s.rest != "" && strings.IndexByte("+- ", s.rest[0]) >= 0 {
		s.rest, s.skipped = s.rest[1:], 1
	}
	s.fieldValues[srcZoneSign] = column.BoolInt(s.skipped > 0 && strings.HasSuffix(s.input[:len(s.input)-len(s.rest)], "-"))
}

func (s *templateScanner) scanValue(e *templateNode, following []templateNode) (int64, error) {
	for i, word := range e.words {
		if len(s.rest) >= len(word) && strings.EqualFold(s.rest[:len(word)], word) {
			s.rest = s.rest[len(word):]
			return int64(i) - e.add, nil
		}
	}
	if e.words != nil {
		return 0, newFormatError("invalid value %q for %q", sqlerr.Excerpt(s.rest), e.name)
	}
	width := e.width
	if e.source == srcSecondOfDay {
		width = len(e.name)
	}
	n, length, err := s.scanNumber(e, width, !e.unpadded && e.ordinal == nil && startsWithDigit(following))
	switch {
	case e.source == srcMicros:
		if e.name[0] == 'F' {
			s.precision = e.width
		}
		places := 6 - 3*int(column.BoolInt(e.name == "MS"))
		n *= int64(math.Pow10(max(places-length, 0)))
	case e.modulus > 0 && length < 4:
		n = expandPartialYear(n)
	}
	return n, err
}

func startsWithDigit(nodes []templateNode) bool {
	if len(nodes) == 0 {
		return false
	}
	e := nodes[0]
	return e.literal != "" && isDigit(e.literal[0]) || e.source != srcNothing && e.words == nil && e.name != "TZH"
}

// scanNumber reads a signed integer, of exactly width characters if it is fixed.
func (s *templateScanner) scanNumber(e *templateNode, width int, fixed bool) (n int64, length int, err error) {
	field := strings.TrimLeft(s.rest, whitespace)
	length = len(s.rest) - len(field)
	if fixed {
		if len(field) < width {
			return 0, 0, newFormatError("source string too short for %q formatting field", e.name)
		}
		field = field[:width]
	}
	end := int(column.BoolInt(strings.HasPrefix(field, "-") || strings.HasPrefix(field, "+")))
	for end < len(field) && isDigit(field[end]) {
		end++
	}
	if end == 0 || !isDigit(field[end-1]) || fixed && end < width {
		return 0, 0, newFormatError("invalid value %q for %q", sqlerr.Excerpt(field), e.name)
	}
	if n, err = strconv.ParseInt(field[:end], 10, 32); err != nil {
		return 0, 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "value for %q in source string is out of range", e.name)
	}
	s.rest = s.rest[length+end:]
	return n, length + end, nil
}

func expandPartialYear(year int64) int64 {
	switch {
	case year < 70, 100 <= year && year < 520:
		return year + 2000
	case year < 100:
		return year + 1900
	case year < 1000:
		return year + 1000
	default:
		return year
	}
}

func (s *templateScanner) newRangeError() error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "date/time field value out of range: %q", sqlerr.Excerpt(s.input))
}
