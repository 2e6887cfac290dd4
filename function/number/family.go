// Package number declares the arithmetic, mathematical functions, formatting and casts of integers, floats,
// numerics and booleans, and the comparison operators of every type. Exact operations declare the range of
// their result, with which the planner removes overflow checks and narrows types. The device bodies of a
// file's functions are in the .cuh file of the same name.
package number

import (
	_ "embed"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

var (
	//go:embed wide.cuh
	wideSource string
	//go:embed integer.cuh
	integerSource string
	//go:embed float.cuh
	floatSource string
	//go:embed numeric.cuh
	numericSource string
	//go:embed numeric_math.cuh
	numericMathSource string
	//go:embed divisor.cuh
	divisorSource string
	//go:embed bucket.cuh
	bucketSource string
	//go:embed cast_float.cuh
	castFloatSource string
	//go:embed cast_text.cuh
	castTextSource string
)

// Family returns the package's functions.
func Family() function.Family {
	return function.Family{
		Overloads: slices.Concat(
			comparisonOverloads(), greatestLeastOverloads(), integerOperators(), bitOperators(), floatOperators(), floatFunctions(),
			numericOperators(), numericRoundings(), numericFunctions(), divisorOverloads(), bucketOverloads(), digitFunctions(),
			degreeFunctions(), formatOverloads(),
		),
		Cast: findCast,
		Source: wideSource + integerSource + floatSource + numericSource + numericMathSource + divisorSource +
			bucketSource + castFloatSource + castTextSource + varianceSource,
		Faults: listFaults(),
	}
}

// builder is the Build of an overload that needs no Env and takes every call.
type builder func(args []function.Arg) *function.Function

// declare returns an overload under each of the names.
func declare(build builder, params []column.TypeID, names ...string) []function.Overload {
	overloads := make([]function.Overload, len(names))
	for i, name := range names {
		overloads[i] = function.Overload{
			Name: name, Params: params,
			Build: func(_ *function.Env, args []function.Arg) (*function.Function, error) { return build(args), nil },
		}
	}
	return overloads
}

// fixed builds the same function for every call.
func fixed(f function.Function) builder {
	return func([]function.Arg) *function.Function {
		resolved := f
		return &resolved
	}
}

// repeatParam returns n parameters of one kind.
func repeatParam(n int, k column.TypeID) []column.TypeID { return slices.Repeat([]column.TypeID{k}, n) }

// operands returns the values of two arguments and of the result.
func operands[A, R column.Element](args []*column.Vector, out *column.Vector) (a, b []A, results []R) {
	return column.Elements[A](args[0]), column.Elements[A](args[1]), column.Elements[R](out)
}

// buildIdentity is unary plus.
func buildIdentity(args []function.Arg) *function.Function {
	f := &function.Function{
		Result: args[0].Type, Device: "$1",
		Eval: func(args []*column.Vector, out *column.Vector) error {
			copy(out.Ints, args[0].Ints)
			copy(out.Floats, args[0].Floats)
			copy(out.Int128s, args[0].Int128s)
			return nil
		},
	}
	if f.Result.ID.IsExact() {
		f.ResultRange, f.Unchecked = identityBounds, "$1"
	}
	return f
}
