package number

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

func numericOperators() []function.Overload {
	one, two := repeatParam(1, column.Numeric), repeatParam(2, column.Numeric)
	return slices.Concat(
		declare(numericSum("+", addInt128s, wide.Int128.AddChecked), two, "+"),
		declare(numericSum("-", subtractInt128s, wide.Int128.SubChecked), two, "-"),
		declare(numericProduct, two, "*"),
		declare(numericQuotient, two, "/"),
		declare(numericRemainder, two, "%", "mod"),
		declare(numericDiv, two, "div"),
		declare(numericUnary(wide.Int128.Neg, "(-$1)", negationBounds), one, "-"),
		declare(numericUnary(wide.Int128.Abs, "absolute($1)", absBounds), one, "abs", "@"),
		declare(numericSign, one, "sign"),
		declare(buildIdentity, one, "+"),
	)
}

// GetSumType returns the type of a sum of two numerics, which has the decimals of both.
func GetSumType(a, b column.Type) column.Type {
	return column.Type{
		ID: column.Numeric, Scale: max(a.Scale, b.Scale),
		Rounded: a.Rounded || b.Rounded, Trimmed: a.Trimmed || b.Trimmed,
	}
}

// roundedType returns the type of a quotient, root, power or logarithm of args.
func roundedType(args []function.Arg) column.Type {
	t := column.Type{ID: column.Numeric, Scale: column.QuotientScale, Rounded: true}
	for _, arg := range args {
		t.Scale = max(t.Scale, arg.Type.Scale)
	}
	return t
}

// getCommonScaleTypes returns the types that give numeric arguments the largest of their scales.
func getCommonScaleTypes(args []function.Arg) []column.Type {
	var scale uint8
	for _, arg := range args {
		scale = max(scale, arg.Type.Scale)
	}
	types := make([]column.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
		if added := int(scale - arg.Type.Scale); added > 0 {
			types[i] = column.NumericType(0, int(scale))
			if digits := arg.Type.Digits() + added; digits <= column.MaxDigits {
				types[i].Precision = uint8(digits)
			}
		}
	}
	return types
}

func numericSum(
	symbol string, loop func(a, b, out []wide.Int128) (overflowed bool), exact func(a, b wide.Int128) (wide.Int128, bool),
) builder {
	return func(args []function.Arg) *function.Function {
		t := GetSumType(args[0].Type, args[1].Type)
		return deriveCanFail(args, function.Function{
			Args: getCommonScaleTypes(args), Result: t, Eval: newInt128Body(loop), ResultRange: cornerBounds(t, exact),
			Device: "fit_numeric($ctx, (u128)$1 " + symbol + " (u128)$2)", Unchecked: "($1 " + symbol + " $2)",
		})
	}
}

func newInt128Body(loop func(a, b, out []wide.Int128) (overflowed bool)) function.Body {
	return func(args []*column.Vector, out *column.Vector) error {
		if loop(args[0].Int128s, args[1].Int128s, out.Int128s) {
			return errNumericOverflow
		}
		return nil
	}
}

// mayOverflow reports whether |v| exceeds 2^126, a fast test that holds for every value with too many digits,
// including a sum that has wrapped around.
func mayOverflow(v wide.Int128) bool { return v.Hi^v.Hi<<1 < 0 }

func addInt128s(a, b, out []wide.Int128) bool {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		sum := a[i].Add(b[i])
		if out[i] = sum; mayOverflow(sum) && !sum.FitsDigits(column.MaxDigits) {
			return true
		}
	}
	return false
}

func subtractInt128s(a, b, out []wide.Int128) bool {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		difference := a[i].Sub(b[i])
		if out[i] = difference; mayOverflow(difference) && !difference.FitsDigits(column.MaxDigits) {
			return true
		}
	}
	return false
}

func multiplyInt128s(a, b, out []wide.Int128) bool {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		x, xFits := a[i].Int64()
		y, yFits := b[i].Int64()
		if xFits && yFits {
			out[i] = wide.Mul64(x, y)
			continue
		}
		product, fits := a[i].MulChecked(b[i])
		if out[i] = product; !fits || !product.FitsDigits(column.MaxDigits) {
			return true
		}
	}
	return false
}

