package text

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

const (
	// maxBytes is PostgreSQL's limit on a string, and maxPadChars the one that it derives for lpad.
	maxBytes    = 1<<30 - 5
	maxPadChars = maxBytes / utf8.UTFMax
	// maxBatchBytes limits the total size of one batch's results.
	maxBatchBytes = 1 << 30
)

func concatOverloads() []function.Overload {
	join := function.MapInfallible2(func(a, b string) string { return a + b })
	const device = "text_concat($ctx, $1, $2)"
	overloads := []function.Overload{function.Infallible("||", function.ParamTypes(bytea, bytea), bytea, join, device)}
	// Declaring both arguments as text makes the resolver cast the other operand.
	asText := function.Function{Args: []column.Type{text.Type(), text.Type()}, Result: text.Type(), Eval: join, Device: device}
	overloads = append(overloads, function.Fixed("||", function.ParamTypes(text, text), asText))
	for kind := column.Bool; kind <= column.Interval; kind++ {
		if !kind.IsText() {
			overloads = append(overloads, function.Fixed("||", function.ParamTypes(text, kind), asText), function.Fixed("||", function.ParamTypes(kind, text), asText))
		}
	}
	return overloads
}

// constructionOverloads declares the functions that allocate a new string.
func constructionOverloads() []function.Overload {
	return slices.Concat(padOverloads("lpad", true), padOverloads("rpad", false), overlayOverloads(text, skipChars, countChars), overlayOverloads(bytea, skipBytes, countBytes), []function.Overload{
		function.Infallible("lower", function.ParamTypes(text), text, function.MapInfallible1(lower), "text_recase($ctx, $1, false, false)"),
		function.Infallible("upper", function.ParamTypes(text), text, function.MapInfallible1(upper), "text_recase($ctx, $1, true, true)"),
		function.Infallible("initcap", function.ParamTypes(text), text, function.MapInfallible1(initcap), "text_recase($ctx, $1, true, false)"),
		function.Infallible("reverse", function.ParamTypes(text), text, function.MapInfallible1(reverse), "text_reverse($ctx, $1)"),
		function.Infallible("translate", function.ParamTypes(text, text, text), text, function.Map3(translate), "text_translate($ctx, $1, $2, $3)"),
		function.WithResultEstimate(estimateReplaceBytes, function.Infallible("replace", function.ParamTypes(text, text, text), text, limitBatchBytes(function.Map3(replace)), "text_replace($ctx, $1, $2, $3)")),
		function.WithResultEstimate(estimateRepeatBytes, function.Fallible("repeat", function.ParamTypes(text, integer), text, limitBatchBytes(function.Map2(repeat)), "text_repeat($ctx, $1, $2)")),
		function.Fallible("chr", function.ParamTypes(integer), text, function.Map1(chr), "text_chr($ctx, $1)"),
	})
}

// limitBatchBytes runs body one row at a time, and fails once the results exceed maxBatchBytes.
func limitBatchBytes(body function.Body) function.Body {
	return func(args []*column.Vector, out *column.Vector) error {
		rest := make([]*column.Vector, len(args))
		for i, arg := range args {
			rest[i] = arg.Slice(0, arg.Len())
		}
		row, size := &column.Vector{Type: out.Type}, 0
		for i := range out.Strings {
			row.Strings = out.Strings[i : i+1]
			if err := body(rest, row); err != nil {
				return err
			}
			if size += len(out.Strings[i]); size > maxBatchBytes {
				return errResultsTooLarge
			}
			for _, v := range rest {
				v.Ints, v.Strings = v.Ints[min(1, len(v.Ints)):], v.Strings[min(1, len(v.Strings)):]
			}
		}
		return nil
	}
}

func padOverloads(name string, front bool) []function.Overload {
	pad := func(s string, length int64, fill string) (string, error) {
		if fill != "" && length > maxPadChars {
			return "", errTooLarge
		}
		s = s[:skipChars(s, length)]
		missing, period := length-countChars(s), countChars(fill)
		if missing <= 0 || period == 0 {
			return s, nil
		}
		filler := strings.Repeat(fill, int(missing/period)) + fill[:skipChars(fill, missing%period)]
		if front {
			return filler + s, nil
		}
		return s + filler, nil
	}
	spaces := function.Map2(func(s string, length int64) (string, error) { return pad(s, length, " ") })
	device := func(fill string) string {
		return "text_pad($ctx, $1, $2, " + fill + ", " + strconv.FormatBool(front) + ")"
	}
	isWithinLimit := func(length column.Value) bool { return length.Int <= maxPadChars }
	return []function.Overload{
		function.WithResultEstimate(estimatePadBytes, infallibleWhen(function.Fallible(name, function.ParamTypes(text, integer), text, limitBatchBytes(spaces), device("text_blank()")), 1, isWithinLimit)),
		function.WithResultEstimate(estimatePadBytes, infallibleWhen(function.Fallible(name, function.ParamTypes(text, integer, text), text, limitBatchBytes(function.Map3(pad)), device("$3")), 1, isWithinLimit)),
	}
}

