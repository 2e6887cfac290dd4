package text

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// lengthOverloads declares the functions that return a length, a position or a code point.
func lengthOverloads() []function.Overload {
	const anyLength = math.MaxInt32
	characters, octets := function.MapInfallible1(countChars), function.MapInfallible1(countBytes)
	bits := function.Map1(func(s string) (int64, error) {
		if len(s) >= 1<<28 {
			return 0, errIntegerRange
		}
		return 8 * countBytes(s), nil
	})
	const bitsOnDevice = "($1.len >> 28 ? (fail($ctx, TEXT_INTEGER_RANGE), 0) : (i32)$1.len * 8)"
	return []function.Overload{
		function.Fixed("length", function.ParamTypes(text), newLengthFunction(anyLength, characters, "(i32)text_chars($1)")),
		function.Fixed("char_length", function.ParamTypes(text), newLengthFunction(anyLength, characters, "(i32)text_chars($1)")),
		function.Fixed("character_length", function.ParamTypes(text), newLengthFunction(anyLength, characters, "(i32)text_chars($1)")),
		function.Fixed("length", function.ParamTypes(bytea), newLengthFunction(anyLength, octets, "(i32)$1.len")),
		function.Fixed("octet_length", function.ParamTypes(text), newLengthFunction(anyLength, octets, "(i32)$1.len")),
		function.Fixed("octet_length", function.ParamTypes(bytea), newLengthFunction(anyLength, octets, "(i32)$1.len")),
		function.Fallible("bit_length", function.ParamTypes(text), integer, bits, bitsOnDevice),
		function.Fallible("bit_length", function.ParamTypes(bytea), integer, bits, bitsOnDevice),
		{Name: "octet_length", Params: function.ParamTypes(char), Build: func(_ *function.Env, args []function.Arg) (*function.Function, error) {
			width := args[0].Type.Length
			padded := function.MapInfallible1(func(s string) int64 { return int64(len(s) + countPadding(s, width)) })
			f := newLengthFunction(anyLength, padded, fmt.Sprintf("(i32)($1.len + text_padding($1, %d))", width))
			return &f, nil
		}},
		function.Fixed("position", function.ParamTypes(text, text), newLengthFunction(anyLength, function.MapInfallible2(position), "text_position($1, $2)")),
		function.Fixed("strpos", function.ParamTypes(text, text), newLengthFunction(anyLength, function.MapInfallible2(position), "text_position($1, $2)")),
		function.Fixed("ascii", function.ParamTypes(text), newLengthFunction(unicode.MaxRune, function.MapInfallible1(firstCodePoint), "text_code($1)")),
	}
}

// newLengthFunction returns a function whose result lies between zero and limit.
func newLengthFunction(limit int64, eval function.Body, device string) function.Function {
	return function.Function{
		Result: integer.Type(), Eval: eval, Device: device,
		ResultRange: func([]column.Range) (column.Range, bool) { return column.IntRange(0, limit), true },
	}
}

func countBytes(s string) int64 { return int64(len(s)) }
func countChars(s string) int64 { return int64(utf8.RuneCountInString(s)) }

// countPadding returns the number of spaces that follow s in a char(width).
func countPadding(s string, width int32) int {
	if width == 0 {
		return 0
	}
	return max(0, int(width)-utf8.RuneCountInString(s))
}

func position(s, needle string) int64 {
	at := strings.Index(s, needle)
	if at < 0 {
		return 0
	}
	return countChars(s[:at]) + 1
}

func firstCodePoint(s string) int64 {
	for _, code := range s {
		return int64(code)
	}
	return 0
}
