package array

import (
	"slices"
	"sort"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func searchOverloads() []function.Overload {
	const finds = nonStrict | canReturnNull | comparesElements
	test := func(name string, holds func(a, b column.Value) bool) function.Overload {
		return declare(name, function.ParamTypes(anyArray, anyArray), column.Bool, comparesElements, func(args []column.Value) (column.Value, error) {
			return column.BoolValue(holds(args[0], args[1])), nil
		})
	}
	return []function.Overload{
		test("@>", func(a, b column.Value) bool { return countFound(b, a) == b.Cardinality() }),
		test("<@", func(a, b column.Value) bool { return countFound(a, b) == a.Cardinality() }),
		test("&&", func(a, b column.Value) bool { return countFound(a, b) > 0 }),
		declare("width_bucket", function.ParamTypes(anyElement, anyArray), integer, canFail|comparesElements, widthBucket),
		declare("array_position", function.ParamTypes(anyArray, anyElement), integer, finds, position),
		declare("array_position", function.ParamTypes(anyArray, anyElement, integer), integer, finds|canFail, position),
		declare("array_positions", function.ParamTypes(anyArray, anyElement), integer.Array(), finds, positions),
		declare("array_remove", function.ParamTypes(anyArray, anyElement), anyArray, finds, replace),
		declare("array_replace", function.ParamTypes(anyArray, anyElement, anyElement), anyArray, finds|canFail, replace),
	}
}

// countFound counts the elements of needles that occur in haystack. NULL matches nothing.
func countFound(needles, haystack column.Value) (found int) {
	sorted := slices.DeleteFunc(haystack.Elements(), func(v column.Value) bool { return v.Null })
	slices.SortFunc(sorted, column.Compare)
	for element := range needles.All() {
		if _, ok := slices.BinarySearchFunc(sorted, element, column.Compare); ok && !element.Null {
			found++
		}
	}
	return found
}

func notDistinct(a, b column.Value) bool {
	return a.Null == b.Null && (a.Null || column.Compare(a, b) == 0)
}

func position(args []column.Value) (column.Value, error) {
	subscript := args[0].Lower()
	start := intValue(subscript)
	if len(args) > 2 {
		start = args[2]
	}
	for element := range args[0].All() {
		if start.Null {
			return null, sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")
		}
		if subscript >= int(start.Int) && notDistinct(element, args[1]) {
			return intValue(subscript), nil
		}
		subscript++
	}
	return null, nil
}

func positions(args []column.Value) (column.Value, error) {
	var b column.ArrayBuilder
	for i, element := range args[0].Elements() {
		if notDistinct(element, args[1]) {
			b.Append(intValue(args[0].Lower() + i))
		}
	}
	return column.Value{Str: b.Finish(1), Null: args[0].Null}, nil
}

// replace puts the third argument in place of the second, or without one removes the second.
func replace(args []column.Value) (column.Value, error) {
	var b column.ArrayBuilder
	for element := range args[0].All() {
		if !notDistinct(element, args[1]) {
			b.Append(element)
		} else if len(args) > 2 {
			b.Append(args[2])
		}
		if b.Bytes() > function.MaxBatchBytes {
			return null, function.NewResultTooLargeError()
		}
	}
	return column.Value{Str: b.Finish(args[0].Lower()), Null: args[0].Null}, nil
}

// widthBucket counts the thresholds, which must be ascending, that are at most the value.
func widthBucket(args []column.Value) (column.Value, error) {
	thresholds := args[1].Elements()
	if slices.ContainsFunc(thresholds, func(v column.Value) bool { return v.Null }) {
		return null, sqlerr.New(sqlerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	}
	return intValue(sort.Search(len(thresholds), func(i int) bool { return column.Compare(args[0], thresholds[i]) < 0 })), nil
}