func overlayOverloads(kind column.TypeID, skip func(string, int64) int, measure func(string) int64) []function.Overload {
	eval := func(args []*column.Vector, out *column.Vector) error {
		for i, s := range args[0].Strings {
			part, start := args[1].Strings[i], args[2].Ints[i]
			end := start + measure(part)
			if len(args) > 3 {
				end = start + args[3].Ints[i]
			}
			switch {
			case start < 1:
				return errNegativeLength
			case end > math.MaxInt32:
				return errIntegerRange
			}
			out.Strings[i] = s[:skip(s, start-1)] + part + s[skip(s, end-1):]
		}
		return nil
	}
	length, byChars := "text_chars($2)", ", true)"
	if kind == bytea {
		length, byChars = "$2.len", ", false)"
	}
	return []function.Overload{
		function.Fallible("overlay", function.ParamTypes(kind, kind, integer), kind, eval, "text_overlay($ctx, $1, $2, $3, "+length+byChars),
		function.Fallible("overlay", function.ParamTypes(kind, kind, integer, integer), kind, eval, "text_overlay($ctx, $1, $2, $3, $4"+byChars),
	}
}

func isLetter(c byte) bool { return 'a' <= c|' ' && c|' ' <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func lowerByte(c byte) byte {
	if isLetter(c) {
		return c | ' '
	}
	return c
}

func lower(s string) string   { return convertCase(s, false, false) }
func upper(s string) string   { return convertCase(s, true, true) }
func initcap(s string) string { return convertCase(s, true, false) }

// convertCase sets the case of each word's first letter, and of its others.
func convertCase(s string, upperFirst, upperRest bool) string {
	var out strings.Builder
	out.Grow(len(s))
	wantUpper := upperFirst
	for i := range len(s) {
		c := lowerByte(s[i])
		if wantUpper && isLetter(c) {
			c &^= ' '
		}
		out.WriteByte(c)
		if wantUpper = upperFirst; isLetter(c) || isDigit(c) {
			wantUpper = upperRest
		}
	}
	return out.String()
}

func reverse(s string) string {
	chars := []rune(s)
	slices.Reverse(chars)
	return string(chars)
}

// maxLinearSetBytes is the longest character set that is searched linearly. A longer one uses a map, to avoid
// quadratic time.
const maxLinearSetBytes = 256

func translate(s, from, to string) (string, error) {
	if len(from) > maxLinearSetBytes {
		return translateByMap(s, from, to), nil
	}
	return strings.Map(func(c rune) rune {
		at := strings.IndexRune(from, c)
		if at < 0 {
			return c
		}
		if rest := to[skipChars(to, countChars(from[:at])):]; rest != "" {
			return rune(firstCodePoint(rest))
		}
		return -1
	}, s), nil
}

func translateByMap(s, from, to string) string {
	replacements := map[rune]rune{}
	for _, c := range from {
		replacement := rune(-1)
		if to != "" {
			replacement, to = rune(firstCodePoint(to)), to[nextChar(to, 0):]
		}
		if _, seen := replacements[c]; !seen {
			replacements[c] = replacement
		}
	}
	return strings.Map(func(c rune) rune {
		if replacement, ok := replacements[c]; ok {
			return replacement
		}
		return c
	}, s)
}

func replace(s, old, replacement string) (string, error) {
	if old == "" {
		return s, nil
	}
	if growth := len(replacement) - len(old); len(s)*growth > maxBatchBytes && strings.Count(s, old)*growth > maxBatchBytes {
		return "", errResultsTooLarge
	}
	return strings.ReplaceAll(s, old, replacement), nil
}

func repeat(s string, times int64) (string, error) {
	if int64(len(s))*times > maxBytes {
		return "", errTooLarge
	}
	return strings.Repeat(s, int(max(times, 0))), nil
}

func chr(code int64) (string, error) {
	switch {
	case code < 0:
		return "", errNegativeCode
	case code == 0 || !utf8.ValidRune(rune(code)):
		return "", errInvalidCode
	default:
		return string(rune(code)), nil
	}
}
