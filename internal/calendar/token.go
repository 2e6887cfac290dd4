package calendar

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// The parse errors. toSQLError converts them to PostgreSQL's messages.
var (
	errSyntax      = errors.New("bad syntax")
	errField       = errors.New("field out of range")
	errOffset      = errors.New("zone offset out of range")
	errRange       = errors.New("value out of range")
	errUnsupported = errors.New("unsupported form")
)

func toSQLError(err error, typeName, input string) error {
	switch {
	case errors.Is(err, errSyntax):
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid input syntax for type %s: %q", typeName, input)
	case errors.Is(err, errField) && typeName == "interval":
		return sqlerr.New(sqlerr.IntervalFieldOverflow, "interval field value out of range: %q", input)
	case errors.Is(err, errField):
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, "date/time field value out of range: %q", input)
	case errors.Is(err, errOffset):
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, "time zone displacement out of range: %q", input)
	case errors.Is(err, errRange):
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, "%s out of range: %q", typeName, input)
	case errors.Is(err, errUnsupported):
		return sqlerr.Unsupported("the %s %q", typeName, input)
	default:
		return err
	}
}

type tokenKind uint8

const (
	numberToken   tokenKind = iota // 12, 1.5
	timeToken                      // 12:30:05.5
	compoundToken                  // 1999-01-08, 8/jan/99, europe/paris
	signedToken                    // -3, +05:30
	wordToken                      // jan, days, -infinity
)

// token is a piece of input, in lowercase.
type token struct {
	kind tokenKind
	text string
}

const (
	digits     = "0123456789"
	letters    = "abcdefghijklmnopqrstuvwxyz"
	whitespace = " \t\n\r\v\f"
	maxTokens  = 25
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|' ' && c|' ' <= 'z' }

// skipBytesIn returns the first index from i on whose byte is not in set.
func skipBytesIn(s string, i int, set string) int {
	for i < len(s) && strings.IndexByte(set, s[i]) >= 0 {
		i++
	}
	return i
}

// byteAt returns s[i], or 0 past the end.
func byteAt(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// tokenize splits input at the same boundaries as PostgreSQL. Other punctuation is only a separator.
func tokenize(input string) ([]token, error) {
	var tokens []token
	for s := strings.ToLower(input); s != ""; {
		var kind tokenKind
		var end int
		switch c := s[0]; {
		case len(tokens) == maxTokens && skipBytesIn(s, 0, whitespace) == 0:
			return nil, errSyntax
		case isDigit(c):
			kind, end = scanNumber(s)
		case isLetter(c):
			kind, end = scanWord(s)
		case c == '.':
			kind, end = numberToken, skipBytesIn(s, 1, digits)
		case c == '+' || c == '-':
			if after := skipBytesIn(s, 1, whitespace); after > 1 {
				s = s[:1] + s[after:]
			}
			if kind, end = signedToken, skipBytesIn(s, 1, digits+":.-"); !isDigit(byteAt(s, 1)) {
				kind, end = wordToken, skipBytesIn(s, 1, letters)
			}
			if end == 1 {
				return nil, errSyntax
			}
		case c < ' ' && skipBytesIn(s, 0, whitespace) == 0, c > '~':
			return nil, errSyntax
		default:
			s = s[1:]
			continue
		}
		tokens, s = append(tokens, token{kind, s[:end]}), s[end:]
	}
	return tokens, nil
}

func scanNumber(s string) (tokenKind, int) {
	end := skipBytesIn(s, 0, digits)
	switch separator := byteAt(s, end); {
	case separator == ':':
		return timeToken, skipBytesIn(s, end, digits+":.")
	case separator != '-' && separator != '/' && separator != '.':
		return numberToken, end
	case !isDigit(byteAt(s, end+1)):
		return compoundToken, skipBytesIn(s, end, digits+letters+s[end:end+1])
	case separator == '.' && byteAt(s, skipBytesIn(s, end+1, digits)) != '.':
		return numberToken, skipBytesIn(s, end+1, digits)
	default:
		return compoundToken, skipBytesIn(s, end, digits+s[end:end+1])
	}
}

func scanWord(s string) (tokenKind, int) {
	end := skipBytesIn(s, 0, letters)
	word, next := s[:end], byteAt(s, end)
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && classifyWord(word) == notKeyword {
		return compoundToken, skipBytesIn(s, end, digits+letters+"+-/_.:")
	}
	return wordToken, end
}

// parseDigits reads an unsigned integer of at most limit.
func parseDigits(s string, limit int64) (int64, error) {
	if s == "" || skipBytesIn(s, 0, digits) < len(s) {
		return 0, errSyntax
	}
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil || n > limit {
		return 0, errField
	}
	return n, nil
}

// cutFraction separates a number's whole part from its fraction.
func cutFraction(s string) (whole string, fraction float64, err error) {
	whole, decimals, _ := strings.Cut(s, ".")
	if skipBytesIn(decimals, 0, digits) < len(decimals) {
		return "", 0, errSyntax
	}
	if decimals != "" {
		fraction, err = strconv.ParseFloat(s[len(whole):], 64)
	}
	return whole, fraction, err
}

// parseTimeFields reads h:m, h:m:s, h:m:s.f or m:s.f. It returns the hours, and the rest in microseconds.
func parseTimeFields(s string) (hours, rest int64, err error) {
	whole, fraction, err := cutFraction(s)
	parts := strings.Split(whole, ":")
	if err != nil || len(parts) < 2 || len(parts) > 3 {
		return 0, 0, errSyntax
	}
	if len(parts) == 2 && whole != s {
		parts = []string{"0", parts[0], parts[1]}
	}
	var fields [3]int64
	for i, part := range parts {
		if part == "" {
			continue
		}
		if fields[i], err = parseDigits(part, [...]int64{math.MaxInt64, 59, 60}[i]); err != nil {
			return 0, 0, err
		}
	}
	return fields[0], fields[1]*Minute + fields[2]*Second + int64(math.RoundToEven(fraction*Second)), nil
}
