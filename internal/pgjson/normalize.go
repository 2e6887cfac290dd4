package pgjson

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// PostgreSQL's limits on a numeric's digits and on a jsonb's bytes.
const (
	maxIntegerDigits  = 131072
	maxFractionDigits = 16383
	maxBytes          = 1 << 28
)

// Normalize returns s as jsonb shows it: keys distinct and sorted, and numbers without exponents.
func Normalize(s string) (string, error) { return normalize(s, false) }

// NormalizeForComparison is Normalize without the zeros that trail a fraction, so that equal values have equal keys.
func NormalizeForComparison(s string) (string, error) { return normalize(s, true) }

func normalize(s string, trimZeros bool) (_ string, err error) {
	defer sqlerr.Catch(&err)
	tree, err := Parse(s)
	if err != nil {
		return "", err
	}
	w := writer{trimZeros: trimZeros}
	w.writeValue(tree)
	return string(w.text), nil
}

// writer fails by panicking with a *sqlerr.Error.
type writer struct {
	text      []byte
	trimZeros bool
}

func (w *writer) write(s string) {
	if w.text = append(w.text, s...); len(w.text) > maxBytes {
		panic(sqlerr.New(sqlerr.ProgramLimitExceeded, "a jsonb value exceeds the maximum of %d bytes", maxBytes))
	}
}

func (w *writer) writeValue(tree any) {
	switch v := tree.(type) {
	case nil:
		w.write("null")
	case bool:
		w.write(strconv.FormatBool(v))
	case string:
		w.text = AppendQuoted(w.text, v)
	case Number:
		w.writeNumber(string(v))
	case []any:
		w.writeContainer("[", len(v), func(i int) { w.writeValue(v[i]) }, "]")
	case map[string]any:
		keys := slices.SortedFunc(maps.Keys(v), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		w.writeContainer("{", len(keys), func(i int) {
			w.writeValue(keys[i])
			w.write(": ")
			w.writeValue(v[keys[i]])
		}, "}")
	}
}

func (w *writer) writeContainer(opening string, n int, item func(int), closing string) {
	w.write(opening)
	for i := range n {
		if i > 0 {
			w.write(", ")
		}
		item(i)
	}
	w.write(closing)
}

func (w *writer) writeNumber(s string) {
	s, negative := strings.CutPrefix(strings.ToLower(s), "-")
	mantissa, exponent, _ := strings.Cut(s, "e")
	integer, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.ParseInt(exponent, 10, 32)
	digits, scale := strings.TrimLeft(integer+fraction, "0"), len(fraction)-int(shift)
	if digits == "" {
		negative, scale = false, max(scale, 0)
	}
	if scale > maxFractionDigits || len(digits)-scale > maxIntegerDigits {
		panic(sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format"))
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits + strings.Repeat("0", max(-scale, 0))
	point := len(digits) - max(scale, 0)
	if integer, fraction = digits[:point], digits[point:]; w.trimZeros {
		fraction = strings.TrimRight(fraction, "0")
	}
	if negative {
		w.write("-")
	}
	if w.write(integer); fraction != "" {
		w.write("." + fraction)
	}
}
