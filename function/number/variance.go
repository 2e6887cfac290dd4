package number

import (
	_ "embed"
	"fmt"
	"math"
	"math/big"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// The planner expands statistical aggregates into these functions. They have no SQL names.

//go:embed variance.cuh
var varianceSource string

// LimbDigits is the digit at which a value is split into a high and a low limb, so that the sums of the limbs'
// products fit in a numeric for 10¹⁰ rows.
const LimbDigits = 14

// Unscaled returns the function that gives a numeric's unscaled value, as an integer.
func Unscaled(t column.Type) *function.Function {
	return &function.Function{
		Name: "unscaled", Args: []column.Type{t}, Result: column.NumericType(int(t.Precision), 0),
		Eval:   function.MapInfallible1(func(v wide.Int128) wide.Int128 { return v }),
		Device: "$1", Unchecked: "$1", ResultRange: identityBounds,
	}
}

// Variance returns the variance of numerics with the given scale, or its root. Its arguments are the
// divisor, the count, and the sums over the Unscaled values of x, high², high·low and low².
func Variance(scale uint8, root bool) *function.Function {
	count, sum := column.Int8.Type(), column.NumericType(0, 0)
	t := column.Type{ID: column.Numeric, Scale: max(scale, column.QuotientScale), Rounded: true}
	name := "variance"
	if root {
		name = "stddev"
	}
	return &function.Function{
		Name: name, Args: []column.Type{count, count, sum, sum, sum, sum}, Result: t, CanFail: true,
		Device: fmt.Sprintf("numeric_variance($ctx, $1, $2, $3, $4, $5, $6, %d, %d, %t, %d)", LimbDigits, scale, root, t.Scale),
		Eval: func(args []*column.Vector, out *column.Vector) (err error) {
			v := variance{limb: wide.Pow10(LimbDigits).Big(), root: root}
			// The result is worked out twice as large, or four times under the root, and then rounded.
			v.up, v.down = new(big.Int).Lsh(wide.Pow10(int(t.Scale)).Big(), 1), wide.Pow10(int(scale)).Big()
			if v.down.Mul(v.down, v.down); root {
				v.up.Mul(v.up, v.up)
			}
			for row := 0; row < len(out.Int128s) && err == nil; row++ {
				out.Int128s[row], err = v.computeRow(args, row)
			}
			return err
		},
	}
}

// variance holds the scratch values that Variance's body reuses for each row.
type variance struct {
	limb, up, down       *big.Int
	root                 bool
	total, x, y, z, rest big.Int
}

func (v *variance) computeRow(args []*column.Vector, row int) (wide.Int128, error) {
	sum := func(i int) *big.Int {
		if small, fits := args[i].Int128s[row].Int64(); fits {
			return v.x.SetInt64(small)
		}
		return args[i].Int128s[row].Big()
	}
	total, y, count := &v.total, &v.y, v.z.SetInt64(args[1].Ints[row])
	y.Mul(sum(3), v.limb).Add(y, sum(4)).Add(y, sum(4))
	total.Mul(y, v.limb).Add(total, sum(5))
	y.Mul(total, count).Sub(y, total.Mul(sum(2), sum(2)))
	total.Mul(y, v.up)
	y.Mul(count, v.x.SetInt64(args[0].Ints[row]))
	y.QuoRem(total, count.Mul(y, v.down), &v.rest)
	if v.root && y.Sign() > 0 {
		y = v.sqrt(y)
	}
	value, fits := wide.FromBig(y.Add(y, v.z.SetInt64(1)).Rsh(y, 1))
	return checkQuotient(wide.Quotient{Value: value, Fits: fits}, false)
}

// sqrt returns the integer square root by Newton's method, starting just above the float64 root.
func (v *variance) sqrt(square *big.Int) *big.Int {
	approximation, _ := square.Float64()
	fraction, exponent := math.Frexp(math.Sqrt(approximation))
	root, next := &v.x, &v.total
	root.SetUint64(uint64(fraction*0x1p62)+1<<12).Lsh(root, uint(exponent)).Rsh(root, 62)
	for {
		next.QuoRem(square, root, &v.rest)
		if next.Add(next, root).Rsh(next, 1).Cmp(root) >= 0 {
			return root
		}
		root, next = next, root
	}
}

// NewMultiplyAllowingUnderflow is * of doubles, except that it underflows to zero without an error.
func NewMultiplyAllowingUnderflow() *function.Function {
	t := column.Float8.Type()
	return &function.Function{
		Name: "product", Args: []column.Type{t, t}, Result: t, CanFail: true, Device: "float_sum($ctx, $1, $2, $1 * $2)",
		Eval: function.Map2(func(a, b float64) (float64, error) {
			if overflowed(a*b, a, b) {
				return 0, errFloatOverflow
			}
			return a * b, nil
		}),
	}
}

// NewMeanAllowingUnderflow divides a double by a count that is not zero, and underflows without an error.
func NewMeanAllowingUnderflow() *function.Function {
	t := column.Float8.Type()
	return &function.Function{
		Name: "mean", Args: []column.Type{t, column.Int8.Type()}, Result: t, Device: "($1 / (double)$2)",
		Eval: function.MapInfallible2(func(sum float64, count int64) float64 { return sum / float64(count) }),
	}
}
