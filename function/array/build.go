package array

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func constructorOverloads() []function.Overload {
	const concatFlags = nonStrict | canFail
	constructor := declare(Constructor, function.ParamTypes(anyElement), anyArray, nonStrict, concatenate)
	constructor.Variadic = true
	return []function.Overload{
		constructor,
		declare("||", function.ParamTypes(anyArray, anyArray), anyArray, concatFlags|canReturnNull, concatenateArrays),
		declare("array_cat", function.ParamTypes(anyArray, anyArray), anyArray, concatFlags|canReturnNull, concatenateArrays),
		declare("||", function.ParamTypes(anyArray, anyElement), anyArray, concatFlags, concatenate),
		declare("array_append", function.ParamTypes(anyArray, anyElement), anyArray, concatFlags, concatenate),
		declare("||", function.ParamTypes(anyElement, anyArray), anyArray, concatFlags, concatenate),
		declare("array_prepend", function.ParamTypes(anyElement, anyArray), anyArray, concatFlags, concatenate),
		declare(Slice, function.ParamTypes(anyArray, integer, integer), anyArray, 0, func(args []column.Value) (column.Value, error) {
			return slice(args[0], int(args[1].Int), int(args[2].Int)), nil
		}),
		declare("trim_array", function.ParamTypes(anyArray, integer), anyArray, canFail, trim),
		function.WithResultEstimate(estimateFillBytes, declare("array_fill", function.ParamTypes(anyElement, integer.Array()), anyArray, nonStrict|canFail, fill)),
	}
}

// concatenate joins elements and arrays. The result has the lower bound of the first non-empty array.
func concatenate(args []column.Value) (column.Value, error) {
	var b column.ArrayBuilder
	lower, length, bounded := 1, 0, false
	for _, arg := range args {
		switch {
		case !arg.Type.ID.IsArray():
			b.Append(arg)
			length++
		case arg.Cardinality() > 0:
			b.AppendArray(arg)
			if length += arg.Cardinality(); !bounded {
				lower, bounded = arg.Lower(), true
			}
		}
	}
	return finishArray(&b, lower), column.CheckBounds(lower, length)
}

func concatenateArrays(args []column.Value) (column.Value, error) {
	if args[0].Null && args[1].Null {
		return null, nil
	}
	return concatenate(args)
}

func slice(array column.Value, first, last int) column.Value {
	var b column.ArrayBuilder
	subscript := array.Lower()
	for element := range array.All() {
		if first <= subscript && subscript <= last {
			b.Append(element)
		}
		subscript++
	}
	return finishArray(&b, 1)
}

func trim(args []column.Value) (column.Value, error) {
	array, n := args[0], int(args[1].Int)
	if n < 0 || n > array.Cardinality() {
		return null, sqlerr.New(sqlerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", array.Cardinality())
	}
	return slice(array, array.Lower(), upperBound(array)-n), nil
}

// estimateFillBytes estimates the result of array_fill. It counts only string bytes.
func estimateFillBytes(args []*column.Vector, row int) int64 {
	lengths := args[1].Value(row)
	return int64(len(args[0].Value(row).Str)) * lengths.At(lengths.Lower()).Int
}

func fill(args []column.Value) (column.Value, error) {
	length := args[1].At(args[1].Lower())
	switch dimensions := args[1].Cardinality(); {
	case dimensions > 1:
		return null, column.NewMultidimensionalError()
	case args[1].Null, dimensions == 1 && length.Null:
		return null, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension values cannot be null")
	}
	if err := column.CheckBounds(1, int(length.Int)); err != nil {
		return null, err
	}
	var b column.ArrayBuilder
	for i := range length.Int {
		if b.Append(args[0]); i == 0 && int64(b.Bytes())*length.Int > function.MaxBatchBytes {
			return null, function.NewResultTooLargeError()
		}
	}
	return finishArray(&b, 1), nil
}
