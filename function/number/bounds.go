package number

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// boundsFunc is the type of Function.ResultRange.
type boundsFunc = func(args []column.Range) (column.Range, bool)

func singletonRange(v wide.Int128) column.Range { return column.Range{Min: v, Max: v} }

// getValidRange returns the valid values of an exact type.
func getValidRange(t column.Type) column.Range {
	if t.ID != column.Numeric {
		return t.Range()
	}
	largest := wide.Pow10(t.Digits()).Sub(wide.From64(1))
	return column.Range{Min: largest.Neg(), Max: largest}
}

// deriveCanFail sets f.CanFail by evaluating f.ResultRange over the full ranges of the argument types and
// constants. If f.Args is unset, it sets it as the resolver would.
func deriveCanFail(args []function.Arg, f function.Function) *function.Function {
	ranges := make([]column.Range, len(args))
	for i, arg := range args {
		t := arg.Type
		if f.Args != nil {
			t = f.Args[i]
		}
		ranges[i] = getValidRange(t)
		if arg.Const != nil {
			if v, err := newRescaleCast(t, arg.Type).apply(exactValue(*arg.Const)); err == nil {
				ranges[i] = singletonRange(v)
			}
		}
	}
	_, safe := f.ResultRange(ranges)
	f.CanFail = !safe
	return &f
}

func exactValue(v column.Value) wide.Int128 {
	if v.Type.ID == column.Numeric {
		return v.Int128
	}
	return wide.From64(v.Int)
}

func identityBounds(args []column.Range) (column.Range, bool) { return args[0], true }

func constantBounds(r column.Range) boundsFunc {
	return func([]column.Range) (column.Range, bool) { return r, true }
}

// endpointBounds bounds a monotone unary function, which fails only for large magnitudes, by its values at the
// ends of the range.
func endpointBounds(f func(wide.Int128) (wide.Int128, error)) boundsFunc {
	return func(args []column.Range) (column.Range, bool) {
		low, lowErr := f(args[0].Min)
		high, highErr := f(args[0].Max)
		return singletonRange(low).Union(singletonRange(high)), lowErr == nil && highErr == nil
	}
}

// cornerBounds bounds a binary operator with results of type t, which is monotone in each argument, by its
// values at the four corners.
func cornerBounds(t column.Type, operator func(a, b wide.Int128) (wide.Int128, bool)) boundsFunc {
	return func(args []column.Range) (column.Range, bool) {
		r := column.Range{Min: wide.Max(), Max: wide.Min()}
		for _, a := range [...]wide.Int128{args[0].Min, args[0].Max} {
			for _, b := range [...]wide.Int128{args[1].Min, args[1].Max} {
				corner, ok := operator(a, b)
				if !ok {
					return column.Range{}, false
				}
				r = r.Union(singletonRange(corner))
			}
		}
		return r, getValidRange(t).Contains(r)
	}
}

func negationBounds(t column.Type) boundsFunc {
	difference := cornerBounds(t, wide.Int128.SubChecked)
	return func(args []column.Range) (column.Range, bool) { return difference([]column.Range{{}, args[0]}) }
}

func absBounds(t column.Type) boundsFunc {
	negation := negationBounds(t)
	return func(args []column.Range) (column.Range, bool) {
		negated, ok := negation(args)
		return column.Range{Max: negated.Union(args[0]).Max}, ok
	}
}

// quotientBounds is cornerBounds for divisors on one side of zero.
func quotientBounds(t column.Type, divide func(a, b wide.Int128) (wide.Int128, bool)) boundsFunc {
	corners := cornerBounds(t, divide)
	return func(args []column.Range) (column.Range, bool) {
		if args[1].Contains(column.Range{}) {
			return column.Range{}, false
		}
		return corners(args)
	}
}

func truncatedQuotient(a, b wide.Int128) (wide.Int128, bool) {
	quotient, _ := a.QuoRem(b)
	return quotient, a != wide.Min()
}

// remainderBounds uses that a remainder lies between zero and the dividend, and is smaller than
// the divisor.
func remainderBounds(args []column.Range) (column.Range, bool) {
	r, divisor := args[0].Union(column.Range{}), args[1]
	largest := divisor.Max.Sub(wide.From64(1))
	if divisor.Max.Sign() < 0 {
		largest = wide.From64(-1).Sub(divisor.Min)
	}
	r = column.Range{Min: maxInt128(r.Min, largest.Neg()), Max: minInt128(r.Max, largest)}
	return r, !divisor.Contains(column.Range{})
}

func minInt128(a, b wide.Int128) wide.Int128 { return singletonRange(a).Union(singletonRange(b)).Min }
func maxInt128(a, b wide.Int128) wide.Int128 { return singletonRange(a).Union(singletonRange(b)).Max }

// formatDeviceLiteral writes v in C++, in the narrowest of i32, i64 and i128 that holds it.
func formatDeviceLiteral(v wide.Int128) string {
	if v.Abs().Hi == 0 && v.Abs().BitLen() < 64 {
		return v.String()
	}
	return fmt.Sprintf("make_i128(%#xULL, %#xULL)", uint64(v.Hi), v.Lo)
}
