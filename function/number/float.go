package number

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

func floatOperators() []function.Overload {
	var overloads []function.Overload
	for _, op := range []struct {
		name, device   string
		single, double function.Body
	}{
		{"+", "float_sum($ctx, $1, $2, $1 + $2)", addFloats[float32], addFloats[float64]},
		{"-", "float_sum($ctx, $1, $2, $1 - $2)", subtractFloats[float32], subtractFloats[float64]},
		{"*", "float_product($ctx, $1, $2)", multiplyFloats[float32], multiplyFloats[float64]},
		{"/", "float_quotient($ctx, $1, $2)", divideFloats[float32], divideFloats[float64]},
	} {
		single := fixed(function.Function{Result: column.Float4.Type(), CanFail: true, Eval: op.single, Device: op.device})
		double := fixed(function.Function{Result: column.Float8.Type(), CanFail: true, Eval: op.double, Device: op.device})
		overloads = slices.Concat(overloads, declare(single, repeatParam(2, column.Float4), op.name),
			declare(double, repeatParam(2, column.Float8), op.name), mixedFloats(double, op.name))
	}
	for _, k := range []column.TypeID{column.Float4, column.Float8} {
		negation := function.Function{Result: k.Type(), Eval: function.MapInfallible1(func(v float64) float64 { return -v }), Device: "(-$1)"}
		abs := function.Function{Result: k.Type(), Eval: function.MapInfallible1(math.Abs), Device: "float_abs($1)"}
		overloads = slices.Concat(overloads, declare(fixed(negation), repeatParam(1, k), "-"),
			declare(fixed(abs), repeatParam(1, k), "abs", "@"), declare(buildIdentity, repeatParam(1, k), "+"))
	}
	return overloads
}

// mixedFloats declares an operator on doubles for a real and a double. These overloads are why a
// real with an integer or a numeric gives double precision.
func mixedFloats(double builder, name string) []function.Overload {
	build := func([]function.Arg) *function.Function {
		t := column.Float8.Type()
		f := double([]function.Arg{{Type: t}, {Type: t}})
		f.Args = []column.Type{t, t}
		return f
	}
	return slices.Concat(declare(build, []column.TypeID{column.Float4, column.Float8}, name),
		declare(build, []column.TypeID{column.Float8, column.Float4}, name))
}

type float interface{ float32 | float64 }

func isInf(v float64) bool    { return math.Abs(v) > math.MaxFloat64 }
func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// overflowed reports whether a result is infinite though its operands are not.
func overflowed(result, a, b float64) bool { return isInf(result) && !isInf(a) && !isInf(b) }

func addFloats[T float](args []*column.Vector, out *column.Vector) error {
	a, b, results := operands[float64, float64](args, out)
	for i := range results {
		sum := float64(T(a[i]) + T(b[i]))
		if overflowed(sum, a[i], b[i]) {
			return errFloatOverflow
		}
		results[i] = sum
	}
	return nil
}

func subtractFloats[T float](args []*column.Vector, out *column.Vector) error {
	a, b, results := operands[float64, float64](args, out)
	for i := range results {
		difference := float64(T(a[i]) - T(b[i]))
		if overflowed(difference, a[i], b[i]) {
			return errFloatOverflow
		}
		results[i] = difference
	}
	return nil
}

func multiplyFloats[T float](args []*column.Vector, out *column.Vector) error {
	a, b, results := operands[float64, float64](args, out)
	for i := range results {
		product := float64(T(a[i]) * T(b[i]))
		switch {
		case overflowed(product, a[i], b[i]):
			return errFloatOverflow
		case product == 0 && a[i] != 0 && b[i] != 0:
			return errFloatUnderflow
		}
		results[i] = product
	}
	return nil
}

func divideFloats[T float](args []*column.Vector, out *column.Vector) error {
	a, b, results := operands[float64, float64](args, out)
	for i := range results {
		quotient := float64(T(a[i]) / T(b[i]))
		switch {
		case b[i] == 0 && !math.IsNaN(a[i]):
			return errZeroDivisor
		case overflowed(quotient, a[i], b[i]):
			return errFloatOverflow
		case quotient == 0 && a[i] != 0 && !isInf(b[i]):
			return errFloatUnderflow
		}
		results[i] = quotient
	}
	return nil
}
