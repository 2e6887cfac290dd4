package infer

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NumberLiteral is a number as a file writes it. 1.234 and 1,234 are scanned as decimals; their shape
// records that the separator may group thousands instead.
type NumberLiteral struct {
	shape shape
	// sign is empty, "-" or "+". integerDigits has no thousands separators.
	sign, integerDigits, fractionDigits string
	exponent                            int
	// provesGrouping is set if the thousands separators cannot be those of a list, a telephone number
	// or an IPv4 address.
	provesGrouping bool
	// needsRewrite is set by a thousands separator or a Unicode minus sign, which SQL does not parse.
	needsRewrite bool
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return s[:n], s[n:]
}

// Scan parses s, which has no surrounding whitespace, and reports whether it is a number.
func (n *NumberLiteral) Scan(s string) bool {
	*n = NumberLiteral{shape: integerShape}
	if s != "" && (s[0] == '-' || s[0] == '+') {
		n.sign, s = s[:1], s[1:]
	} else if rest, found := strings.CutPrefix(s, "\u2212"); found { // as in Nordic locales
		n.sign, s, n.needsRewrite = "-", rest, true
	}
	if n.integerDigits, s = cutDigits(s); s == "" {
		return n.integerDigits != ""
	}
	if len(s) >= len(",000") && len(n.integerDigits) <= 3 && n.integerDigits >= "1" {
		if s = n.scanGroups(s); s == "" {
			return true
		}
	}
	if s[0] == '.' || s[0] == ',' {
		if n.shape = pointShape; s[0] == ',' {
			n.shape = commaShape
		}
		n.fractionDigits, s = cutDigits(s[1:])
	}
	if s != "" {
		if s[0] != 'e' && s[0] != 'E' {
			return false
		}
		exponent, err := strconv.ParseInt(s[1:], 10, 32)
		if err != nil {
			return false
		}
		n.shape, n.exponent = n.shape|exponentShape, int(exponent)
	}
	return n.integerDigits != "" || n.fractionDigits != ""
}

// scanGroups consumes the groups of three digits that follow the leading group, if the end of s or a
// different decimal separator comes after them. It returns the remainder of s.
func (n *NumberLiteral) scanGroups(s string) string {
	separator, size := utf8.DecodeRuneInString(s)
	rest, groupCount, fitsOctets := s, 0, true
	for strings.HasPrefix(rest, s[:size]) {
		digits, after := cutDigits(rest[size:])
		if len(digits) != 3 {
			return s
		}
		rest, groupCount, fitsOctets = after, groupCount+1, fitsOctets && digits <= "255"
	}
	if rest != "" && rest[0] != '.' && rest[0] != ',' {
		return s
	}
	switch isAmbiguous := groupCount == 1 && rest == ""; {
	case separator == '.' && isAmbiguous:
		n.shape, n.fractionDigits = ambiguousPointShape, s[1:]
		return ""
	case separator == ',' && isAmbiguous:
		n.shape, n.fractionDigits = ambiguousCommaShape, s[1:]
		return ""
	case separator == '.':
		n.shape = pointGroupedShape
	case separator == ',':
		n.shape = commaGroupedShape
	case separator == '\'', separator == '’', unicode.Is(unicode.Zs, separator):
		n.shape = spaceGroupedShape
	default:
		return s
	}
	mayBeAddress := separator == '.' && groupCount == 3 && fitsOctets
	n.provesGrouping = rest != "" || len(n.integerDigits) < 3 && !mayBeAddress
	n.needsRewrite = true
	n.integerDigits += strings.ReplaceAll(s[:len(s)-len(rest)], s[:size], "")
	return rest
}

// appendPlain appends n in SQL's notation.
func (n *NumberLiteral) appendPlain(dst []byte) []byte {
	dst = append(append(dst, n.sign...), n.integerDigits...)
	if n.fractionDigits != "" {
		dst = append(append(dst, '.'), n.fractionDigits...)
	}
	if n.exponent != 0 {
		dst = strconv.AppendInt(append(dst, 'e'), int64(n.exponent), 10)
	}
	return dst
}

// IsPlain reports whether n is written in SQL's notation.
func (n *NumberLiteral) IsPlain() bool {
	return n.shape&(commaShape|ambiguousCommaShape) == 0 && !n.needsRewrite
}

// FitsDigits reports whether n has no exponent, and no more digits than numeric(precision, scale) holds.
func (n *NumberLiteral) FitsDigits(precision, scale int) bool {
	return n.exponent == 0 && len(n.fractionDigits) <= scale && len(n.integerDigits) <= precision-scale
}

// toDecimal returns the absolute value of n as coefficient / 10^scale. Digits beyond the 18th are
// dropped, and isExact is then false.
func (n *NumberLiteral) toDecimal() (coefficient int64, scale int, isExact bool) {
	droppedCount := 0
	for _, digits := range [...]string{n.integerDigits, n.fractionDigits} {
		for i := range len(digits) {
			if coefficient < 1e17 {
				coefficient = coefficient*10 + int64(digits[i]-'0')
			} else {
				droppedCount++
			}
		}
	}
	return coefficient, len(n.fractionDigits) - n.exponent - droppedCount, droppedCount == 0
}

// approximateFloat returns n to about 15 digits, at a fraction of the cost of strconv.ParseFloat.
func (n *NumberLiteral) approximateFloat() float64 {
	coefficient, scale, _ := n.toDecimal()
	if n.sign == "-" {
		coefficient = -coefficient
	}
	return float64(coefficient) * math.Pow10(-scale)
}

// isNearFloat8 is the fast path of fitsFloat for printed doubles. If it returns true, a float64 lies
// within half a unit of n's last digit.
func (n *NumberLiteral) isNearFloat8() bool {
	const maxExactPowerOfTen = 22
	coefficient, scale, isExact := n.toDecimal()
	if !isExact || scale < 0 || scale > maxExactPowerOfTen {
		return false
	}
	high, divisor := float64(coefficient), math.Pow10(scale)
	low, value := float64(coefficient-int64(high)), high/divisor
	value += (math.FMA(-value, divisor, high) + low) / divisor
	return math.Abs(math.FMA(-value, divisor, high)+low) < 0.499
}

// FitsFloat reports whether the nearest float of bitSize bits has all of n's digits: as its shortest
// representation or, unless n is an integer, when it is printed with n's precision, as by %.17g.
func (n *NumberLiteral) FitsFloat(bitSize int) bool {
	safeDigits, safeExponent := 15, 290
	if bitSize == 32 {
		safeDigits, safeExponent = 6, 30
	}
	if len(n.integerDigits)+len(n.fractionDigits) <= safeDigits && max(n.exponent, -n.exponent) <= safeExponent {
		return true
	}
	if bitSize == 64 && n.shape != integerShape && n.isNearFloat8() {
		return true
	}
	var digitBuffer, textBuffer [32]byte
	value, err := strconv.ParseFloat(string(n.appendPlain(textBuffer[:0])), bitSize)
	if err != nil {
		return false
	}
	digits := bytes.Trim(append(append(digitBuffer[:0], n.integerDigits...), n.fractionDigits...), "0")
	matchesAt := func(precision int) bool {
		printed := strconv.AppendFloat(textBuffer[:0], math.Abs(value), 'e', precision, bitSize)
		if printed = printed[:bytes.IndexByte(printed, 'e')]; len(printed) > 1 {
			printed[1] = printed[0] // overwrites the decimal point
			printed = printed[1:]
		}
		return bytes.Equal(bytes.TrimRight(printed, "0"), digits)
	}
	return matchesAt(-1) || n.shape != integerShape && matchesAt(len(digits)-1)
}
