package json

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// extractFunc returns the value in its first argument that the other arguments select, or "" if there is none.
type extractFunc func(args []column.Value) (string, error)

func declareAccessors(k column.TypeID) []function.Overload {
	prefix := k.ShortName()
	overloads := []function.Overload{
		function.Fixed(prefix+"_typeof", listParams(k), function.Function{Result: text.Type(), Eval: function.MapInfallible1(pgjson.GetTypeName)}),
		declare(prefix+"_array_length", listParams(k), column.Int4, getArrayLength),
	}
	add := func(name, textName string, param column.TypeID, variadic bool, extract extractFunc) {
		pair := []function.Overload{declare(name, listParams(k, param), k, extract.asJSON), declare(textName, listParams(k, param), text, extract.asText)}
		pair[0].Variadic, pair[1].Variadic = variadic, variadic
		overloads = append(overloads, pair...)
	}
	add("->", "->>", text, false, func(args []column.Value) (string, error) { return findMember(args[0].Str, args[1].Str) })
	add("->", "->>", column.Int4, false, func(args []column.Value) (string, error) {
		if k == jsonb && pgjson.GetTypeName(args[0].Str) != "object" {
			return findElement(wrapInArray(args[0].Str), int(args[1].Int)), nil
		}
		return findElement(args[0].Str, int(args[1].Int)), nil
	})
	add("#>", "#>>", text.Array(), false, func(args []column.Value) (string, error) { return followPath(args[0].Str, args[1].Elements()) })
	add(prefix+"_extract_path", prefix+"_extract_path_text", text, true, func(args []column.Value) (string, error) {
		return followPath(args[0].Str, args[1:])
	})
	return overloads
}

func (extract extractFunc) asJSON(args []column.Value) (column.Value, error) {
	subvalue, err := extract(args)
	return column.Value{Str: subvalue, Null: subvalue == ""}, err
}

func (extract extractFunc) asText(args []column.Value) (column.Value, error) {
	subvalue, err := extract(args)
	if err != nil {
		return column.Value{}, err
	}
	return extractText(subvalue)
}

// extractText returns a string without its quotes, and NULL for null or for an empty subvalue.
func extractText(subvalue string) (column.Value, error) {
	if subvalue == "" || subvalue == "null" {
		return column.Null(text.Type()), nil
	}
	if subvalue[0] != '"' {
		return column.TextValue(subvalue), nil
	}
	unquoted, err := pgjson.Unquote(subvalue)
	return column.TextValue(unquoted), err
}

// wrapInArray returns an array unchanged, and any other value as the only element of one.
func wrapInArray(value string) string {
	if pgjson.GetTypeName(value) == "array" {
		return value
	}
	return "[" + value + "]"
}

// findMember returns the value of the last member called name, or "".
func findMember(object, name string) (found string, _ error) {
	if pgjson.GetTypeName(object) != "object" {
		return "", nil
	}
	for quoted, value := range pgjson.Members(object) {
		if key, err := pgjson.Unquote(quoted); err != nil {
			return "", err
		} else if key == name {
			found = value
		}
	}
	return found, nil
}

// findElement returns element i, counted from 0 or, if i is negative, from the end.
func findElement(array string, i int) string {
	if pgjson.GetTypeName(array) != "array" {
		return ""
	}
	elements := slices.Collect(pgjson.Children(array))
	if i < 0 {
		i += len(elements)
	}
	if i < 0 || i >= len(elements) {
		return ""
	}
	return elements[i]
}

func followPath(value string, path []column.Value) (_ string, err error) {
	value = strings.Trim(value, pgjson.Whitespace)
	for _, step := range path {
		if value == "" || step.Null {
			return "", err
		}
		if i, notNumber := strconv.ParseInt(strings.TrimLeft(step.Str, pgjson.Whitespace), 10, 32); notNumber == nil && value[0] == '[' {
			value = findElement(value, int(i))
		} else {
			value, err = findMember(value, step.Str)
		}
	}
	return value, err
}

func getArrayLength(args []column.Value) (length column.Value, _ error) {
	if found := pgjson.GetTypeName(args[0].Str); found != "array" {
		return length, sqlerr.New(sqlerr.InvalidParameterValue, "cannot get array length of a non-array").WithDetail("The value is a JSON %s.", found)
	}
	for range pgjson.Children(args[0].Str) {
		length.Int++
	}
	return length, nil
}
