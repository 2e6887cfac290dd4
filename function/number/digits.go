package number

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// digitFunctions are factorial, and the functions on a numeric's scale.
func digitFunctions() []function.Overload {
	one := repeatParam(1, column.Numeric)
	return slices.Concat(
		declare(minScale, one, "min_scale"), declare(displayScale, one, "scale"), declare(trimScale, one, "trim_scale"),
		declare(fixed(function.Function{Result: column.NumericType(0, 0), CanFail: true, Eval: function.Map1(factorial)}), repeatParam(1, column.Int8), "factorial"))
}

func minScale(args []function.Arg) *function.Function {
	scale := int(args[0].Type.Scale)
	needed := func(v wide.Int128) int64 {
		n := scale
		for ; n > 0; n-- {
			if _, rest := v.QuoRem(wide.Pow10(scale - n + 1)); !rest.IsZero() {
				break
			}
		}
		return int64(n)
	}
	return &function.Function{Result: column.Int4.Type(), Eval: function.MapInfallible1(needed), Device: fmt.Sprintf("needed_scale($1, %d)", scale)}
}

// displayScale gives the decimals that a client would see.
func displayScale(args []function.Arg) *function.Function {
	t := args[0].Type
	if t.Trimmed {
		return minScale(args)
	}
	return &function.Function{Result: column.Int4.Type(), Eval: function.MapInfallible1(func(wide.Int128) int64 { return int64(t.Scale) }), Device: fmt.Sprint(t.Scale)}
}

func trimScale(args []function.Arg) *function.Function {
	f := buildIdentity(args)
	f.Result.Precision, f.Result.Trimmed = 0, true
	return f
}

func factorial(n int64) (wide.Int128, error) {
	if n < 0 {
		return wide.Int128{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	}
	product, fits := wide.From64(1), true
	for ; n > 1 && fits; n-- {
		product, fits = product.MulChecked(wide.From64(n))
	}
	return checkQuotient(wide.Quotient{Value: product, Fits: fits}, false)
}
