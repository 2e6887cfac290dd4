package number

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

func numericFunctions() []function.Overload {
	one, two := repeatParam(1, column.Numeric), repeatParam(2, column.Numeric)
	return slices.Concat(
		declare(buildHighPrecision("numeric_sqrt", numericSqrt), one, "sqrt"),
		declare(buildHighPrecision("numeric_exp", func(x []*big.Float) (*big.Float, error) { return bigExp(x[0]), nil }), one, "exp"),
		declare(buildHighPrecision("numeric_ln", func(x []*big.Float) (*big.Float, error) { return bigLn(x[0]) }), one, "ln"),
		declare(buildHighPrecision("numeric_log10", func(x []*big.Float) (*big.Float, error) { return bigLog(newBig(10), x[0]) }), one, "log", "log10"),
		declare(buildHighPrecision("numeric_log", func(x []*big.Float) (*big.Float, error) { return bigLog(x[0], x[1]) }), two, "log"),
		declare(buildHighPrecision("numeric_power", numericPower), two, "^", "power", "pow"),
	)
}

// buildHighPrecision builds a function that is computed with workingBits of precision and then rounded. Its
// device body takes each argument with its scale, and then the result's scale.
func buildHighPrecision(device string, eval func(args []*big.Float) (*big.Float, error)) builder {
	return func(args []function.Arg) *function.Function {
		t := roundedType(args)
		call := device + "($ctx"
		for i, arg := range args {
			call += fmt.Sprintf(", $%d, %d", i+1, arg.Type.Scale)
		}
		return &function.Function{
			Result: t, CanFail: true, Device: fmt.Sprintf("%s, %d)", call, t.Scale),
			Eval: func(vectors []*column.Vector, out *column.Vector) error {
				values := make([]*big.Float, len(vectors))
				for row := range out.Int128s {
					for i, v := range vectors {
						values[i] = toBig(v.Int128s[row])
						values[i].Quo(values[i], toBig(wide.Pow10(int(args[i].Type.Scale))))
					}
					result, err := eval(values)
					if err == nil {
						out.Int128s[row], err = fromBig(result, t.Scale)
					}
					if err != nil {
						return err
					}
				}
				return nil
			},
		}
	}
}

// workingBits allows for a logarithm as small as 10^-38 that is multiplied by 10^38.
const workingBits = 320

func newBig(v float64) *big.Float    { return big.NewFloat(v).SetPrec(workingBits) }
func toBig(v wide.Int128) *big.Float { return newBig(0).SetInt(v.Big()) }

// fromBig rounds half away from zero. It adds epsilon, because an exact tie such as 0.5^17 may have been
// computed slightly low.
func fromBig(v *big.Float, scale uint8) (wide.Int128, error) {
	v.Mul(v, toBig(wide.Pow10(int(scale))))
	const epsilon = 0x1p-150
	sign := float64(v.Sign())
	rounded, _ := v.Add(v, newBig(sign/2)).Add(v, newBig(sign*epsilon)).Int(nil)
	value, fits := wide.FromBig(rounded)
	return checkQuotient(wide.Quotient{Value: value, Fits: fits}, false)
}

func numericSqrt(x []*big.Float) (*big.Float, error) {
	if x[0].Sign() < 0 {
		return nil, errNegativeRoot
	}
	return x[0].Sqrt(x[0]), nil
}

// bigExp sums the series for a small part of x, and squares it back up. Past ±100, every result
// overflows a numeric or rounds to zero.
func bigExp(x *big.Float) *big.Float {
	const limit, halvings, terms = 100, 20, 20
	if approximation, _ := x.Float64(); math.Abs(approximation) > limit {
		x = newBig(math.Copysign(limit, approximation))
	}
	part, sum, one := newBig(0).SetMantExp(x, -halvings), newBig(1), newBig(1)
	for n := float64(terms); n > 0; n-- {
		sum.Mul(sum, part).Quo(sum, big.NewFloat(n)).Add(sum, one)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// bigLn refines a double's logarithm by Newton's method, which doubles its digits each time.
func bigLn(x *big.Float) (*big.Float, error) {
	approximation, _ := x.Float64()
	approximation, err := floatLog(math.Log)(approximation)
	if err != nil {
		return nil, err
	}
	y := newBig(approximation)
	for range 3 {
		ratio := newBig(0).Quo(x, bigExp(y))
		y.Add(y, ratio.Sub(ratio, newBig(1)))
	}
	return y, nil
}

func bigLog(base, x *big.Float) (*big.Float, error) {
	divisor, err := bigLn(base)
	if err != nil {
		return nil, err
	}
	dividend, err := bigLn(x)
	if err != nil {
		return nil, err
	}
	if divisor.Sign() == 0 {
		return nil, errZeroDivisor
	}
	return dividend.Quo(dividend, divisor), nil
}

func numericPower(x []*big.Float) (*big.Float, error) {
	base, exponent := x[0], x[1]
	switch {
	case base.Sign() == 0 && exponent.Sign() < 0:
		return nil, errZeroPower
	case base.Sign() == 0:
		return newBig(float64(1 - exponent.Sign())), nil
	case base.Sign() < 0 && !exponent.IsInt():
		return nil, errComplexPower
	}
	ln, err := bigLn(newBig(0).Abs(base))
	if err != nil {
		return nil, err
	}
	power := bigExp(ln.Mul(ln, exponent))
	if whole, _ := exponent.Int(nil); base.Sign() < 0 && whole.Bit(0) == 1 {
		power.Neg(power)
	}
	return power, nil
}
