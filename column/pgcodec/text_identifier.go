package pgcodec

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// parseOID also takes the negative numbers that have the same 32 bits.
func parseOID(k column.TypeID, s string) (int64, error) {
	v, err := strconv.ParseInt(trimSpace(s), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, invalidSyntax(k, s)
	case v < math.MinInt32 || v > math.MaxUint32:
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, s, k)
	default:
		return int64(uint32(v)), nil
	}
}

func parseAlias(k column.TypeID, s string) (column.Value, error) {
	switch digits, rest := cutDigits(s); {
	case s == "-":
		return column.AliasValue(k, 0, ""), nil
	case rest == "":
		oid, err := parseOID(k, digits)
		return column.AliasValue(k, uint32(oid), ""), err
	default:
		return column.AliasValue(k, 0, s), nil
	}
}

func appendAlias(dst []byte, v column.Value) []byte {
	switch oid, name := v.Alias(); {
	case name != "":
		return append(dst, name...)
	case oid == 0:
		return append(dst, '-')
	default:
		return strconv.AppendUint(dst, uint64(oid), 10)
	}
}

// parseInternalChar takes the first byte, or an octal escape.
func parseInternalChar(s string) string {
	if len(s) == 4 && s[0] == '\\' {
		if c, err := strconv.ParseUint(s[1:], 8, 9); err == nil {
			return column.InternalCharOf(byte(c))
		}
	}
	return s[:min(len(s), 1)]
}

func appendInternalChar(dst []byte, s string) []byte {
	if s != "" && s[0] >= utf8.RuneSelf {
		return fmt.Appendf(dst, `\%o`, s[0])
	}
	return append(dst, s...)
}

// parseUUID takes braces around the digits, and a hyphen after any group of four.
func parseUUID(s string) (string, error) {
	rest := s
	if len(s) > 1 && s[0] == '{' && s[len(s)-1] == '}' {
		rest = s[1 : len(s)-1]
	}
	var id [16]byte
	for i := 0; i < len(id); i += 2 {
		if i > 0 {
			rest = strings.TrimPrefix(rest, "-")
		}
		if len(rest) < 4 {
			return "", invalidSyntax(column.UUID, s)
		}
		if _, err := hex.Decode(id[i:], []byte(rest[:4])); err != nil {
			return "", invalidSyntax(column.UUID, s)
		}
		rest = rest[4:]
	}
	if rest != "" {
		return "", invalidSyntax(column.UUID, s)
	}
	return column.FormatUUID(id), nil
}

func appendUUIDBytes(dst []byte, text string) []byte {
	dst, _ = hex.AppendDecode(dst, []byte(strings.ReplaceAll(text, "-", "")))
	return dst
}
