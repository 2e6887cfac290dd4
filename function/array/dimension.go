package array

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

func upperBound(array column.Value) int { return array.Lower() + array.Cardinality() - 1 }

func dimensionOverloads() []function.Overload {
	// An empty array has no dimension.
	ofDimension := func(name string, measure func(column.Value) int) function.Overload {
		return declare(name, function.ParamTypes(anyArray, integer), integer, canReturnNull, func(args []column.Value) (column.Value, error) {
			return column.Value{Int: int64(measure(args[0])), Null: args[0].Cardinality() == 0 || args[1].Int != 1}, nil
		})
	}
	return []function.Overload{
		ofDimension("array_length", column.Value.Cardinality),
		ofDimension("array_lower", column.Value.Lower),
		ofDimension("array_upper", upperBound),
		declare("cardinality", function.ParamTypes(anyArray), integer, 0, func(args []column.Value) (column.Value, error) {
			return intValue(args[0].Cardinality()), nil
		}),
		declare("array_ndims", function.ParamTypes(anyArray), integer, canReturnNull, func(args []column.Value) (column.Value, error) {
			return column.Value{Int: 1, Null: args[0].Cardinality() == 0}, nil
		}),
		declare("array_dims", function.ParamTypes(anyArray), text, canReturnNull, func(args []column.Value) (column.Value, error) {
			return column.Value{Str: fmt.Sprintf("[%d:%d]", args[0].Lower(), upperBound(args[0])), Null: args[0].Cardinality() == 0}, nil
		}),
		declare(Subscript, function.ParamTypes(anyArray, integer), anyElement, canReturnNull, func(args []column.Value) (column.Value, error) {
			return args[0].At(int(args[1].Int)), nil
		}),
	}
}
