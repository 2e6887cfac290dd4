package json

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// declareSetReturning returns the functions that yield a row for each element or member.
func declareSetReturning(k column.TypeID) []function.Overload {
	declareUnnest := func(suffix, container string, read func(index int, subvalue string) (column.Value, bool, error)) function.Overload {
		name := k.ShortName() + suffix
		overload := declare(name, listParams(k), text.Array(), func(args []column.Value) (column.Value, error) {
			if found := pgjson.GetTypeName(args[0].Str); found != container {
				return column.Value{}, sqlerr.New(sqlerr.InvalidParameterValue, "cannot call %s on a non-%s", name, container).
					WithDetail("The value is a JSON %s.", found)
			}
			var values column.ArrayBuilder
			for i, subvalue := range slices.Collect(pgjson.Children(args[0].Str)) {
				if value, kept, err := read(i, subvalue); err != nil {
					return value, err
				} else if kept {
					values.Append(value)
				}
			}
			return column.Value{Str: values.Finish(1)}, nil
		})
		overload.ReturnsSet = true
		return overload
	}
	asWritten := func(_ int, subvalue string) (column.Value, bool, error) { return column.TextValue(subvalue), true, nil }
	unquoted := func(_ int, subvalue string) (column.Value, bool, error) {
		value, err := extractText(subvalue)
		return value, true, err
	}
	// An object's keys are its children at even indexes.
	return []function.Overload{
		declareUnnest("_array_elements", "array", asWritten),
		declareUnnest("_array_elements_text", "array", unquoted),
		declareUnnest("_each_text", "object", unquoted),
		declareUnnest("_each", "object", func(i int, subvalue string) (column.Value, bool, error) {
			if i%2 == 0 {
				return unquoted(i, subvalue)
			}
			return asWritten(i, subvalue)
		}),
		declareUnnest("_object_keys", "object", func(i int, subvalue string) (column.Value, bool, error) {
			if i%2 == 0 {
				return unquoted(i, subvalue)
			}
			return column.Value{}, false, nil
		}),
	}
}
