package array

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// gatherNonNull replaces the contents of v with array's non-NULL elements.
func gatherNonNull(v *column.Vector, array column.Value) {
	v.Reset(0)
	for element := range array.All() {
		if !element.Null {
			v.Append(element)
		}
	}
}

// Elementwise lifts a function of one value, such as a cast, to each element of an array.
func Elementwise(f *function.Function) *function.Function {
	lifted := &function.Function{Args: []column.Type{f.Args[0].Array()}, Result: f.Result.Array(), CanFail: f.CanFail}
	lifted.Eval = func(args []*column.Vector, out *column.Vector) error {
		var b column.ArrayBuilder
		inputs, results := column.NewVector(f.Args[0], 0), column.NewVector(f.Result, 0)
		return function.MapValues(func(args []column.Value) (column.Value, error) {
			gatherNonNull(inputs, args[0])
			if results.Reset(inputs.Len()); f.BinaryCoercible {
				results.Reset(0)
				results.AppendVector(inputs)
			} else if err := f.Eval([]*column.Vector{inputs}, results); err != nil {
				return null, err
			}
			next := 0
			for element := range args[0].All() {
				if !element.Null {
					element, next = results.Value(next), next+1
				}
				b.Append(element)
			}
			return finishArray(&b, args[0].Lower()), nil
		})(args, out)
	}
	return lifted
}

// Quantify returns the function for value op ANY(array), or op ALL(array) if all is set, where test implements
// op. cast, if not nil, converts an element to test's second argument type.
func Quantify(test, cast *function.Function, array column.Type, all bool) *function.Function {
	f := &function.Function{
		Name: test.Name + " ANY", Args: []column.Type{test.Args[0], array}, Result: test.Result,
		CanFail: test.CanFail || cast != nil && cast.CanFail, Volatile: test.Volatile, NonStrict: true, CanReturnNull: true,
	}
	if all {
		f.Name = test.Name + " ALL"
	}
	f.Eval = func(args []*column.Vector, out *column.Vector) error {
		elements, converted := column.NewVector(array.Element(), 0), column.NewVector(test.Args[1], 0)
		evaluator := quantifiedEvaluator{test: test, left: column.NewVector(test.Args[0], 0), results: column.NewVector(test.Result, 0)}
		return function.MapValues(func(args []column.Value) (column.Value, error) {
			if args[0].Null || args[1].Cardinality() == 0 {
				return column.Value{Int: column.BoolInt(all), Null: args[1].Null || args[1].Cardinality() > 0}, nil
			}
			gatherNonNull(elements, args[1])
			right := elements
			if cast != nil && !cast.BinaryCoercible {
				converted.Reset(elements.Len())
				if err := cast.Eval([]*column.Vector{elements}, converted); err != nil {
					return null, err
				}
				right = converted
			}
			decided, err := evaluator.anyResultEquals(args[0], right, !all)
			return column.Value{Int: column.BoolInt(decided != all), Null: !decided && right.Len() < args[1].Cardinality()}, err
		})(args, out)
	}
	return f
}

// quantifiedEvaluator holds the scratch vectors that are reused for each row.
type quantifiedEvaluator struct {
	test          *function.Function
	left, results *column.Vector
}

// anyResultEquals reports whether the test of value against some element returns expected. A test that can
// fail is evaluated one element at a time, and stops at the first match.
func (t quantifiedEvaluator) anyResultEquals(value column.Value, elements *column.Vector, expected bool) (bool, error) {
	step := elements.Len()
	if t.test.CanFail {
		step = 1
	}
	for t.left.Reset(0); t.left.Len() < step; {
		t.left.Append(value)
	}
	for from := 0; from < elements.Len(); from += step {
		t.results.Reset(step)
		err := t.test.Eval([]*column.Vector{t.left, elements.Slice(from, from+step)}, t.results)
		if err != nil || slices.Contains(t.results.Ints, column.BoolInt(expected)) {
			return true, err
		}
	}
	return false, nil
}
