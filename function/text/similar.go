package text

import (
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// similarOverloads declares the functions that the parser rewrites SIMILAR TO into.
func similarOverloads() []function.Overload {
	withBackslash := func(pattern string) (string, error) { return similarToRegexp(pattern, `\`) }
	return []function.Overload{
		function.Fallible("similar_to_escape", function.ParamTypes(text), text, function.Map1(withBackslash), ""),
		function.Fallible("similar_to_escape", function.ParamTypes(text, text), text, function.Map2(similarToRegexp), ""),
		{Name: "substring", Params: function.ParamTypes(text, text, text), Build: buildSimilarSubstring},
	}
}

// buildSimilarSubstring builds substring(text SIMILAR pattern ESCAPE escape).
func buildSimilarSubstring(env *function.Env, _ []function.Arg) (*function.Function, error) {
	f, err := regexpSubstring.builder(nil)(env, make([]function.Arg, 2))
	if err != nil {
		return nil, err
	}
	evalRegexp, translate := f.Eval, function.Map2(similarToRegexp)
	f.Eval = func(args []*column.Vector, out *column.Vector) error {
		patterns := column.NewVector(text.Type(), out.Len())
		if err := translate(args[1:], patterns); err != nil {
			return err
		}
		return evalRegexp([]*column.Vector{args[0], patterns}, out)
	}
	return f, nil
}

var similarSymbols = strings.NewReplacer("%", ".*", "_", ".", "(", "(?:", `\`, `\\`, ".", `\.`, "^", `\^`, "$", `\$`)

func similarToRegexp(pattern, escape string) (string, error) {
	if countChars(escape) > 1 {
		return "", errLongEscape
	}
	var out strings.Builder
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	// firstElement is the offset at which ] is still a member of the bracket expression, not its end.
	escaped, bracketDepth, firstElement := false, 0, 0
	for i, r := range pattern {
		c := string(r)
		switch {
		case escaped && c == `"` && bracketDepth == 0:
			if len(separators) == 0 {
				return "", sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			c, separators = separators[0], separators[1:]
		case escaped:
			c = `\` + c
		case c == escape:
			escaped = true
			continue
		case bracketDepth > 0:
			if c == "]" && i > firstElement {
				bracketDepth--
			} else if c == "[" {
				bracketDepth++
			}
			c = strings.ReplaceAll(c, `\`, `\\`)
		case c == "[":
			if bracketDepth, firstElement = 1, i+1; strings.HasPrefix(pattern[i:], "[^") {
				firstElement++
			}
		default:
			c = similarSymbols.Replace(c)
		}
		escaped = false
		out.WriteString(c)
	}
	return "^(?:" + out.String() + ")$", nil
}
