package number

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// greatestLeastOverloads declares greatest and least of two values.
func greatestLeastOverloads() []function.Overload {
	var overloads []function.Overload
	for _, k := range append(orderedTypes[:], column.Varchar) {
		overloads = slices.Concat(overloads,
			declare(buildGreatestOrLeast(comparison{device: "<"}), repeatParam(2, k), "greatest"),
			declare(buildGreatestOrLeast(comparison{device: ">", swapped: true}), repeatParam(2, k), "least"))
	}
	return overloads
}

// buildGreatestOrLeast gives the second argument where takeSecond holds, and otherwise the first.
func buildGreatestOrLeast(takeSecond comparison) builder {
	return func(args []function.Arg) *function.Function {
		t := args[0].Type
		if other := args[1].Type; t != other && t.ID == column.Numeric {
			t = GetSumType(t, other)
		} else if t != other {
			t = t.ID.Type()
		}
		test := takeSecond.build([]function.Arg{{Type: t}, {Type: t}})
		f := &function.Function{
			Args: []column.Type{t, t}, Result: t, SkipsNull: true, Device: "(" + test.Device + " ? $2 : $1)",
			Eval: func(args []*column.Vector, out *column.Vector) error {
				second := column.NewVector(test.Result, out.Len())
				err := test.Eval(args, second)
				selectByMask(second.Ints, args[0].Ints, args[1].Ints, out.Ints)
				selectByMask(second.Ints, args[0].Floats, args[1].Floats, out.Floats)
				selectByMask(second.Ints, args[0].Int128s, args[1].Int128s, out.Int128s)
				selectByMask(second.Ints, args[0].Strings, args[1].Strings, out.Strings)
				return err
			},
		}
		if t.ID.IsExact() {
			// Either argument is the result where the other is NULL.
			f.ResultRange = func(args []column.Range) (column.Range, bool) { return args[0].Union(args[1]), true }
			f.Unchecked = f.Device
		}
		return f
	}
}

func selectByMask[T any](second []int64, a, b, out []T) {
	for i := range out {
		if out[i] = a[i]; second[i] != 0 {
			out[i] = b[i]
		}
	}
}
