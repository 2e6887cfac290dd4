package text

import (
	"context"
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

func likeOverloads() []function.Overload {
	startsWith := function.MapInfallible2(func(s, prefix string) int64 { return column.BoolInt(strings.HasPrefix(s, prefix)) })
	overloads := []function.Overload{
		function.Infallible("starts_with", function.ParamTypes(text, text), boolean, startsWith, "text_starts($1, $2)"),
		function.Infallible("^@", function.ParamTypes(text, text), boolean, startsWith, "text_starts($1, $2)"),
		infallibleWhen(function.Fallible("like_escape", function.ParamTypes(text, text), text, function.Map2(likeEscape), "like_escape($ctx, $1, $2)"),
			1, func(escape column.Value) bool { return countChars(escape.Str) <= 1 }),
	}
	for _, kind := range function.ParamTypes(text, char) {
		overloads = append(overloads,
			function.Overload{Name: "~~", Params: function.ParamTypes(kind, text), Build: matchMode{}.like},
			function.Overload{Name: "~~*", Params: function.ParamTypes(kind, text), Build: matchMode{fold: true}.like},
			function.Overload{Name: "!~~", Params: function.ParamTypes(kind, text), Build: matchMode{negate: true}.like},
			function.Overload{Name: "!~~*", Params: function.ParamTypes(kind, text), Build: matchMode{fold: true, negate: true}.like})
	}
	return overloads
}

// maxSimplePatternBytes bounds the work per input byte in the device bodies that do not poll for cancellation.
const maxSimplePatternBytes = 128

// matchMode distinguishes the four variants of a pattern operator: case-insensitive or not, negated or not.
type matchMode struct{ fold, negate bool }

func (m matchMode) like(env *function.Env, args []function.Arg) (*function.Function, error) {
	f := &function.Function{Result: boolean.Type()}
	width, constant := paddedWidth(args[0].Type), args[1].Const
	general := fmt.Sprintf("like_any($ctx, $1, text_padding($1, %d), $2, %t)", width, m.fold)
	if constant != nil && !m.fold && isSimplePattern(constant.Str, width) {
		var match func(string) bool
		match, f.Device = compileLiteralSegments(strings.Split(constant.Str, "%"))
		f.Eval = function.MapInfallible1(func(s string) int64 { return column.BoolInt(match(s) != m.negate) })
		if len(constant.Str) > maxSimplePatternBytes {
			f.Device = general
		}
	} else {
		f.CanFail = constant == nil || endsInEscape(constant.Str)
		f.Device = general
		f.Eval = function.Map2(func(s, pattern string) (int64, error) {
			matched, err := matchLike(env.Context(), s, countPadding(s, width), pattern, m.fold)
			return column.BoolInt(matched != m.negate), err
		})
	}
	if m.negate {
		f.Device = "!" + f.Device
	}
	return f, nil
}

// paddedWidth returns the n of char(n), and 0 for other types.
func paddedWidth(t column.Type) int32 {
	if t.ID == char {
		return t.Length
	}
	return 0
}

// isSimplePattern reports whether pattern consists only of % and literals, none of which could match the
// padding of a char(width).
func isSimplePattern(pattern string, width int32) bool {
	ignoresPadding := strings.HasSuffix(pattern, "%") && !strings.HasSuffix(strings.TrimRight(pattern, "%"), " ")
	return !strings.ContainsAny(pattern, `_\`) && (width == 0 || ignoresPadding)
}

func endsInEscape(pattern string) bool {
	return (len(pattern)-len(strings.TrimRight(pattern, `\`)))%2 == 1
}

// compileLiteralSegments returns the Go and device matchers for the literals between a pattern's % signs.
func compileLiteralSegments(segments []string) (match func(string) bool, device string) {
	prefix, suffix := segments[0], segments[len(segments)-1]
	if len(segments) == 1 {
		return func(s string) bool { return s == prefix }, "equal_strings($1, $2)"
	}
	switch {
	case len(segments) == 2 && suffix == "":
		device = "text_starts($1, text_view($2, 0, $2.len - 1))"
	case len(segments) == 2 && prefix == "":
		device = "text_ends($1, text_view($2, 1, $2.len))"
	case len(segments) == 3 && prefix == "" && suffix == "":
		device = "(text_find($1, 0, text_view($2, 1, $2.len - 1)) >= 0)"
	default:
		device = "like_pieces($1, $2)"
	}
	middle := segments[1 : len(segments)-1]
	return func(s string) bool {
		s, ok := strings.CutPrefix(s, prefix)
		if ok {
			s, ok = strings.CutSuffix(s, suffix)
		}
		for i := 0; ok && i < len(middle); i++ {
			_, s, ok = strings.Cut(s, middle[i])
		}
		return ok
	}, device
}

// backtrackBytesPerPoll is how many pattern bytes a match may backtrack over between checks for cancellation.
const backtrackBytesPerPoll = 1 << 12

// matchLike matches pattern against s followed by the given number of spaces. On a mismatch it backtracks to
// the latest %, which consumes one more character; backtracking to an earlier % cannot help.
func matchLike(ctx context.Context, s string, spaces int, pattern string, fold bool) (bool, error) {
	next := func(at int) int {
		if at < len(s) {
			return nextChar(s, at)
		}
		return at + 1
	}
	at, p, retryAt, retryP, literal := 0, 0, 0, -1, ""
	backtrackedBytes := 0
	for at < len(s)+spaces {
		expected, actual := byteAt(pattern, p, 0), byteAt(s, at, ' ')
		switch expected {
		case '%':
			// Wildcards commute, so those that follow need not be read again on each retry.
			for ; p < len(pattern) && (pattern[p] == '%' || pattern[p] == '_'); p++ {
				if pattern[p] == '_' {
					at = next(at)
				}
			}
			if at > len(s)+spaces || p == len(pattern) {
				return at <= len(s)+spaces, nil
			}
			if spaces == 0 {
				literal = leadingLiteral(pattern[p:])
			}
			if at = seekLiteral(s, at, literal, fold); at < 0 {
				return false, nil
			}
			retryAt, retryP = at, p
			continue
		case '_':
			at, p = next(at), p+1
			continue
		case '\\':
			if p++; p == len(pattern) {
				return false, errTrailingEscape
			}
			expected = pattern[p]
		}
		switch {
		case p < len(pattern) && (expected == actual || fold && lowerByte(expected) == lowerByte(actual)):
			at, p = at+1, p+1
		case retryP < 0:
			return false, nil
		default:
			if backtrackedBytes += p - retryP + 1; backtrackedBytes > backtrackBytesPerPoll {
				if backtrackedBytes = 0; ctx.Err() != nil {
					return false, ctx.Err()
				}
			}
			if retryAt = seekLiteral(s, next(retryAt), literal, fold); retryAt < 0 {
				return false, nil
			}
			at, p = retryAt, retryP
		}
	}
	return strings.TrimLeft(pattern[p:], "%") == "", nil
}

func leadingLiteral(pattern string) string {
	for i := range len(pattern) {
		if c := pattern[i]; c == '%' || c == '_' || c == '\\' {
			return pattern[:i]
		}
	}
	return pattern
}

// seekLiteral returns the next offset at or after from where literal can start, or -1.
func seekLiteral(s string, from int, literal string, fold bool) int {
	if literal == "" {
		return from
	}
	if !fold {
		if skipped := strings.Index(s[from:], literal); skipped >= 0 {
			return from + skipped
		}
		return -1
	}
	for first := lowerByte(literal[0]); from < len(s); from++ {
		if lowerByte(s[from]) == first {
			return from
		}
	}
	return -1
}

func byteAt(s string, i int, pastEnd byte) byte {
	if i < len(s) {
		return s[i]
	}
	return pastEnd
}

// likeEscape rewrites a pattern to use the backslash as its escape character.
func likeEscape(pattern, escape string) (string, error) {
	if countChars(escape) > 1 {
		return "", errLongEscape
	}
	var out strings.Builder
	escaped := false
	for c := range strings.SplitSeq(pattern, "") {
		switch {
		case escaped:
			escaped = false
		case c == escape:
			c, escaped = `\`, true
		case c == `\`:
			c = `\\`
		}
		out.WriteString(c)
	}
	return out.String(), nil
}
