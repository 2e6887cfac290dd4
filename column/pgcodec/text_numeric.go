package pgcodec

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// RequiredScale returns the number of decimals that a cast of v to numeric needs to be exact, at most
// QuotientScale. v is a number or the text of one; for any other value the result is 0.
func RequiredScale(v column.Value) int {
	text := v.Str
	switch v.Type.ID {
	case column.Numeric:
		text = string(appendNumeric(nil, v.Int128, v.Type))
	case column.Float4, column.Float8:
		text = FormatReliableDigits(v.Float, v.Type.ID)
	}
	written, err := scanDecimal(text)
	digits := written.whole + written.fraction
	significant := strings.TrimRight(digits, "0")
	if err != nil || v.Null || significant == "" {
		return 0
	}
	return min(max(len(significant)-len(written.whole)-written.exponent, 0), column.QuotientScale)
}

// ReliableDigits returns the number of significant digits that a cast from the float type k to numeric keeps.
func ReliableDigits(k column.TypeID) int {
	if k == column.Float4 {
		return 6
	}
	return 15
}

// FormatReliableDigits prints value, a float of type k, with ReliableDigits digits.
func FormatReliableDigits(value float64, k column.TypeID) string {
	return strconv.FormatFloat(value, 'e', ReliableDigits(k)-1, 64)
}

// decimal is a number as written: whole.fraction times 10^exponent.
type decimal struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return s[:n], s[n:]
}

func scanDecimal(s string) (decimal, error) {
	var d decimal
	rest := trimSpace(s)
	if rest != "" && (rest[0] == '-' || rest[0] == '+') {
		d.negative, rest = rest[0] == '-', rest[1:]
	}
	d.whole, rest = cutDigits(rest)
	if after, ok := strings.CutPrefix(rest, "."); ok {
		d.fraction, rest = cutDigits(after)
	}
	if d.whole == "" && d.fraction == "" {
		if slices.Contains([]string{"nan", "inf", "infinity"}, strings.ToLower(rest)) {
			return d, sqlerr.Unsupported(`numeric value "%s"`, s)
		}
		return d, invalidSyntax(column.Numeric, s)
	}
	if rest == "" {
		return d, nil
	}
	exponent, err := strconv.ParseInt(rest[1:], 10, 32)
	if err != nil || rest[0] != 'e' && rest[0] != 'E' {
		return d, invalidSyntax(column.Numeric, s)
	}
	d.exponent = int(exponent)
	return d, nil
}

// scaled returns d as type t holds it, rounded half away from zero unless it must be exact.
func (d decimal) scaled(t column.Type, exact bool) (wide.Int128, error) {
	var v wide.Int128
	var roundUp, inexact bool
	significant := 0
	// place is the power of ten that the digit in hand stands for in the result.
	place := len(d.whole) + d.exponent + int(t.Scale)
	for _, digits := range [...]string{d.whole, d.fraction} {
		for i := range len(digits) {
			digit := int64(digits[i] - '0')
			if place--; place < 0 {
				roundUp = roundUp || place == -1 && digit >= 5
				inexact = inexact || digit != 0
			} else if significant > 0 || digit != 0 {
				v = v.Mul(wide.From64(10)).Add(wide.From64(digit))
				significant++
			}
		}
	}
	if significant > 0 {
		if significant+max(place, 0) > column.MaxDigits {
			return v, column.NewNumericOverflowError(t)
		}
		v = v.Mul(wide.Pow10(max(place, 0)))
	}
	v = v.Add(wide.From64(column.BoolInt(roundUp)))
	switch {
	case inexact && exact:
		return v, column.NewNumericInexactError()
	case !v.FitsDigits(t.Digits()):
		return v, column.NewNumericOverflowError(t)
	case d.negative:
		return v.Neg(), nil
	default:
		return v, nil
	}
}

func parseNumeric(t column.Type, s string) (wide.Int128, error) {
	written, err := scanDecimal(s)
	if err != nil {
		return wide.Int128{}, err
	}
	return written.scaled(t, t.IsUnconstrainedNumeric())
}

// alignScales gives the numerics of an array one type, and returns the array's. Where their scales
// differ, none is shown with trailing zeros.
func alignScales(array column.Type, elements []column.Value) (column.Type, error) {
	t, first := array.Element(), true
	for _, v := range elements {
		if !v.Null && first {
			t, first = v.Type, false
		} else if !v.Null && v.Type != t {
			t = column.Type{ID: column.Numeric, Scale: max(t.Scale, v.Type.Scale, column.QuotientScale), Trimmed: true}
		}
	}
	for i, v := range elements {
		if !v.Null && v.Type != t {
			scaled, fits := v.Int128.MulChecked(wide.Pow10(int(t.Scale - v.Type.Scale)))
			if !fits || !scaled.FitsDigits(column.MaxDigits) {
				return array, column.NewNumericOverflowError(t)
			}
			elements[i] = column.Value{Type: t, Int128: scaled}
		}
	}
	return t.Array(), nil
}

func appendNumeric(dst []byte, v wide.Int128, t column.Type) []byte {
	var buffer [column.MaxDigits + 2]byte
	digits := v.Append(buffer[:0])
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	if t.Scale == 0 {
		return append(dst, digits...)
	}
	whole := len(digits) - int(t.Scale)
	if whole > 0 {
		dst = append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	} else {
		dst = append(appendRepeated(append(dst, "0."...), '0', -whole), digits...)
	}
	if t.Trimmed {
		dst = bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
	}
	return dst
}
