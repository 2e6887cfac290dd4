package text

import (
	"strings"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// sliceOverloads are the functions that give a part of a string, without copying it.
func sliceOverloads() []function.Overload {
	overloads := []function.Overload{
		function.Infallible("left", function.ParamTypes(text, integer), text, function.MapInfallible2(left), "text_left($1, $2)"),
		function.Infallible("right", function.ParamTypes(text, integer), text, function.MapInfallible2(right), "text_right($1, $2)"),
		infallibleWhen(function.Fallible("split_part", function.ParamTypes(text, text, integer), text, function.Map3(splitPart), "text_split_part($ctx, $1, $2, $3)"),
			2, func(field column.Value) bool { return field.Int != 0 }),
	}
	for _, name := range []string{"substring", "substr"} {
		overloads = append(overloads, substringOverloads(name, text, skipChars, "true")...)
		overloads = append(overloads, substringOverloads(name, bytea, skipBytes, "false")...)
	}
	return overloads
}

func substringOverloads(name string, kind column.TypeID, skip func(string, int64) int, byChars string) []function.Overload {
	from := func(s string, start int64) string { return s[skip(s, start-1):] }
	between := func(s string, start, length int64) (string, error) {
		if length < 0 {
			return "", errNegativeLength
		}
		s = from(s, start)
		return s[:skip(s, length+min(start-1, 0))], nil
	}
	return []function.Overload{
		function.Infallible(name, function.ParamTypes(kind, integer), kind, function.MapInfallible2(from), "text_drop($1, $2 - 1LL, "+byChars+")"),
		infallibleWhen(function.Fallible(name, function.ParamTypes(kind, integer, integer), kind, function.Map3(between), "text_substring($ctx, $1, $2, $3, "+byChars+")"),
			2, func(length column.Value) bool { return length.Int >= 0 }),
	}
}

// skipChars returns the offset that lies n characters into s, or the nearest end.
func skipChars(s string, n int64) int {
	for offset := range s {
		if n--; n < 0 {
			return offset
		}
	}
	return len(s)
}

func skipBytes(s string, n int64) int { return min(max(int(n), 0), len(s)) }

func left(s string, n int64) string {
	if n < 0 {
		n += countChars(s)
	}
	return s[:skipChars(s, n)]
}

func right(s string, n int64) string {
	if n < 0 {
		return s[skipChars(s, -n):]
	}
	return s[skipChars(s, countChars(s)-n):]
}

func splitPart(s, delimiter string, field int64) (string, error) {
	switch {
	case field == 0:
		return "", errFieldZero
	case delimiter == "" && (field == 1 || field == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case field < 0:
		field += int64(strings.Count(s, delimiter)) + 2
	}
	for part := range strings.SplitSeq(s, delimiter) {
		if field--; field == 0 {
			return part, nil
		}
	}
	return "", nil
}

func trimOverloads() []function.Overload {
	var overloads []function.Overload
	for _, t := range []struct {
		name      string
		trim      func(s, set string) string
		trimWhile func(s string, test func(rune) bool) string
		ends      string
	}{
		{"btrim", strings.Trim, strings.TrimFunc, "true, true"},
		{"ltrim", strings.TrimLeft, strings.TrimLeftFunc, "true, false"},
		{"rtrim", strings.TrimRight, strings.TrimRightFunc, "false, true"},
	} {
		spaces := function.MapInfallible1(func(s string) string { return t.trim(s, " ") })
		members := function.MapInfallible2(func(s, set string) string {
			if len(set) <= maxLinearSetBytes {
				return t.trim(s, set)
			}
			has := map[rune]bool{}
			for _, c := range set {
				has[c] = true
			}
			return t.trimWhile(s, func(c rune) bool { return has[c] })
		})
		overloads = append(overloads,
			function.Infallible(t.name, function.ParamTypes(text), text, spaces, "text_trim_blanks($1, "+t.ends+")"),
			function.Infallible(t.name, function.ParamTypes(text, text), text, members, "text_trim($1, $2, "+t.ends+")"))
	}
	return overloads
}

// nextChar returns the offset of the character after the one at offset.
func nextChar(s string, offset int) int {
	_, size := utf8.DecodeRuneInString(s[offset:])
	return offset + size
}