func numericProduct(args []function.Arg) *function.Function {
	t, fullScale := GetSumType(args[0].Type, args[1].Type), args[0].Type.Scale+args[1].Type.Scale
	if t.Rounded || t.Trimmed {
		t.Scale = min(fullScale, roundedType(args).Scale)
	} else {
		t.Scale = min(fullScale, column.MaxDigits)
	}
	if t.Scale == fullScale {
		return deriveCanFail(args, function.Function{
			Result: t, Eval: newInt128Body(multiplyInt128s), ResultRange: cornerBounds(t, wide.Int128.MulChecked),
			Device: "multiply_numerics($ctx, $1, $2)", Unchecked: "($1 * $2)",
		})
	}
	unit := wide.Pow10(int(fullScale - t.Scale))
	multiply := func(a, b wide.Int128) (wide.Int128, error) { return checkQuotient(wide.MulDiv(a, b, unit), !t.Rounded) }
	f := function.Function{
		Result: t, CanFail: true, Eval: function.Map2(multiply),
		Device: fmt.Sprintf("multiply_divide($ctx, $1, $2, %s, %t)", formatDeviceLiteral(unit), !t.Rounded),
	}
	if !t.Rounded {
		return &f
	}
	f.ResultRange = cornerBounds(t, errorToOK(multiply))
	return deriveCanFail(args, f)
}

// checkQuotient returns a quotient that is a valid numeric, and exact if it must be.
func checkQuotient(q wide.Quotient, exact bool) (wide.Int128, error) {
	switch {
	case !q.Fits || !q.Value.FitsDigits(column.MaxDigits):
		return q.Value, errNumericOverflow
	case exact && !q.Exact:
		return q.Value, errNumericInexact
	default:
		return q.Value, nil
	}
}

func errorToOK(f func(a, b wide.Int128) (wide.Int128, error)) func(a, b wide.Int128) (wide.Int128, bool) {
	return func(a, b wide.Int128) (wide.Int128, bool) {
		v, err := f(a, b)
		return v, err == nil
	}
}

func numericQuotient(args []function.Arg) *function.Function {
	t := roundedType(args)
	// The dividend is scaled in two steps. If the first overflows, so would the quotient.
	shift := int(t.Scale - args[0].Type.Scale + args[1].Type.Scale)
	first, second := wide.Pow10(max(shift-wide.MaxPow10, 0)), wide.Pow10(min(shift, wide.MaxPow10))
	divide := func(a, b wide.Int128) (wide.Int128, error) {
		scaled, fits := a.MulChecked(first)
		switch {
		case b.IsZero():
			return b, errZeroDivisor
		case !fits:
			return b, errNumericOverflow
		default:
			return checkQuotient(wide.MulDiv(scaled, second, b), false)
		}
	}
	return deriveCanFail(args, function.Function{
		Result: t, Eval: function.Map2(divide), ResultRange: quotientBounds(t, errorToOK(divide)),
		Device: fmt.Sprintf("divide_numerics($ctx, $1, %s, %s, $2)", formatDeviceLiteral(first), formatDeviceLiteral(second)),
	})
}

func quoRem(pick func(quotient, remainder wide.Int128) wide.Int128) function.Body {
	return function.Map2(func(a, b wide.Int128) (wide.Int128, error) {
		if b.IsZero() {
			return b, errZeroDivisor
		}
		return pick(a.QuoRem(b)), nil
	})
}

func numericRemainder(args []function.Arg) *function.Function {
	return deriveCanFail(args, function.Function{
		Args: getCommonScaleTypes(args), Result: GetSumType(args[0].Type, args[1].Type), ResultRange: remainderBounds,
		Eval:   quoRem(func(_, remainder wide.Int128) wide.Int128 { return remainder }),
		Device: "remainder_of<i128>($ctx, $1, $2)", Unchecked: uncheckedRemainder,
	})
}

func numericDiv(args []function.Arg) *function.Function {
	t := column.NumericType(0, 0)
	return deriveCanFail(args, function.Function{
		Args: getCommonScaleTypes(args), Result: t, ResultRange: quotientBounds(t, truncatedQuotient),
		Eval:   quoRem(func(quotient, _ wide.Int128) wide.Int128 { return quotient }),
		Device: "divide_integers<i128>($ctx, $1, $2, FAULT_NUMERIC_OVERFLOW)", Unchecked: "($1 / $2)",
	})
}

func numericUnary(eval func(wide.Int128) wide.Int128, device string, boundsFor func(column.Type) boundsFunc) builder {
	return func(args []function.Arg) *function.Function {
		t := args[0].Type
		t.Precision = 0
		return &function.Function{Result: t, Eval: function.MapInfallible1(eval), Device: device, Unchecked: device, ResultRange: boundsFor(t)}
	}
}

func numericSign([]function.Arg) *function.Function {
	const device = "(($1 > 0) - ($1 < 0))"
	return &function.Function{
		Result: column.NumericType(0, 0), Device: device, Unchecked: device, ResultRange: constantBounds(column.IntRange(-1, 1)),
		Eval: function.MapInfallible1(func(v wide.Int128) wide.Int128 { return wide.From64(int64(v.Sign())) }),
	}
}
