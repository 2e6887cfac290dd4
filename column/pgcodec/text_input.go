package pgcodec

import (
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Parse reads a value of type t by PostgreSQL's input rules. A string result may share s's memory.
func Parse(t column.Type, s string, zone *time.Location) (column.Value, error) {
	v := column.Value{Type: t}
	var err error
	switch t.ID {
	case column.Bool:
		v.Int, err = parseBool(s)
	case column.Int2, column.Int4, column.Int8:
		v.Int, err = parseInteger(t, s)
	case column.Numeric:
		v.Int128, err = parseNumeric(t, s)
	case column.Float4, column.Float8:
		v.Float, err = parseFloat(t.ID, s)
	case column.Bytea:
		v.Str, err = parseBytes(s)
	case column.Date:
		v.Int, err = calendar.ParseDate(s)
	case column.Timestamp:
		v.Int, err = calendar.ParseTimestamp(s)
	case column.TimestampTZ:
		v.Int, err = calendar.ParseTimestampTZ(s, zone)
	case column.Time:
		v.Int, err = calendar.ParseTime(s)
	case column.OID, column.XID:
		v.Int, err = parseOID(t.ID, s)
	case column.Interval:
		var span column.IntervalValue
		span.Months, span.Days, span.Micros, err = calendar.ParseInterval(s)
		v.Int128 = span.Pack()
	case column.Text, column.Varchar, column.Char, column.Unknown:
		v.Str, err = parseString(t, s)
	default:
		return parseRare(t, s, zone)
	}
	if t.DroppedDigits > 0 && err == nil {
		v.Int, err = t.RoundSeconds(v.Int)
	}
	return v, err
}

func parseRare(t column.Type, s string, zone *time.Location) (v column.Value, err error) {
	if err := CheckEncoding(s); err != nil {
		return v, err
	}
	switch v.Type = t; {
	case t.ID.IsArray():
		return parseArray(t, s, func(s string) (column.Value, error) { return Parse(t.Element(), s, zone) })
	case t.ID.IsOIDAlias():
		return parseAlias(t.ID, s)
	case t.ID == column.UUID:
		v.Str, err = parseUUID(s)
	case t.ID == column.JSON:
		v.Str, err = s, pgjson.Check(s)
	case t.ID == column.JSONB:
		v.Str, err = pgjson.Normalize(s)
	case t.ID == column.Name:
		v.Str = column.TruncateName(s)
	case t.ID == column.InternalChar:
		v.Str = parseInternalChar(s)
	case t.ID != column.Void:
		err = sqlerr.Unsupported("input of type %s", t)
	}
	return v, err
}

// ParseLiteral is Parse for a type without modifiers. A numeric has the scale it is written with.
func ParseLiteral(k column.TypeID, s string, zone *time.Location) (column.Value, error) {
	if k == column.Numeric.Array() {
		return parseArray(k.Type(), s, func(s string) (column.Value, error) { return ParseLiteral(column.Numeric, s, zone) })
	}
	if k != column.Numeric {
		return Parse(k.Type(), s, zone)
	}
	written, err := scanDecimal(s)
	if err != nil {
		return column.Value{}, err
	}
	t := column.NumericType(0, min(max(len(written.fraction)-written.exponent, 0), column.MaxDigits))
	scaled, err := written.scaled(t, true)
	return column.Value{Type: t, Int128: scaled}, err
}

func invalidSyntax(k column.TypeID, s string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, k, s)
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func trimSpace(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func parseBool(s string) (int64, error) {
	word := strings.ToLower(trimSpace(s))
	abbreviates := func(full string) bool { return word != "" && strings.HasPrefix(full, word) }
	switch {
	case abbreviates("true"), abbreviates("yes"), word == "on", word == "1":
		return 1, nil
	case abbreviates("false"), abbreviates("no"), word == "of", word == "off", word == "0":
		return 0, nil
	default:
		return 0, invalidSyntax(column.Bool, s)
	}
}

func parseInteger(t column.Type, s string) (int64, error) {
	v, err := strconv.ParseInt(trimSpace(s), 10, t.Range().Max.BitLen()+1)
	switch {
	case err == nil:
		return v, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, s, t)
	default:
		return 0, invalidSyntax(t.ID, s)
	}
}

func parseFloat(k column.TypeID, s string) (float64, error) {
	number := trimSpace(s)
	v, err := strconv.ParseFloat(number, k.FloatBits())
	switch {
	case errors.Is(err, strconv.ErrRange), err == nil && v == 0 && hasNonzeroMantissa(number):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, s, k)
	case err == nil && strings.IndexByte(number, '_') < 0:
		return v, nil
	case strings.EqualFold(number, "-nan"), strings.EqualFold(number, "+nan"):
		return math.NaN(), nil
	default:
		return 0, invalidSyntax(k, s)
	}
}

func hasNonzeroMantissa(number string) bool {
	rest := strings.TrimLeft(number, "+-0.")
	return rest != "" && '1' <= rest[0] && rest[0] <= '9'
}

// CheckEncoding fails unless s is UTF-8 without NUL.
func CheckEncoding(s string) error {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, s[0])
		}
		s = s[size:]
	}
}

func parseString(t column.Type, s string) (string, error) {
	if err := CheckEncoding(s); err != nil {
		return "", err
	}
	if t.ID == column.Char {
		s = strings.TrimRight(s, " ")
	}
	if t.Length == 0 || len(s) <= int(t.Length) {
		return s, nil
	}
	end := 0
	for n := int32(0); n < t.Length && end < len(s); n++ {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	if strings.TrimLeft(s[end:], " ") != "" {
		return "", sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", t)
	}
	return s[:end], nil
}

func parseBytes(s string) (string, error) {
	if digits, ok := strings.CutPrefix(s, `\x`); ok {
		return parseHexBytes(digits)
	}
	decoded := make([]byte, 0, len(s))
	for {
		plain, escape, found := strings.Cut(s, `\`)
		decoded = append(decoded, plain...)
		if !found {
			return string(decoded), nil
		}
		if strings.HasPrefix(escape, `\`) {
			decoded, s = append(decoded, '\\'), escape[1:]
			continue
		}
		octal, err := strconv.ParseUint(escape[:min(3, len(escape))], 8, 8)
		if err != nil || len(escape) < 3 {
			return "", sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		decoded, s = append(decoded, byte(octal)), escape[3:]
	}
}

func parseHexBytes(digits string) (string, error) {
	var decoded []byte
	for run := range strings.FieldsFuncSeq(digits, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }) {
		var err error
		if decoded, err = hex.AppendDecode(decoded, []byte(run)); err != nil {
			return "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: expected pairs of digits")
		}
	}
	return string(decoded), nil
}
