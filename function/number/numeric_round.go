package number

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// roundingMode is a way to drop digits. The values are the names of numeric.cuh.
type roundingMode string

const (
	halfAway   roundingMode = "ROUND_HALF_AWAY"
	towardZero roundingMode = "ROUND_TOWARD_ZERO"
	downward   roundingMode = "ROUND_DOWNWARD"
	upward     roundingMode = "ROUND_UPWARD"
)

func numericRoundings() []function.Overload {
	one, withPlaces := repeatParam(1, column.Numeric), []column.TypeID{column.Numeric, column.Int4}
	return slices.Concat(
		declare(halfAway.toInteger, one, "round"),
		declare(towardZero.toInteger, one, "trunc"),
		declare(downward.toInteger, one, "floor"),
		declare(upward.toInteger, one, "ceil", "ceiling"),
		declare(halfAway.toPlaces, withPlaces, "round"),
		declare(towardZero.toPlaces, withPlaces, "trunc"),
	)
}

// divide returns v/unit, for a positive unit.
func (r roundingMode) divide(v, unit wide.Int128) wide.Int128 {
	quotient, rest := v.QuoRem(unit)
	sign := rest.Sign()
	if r == halfAway && !rest.Abs().Less(unit.Sub(rest.Abs())) || r == downward && sign < 0 || r == upward && sign > 0 {
		return quotient.Add(wide.From64(int64(sign)))
	}
	return quotient
}

func (r roundingMode) toInteger(args []function.Arg) *function.Function {
	unit := wide.Pow10(int(args[0].Type.Scale))
	round := func(v wide.Int128) wide.Int128 { return r.divide(v, unit) }
	device := fmt.Sprintf("round_quotient($1, %s, %s)", formatDeviceLiteral(unit), r)
	return &function.Function{
		Result: column.NumericType(0, 0), Eval: function.MapInfallible1(round), Device: device, Unchecked: device,
		ResultRange: endpointBounds(func(v wide.Int128) (wide.Int128, error) { return round(v), nil }),
	}
}

// toPlaces gives a result with as many decimals as a constant asks for. If they vary from row to
// row, the result keeps its scale and hides the zeros.
func (r roundingMode) toPlaces(args []function.Arg) *function.Function {
	from, places := args[0].Type, args[1].Const
	t := column.Type{ID: column.Numeric, Scale: from.Scale, Rounded: from.Rounded, Trimmed: true}
	if places != nil {
		t = column.NumericType(0, int(min(max(places.Int, 0), column.MaxDigits)))
	}
	round := func(v wide.Int128, places int64) (wide.Int128, error) {
		kept := min(places, int64(from.Scale))
		if int64(from.Scale)-kept > column.MaxDigits {
			return wide.Int128{}, nil
		}
		v = r.divide(v, wide.Pow10(int(int64(from.Scale)-kept)))
		v, fits := v.MulChecked(wide.Pow10(int(int64(t.Scale) - kept)))
		return checkQuotient(wide.Quotient{Value: v, Fits: fits}, false)
	}
	f := function.Function{
		Result: t, CanFail: r == halfAway, Eval: function.Map2(round),
		Device: fmt.Sprintf("round_to_places($ctx, $1, %d, $2, %d, %s)", from.Scale, t.Scale, r),
	}
	if places == nil {
		return &f
	}
	f.ResultRange = endpointBounds(func(v wide.Int128) (wide.Int128, error) { return round(v, places.Int) })
	if places.Int >= 0 && t.Scale <= from.Scale {
		f.Unchecked = fmt.Sprintf("round_quotient($1, %s, %s)", formatDeviceLiteral(wide.Pow10(int(from.Scale-t.Scale))), r)
	}
	return deriveCanFail(args, f)
}
