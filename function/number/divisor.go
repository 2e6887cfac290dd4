package number

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// divisorOverloads declares gcd and lcm.
func divisorOverloads() []function.Overload {
	return slices.Concat(
		declareForExactTypes("gcd", "greatest_divisor($1, $2)", gcd),
		declareForExactTypes("lcm", "least_multiple($ctx, $1, $2)", lcm))
}

// declareForExactTypes declares a function of two wide integers for numeric, integer and bigint.
func declareForExactTypes(name, device string, eval func(a, b wide.Int128) (wide.Int128, error)) []function.Overload {
	overloads := declare(func(args []function.Arg) *function.Function {
		return &function.Function{
			Args: getCommonScaleTypes(args), Result: GetSumType(args[0].Type, args[1].Type), CanFail: true,
			Eval: function.Map2(eval), Device: device,
		}
	}, repeatParam(2, column.Numeric), name)
	for _, n := range integers[column.Int4:] {
		largest := n.typeID.Type().Range().Max
		overloads = append(overloads, function.Fixed(name, repeatParam(2, n.typeID), function.Function{
			Result: n.typeID.Type(), CanFail: true, Device: n.formatNarrowingCast(device),
			Eval: function.Map2(func(a, b int64) (int64, error) {
				v, err := eval(wide.From64(a), wide.From64(b))
				if err != nil || largest.Less(v) {
					return 0, n.overflow()
				}
				return int64(v.Lo), nil
			}),
		}))
	}
	return overloads
}

func gcd(a, b wide.Int128) (wide.Int128, error) {
	for !b.IsZero() {
		_, rest := a.QuoRem(b)
		a, b = b, rest
	}
	return a.Abs(), nil
}

func lcm(a, b wide.Int128) (wide.Int128, error) {
	if a.IsZero() {
		return a, nil
	}
	divisor, _ := gcd(a, b)
	return checkQuotient(wide.MulDiv(a.Abs(), b.Abs(), divisor), true)
}
