package number

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

func isNumber(k column.TypeID) bool { return column.Int2 <= k && k <= column.Float8 }

func findCast(_ *function.Env, from, to column.Type) (*function.Function, function.CastContext) {
	switch {
	case isNumber(from.ID) && isNumber(to.ID) && from.ID <= to.ID:
		return numberCast(from, to), function.Implicit
	case isNumber(from.ID) && isNumber(to.ID):
		return numberCast(from, to), function.Assignment
	case from.ID == column.Bool && to.ID == column.Int4:
		return newRescaleCast(to, from).function(), function.Explicit
	case from.ID == column.Int4 && to.ID == column.Bool:
		return &function.Function{
			Eval: function.MapInfallible1(func(v int64) int64 { return column.BoolInt(v != 0) }), Device: "($1 != 0)",
		}, function.Explicit
	case (isNumber(from.ID) || from.ID == column.Bool) && to.ID == column.Text:
		return toText(from), function.Assignment
	case from.ID.IsText() && (isNumber(to.ID) || to.ID == column.Bool):
		return newCastFromText(to), function.Explicit
	default:
		return nil, function.Explicit
	}
}

func numberCast(from, to column.Type) *function.Function {
	switch {
	case from.ID.IsExact() && to.ID.IsExact():
		return newRescaleCast(to, from).function()
	case from.ID.IsExact():
		return exactToFloat(from, to)
	case to.ID == column.Numeric:
		return floatToNumeric(from, to)
	case to.ID.IsInteger():
		return floatToInteger(integers[to.ID])
	default:
		return floatToFloat(to)
	}
}

// rescaleCast is a cast between exact types.
type rescaleCast struct {
	from, to column.Type
	// shift is the number of decimals gained, and unit is 10^|shift|.
	shift int
	unit  wide.Int128
	// lossless makes it an error to drop a digit other than 0.
	lossless bool
	valid    column.Range
}

func newRescaleCast(to, from column.Type) *rescaleCast {
	shift := int(to.Scale) - int(from.Scale)
	return &rescaleCast{
		from: from, to: to, shift: shift, unit: wide.Pow10(max(shift, -shift)), valid: getValidRange(to),
		lossless: shift < 0 && to.IsUnconstrainedNumeric(),
	}
}

func (r *rescaleCast) apply(v wide.Int128) (wide.Int128, error) {
	fits := true
	switch {
	case r.lossless:
		return checkQuotient(wide.MulDiv(v, wide.From64(1), r.unit), true)
	case r.shift < 0:
		v = halfAway.divide(v, r.unit)
	default:
		v, fits = v.MulChecked(r.unit)
	}
	if !fits || v.Less(r.valid.Min) || r.valid.Max.Less(v) {
		return v, getOverflowFault(r.to).Err
	}
	return v, nil
}

func (r *rescaleCast) function() *function.Function {
	unit := formatDeviceLiteral(r.unit)
	if r.lossless {
		return &function.Function{
			CanFail: true, Monotone: true, Eval: r.body(r.apply), Device: "exact_quotient($ctx, $1, " + unit + ")",
		}
	}
	f := deriveCanFail([]function.Arg{{Type: r.from}}, function.Function{Monotone: true, Eval: r.body(r.apply), ResultRange: endpointBounds(r.apply)})
	f.BinaryCoercible = !f.CanFail && r.shift == 0 && r.from.Physical() == r.to.Physical()
	fit := func(value string, valid column.Range) string {
		if !f.CanFail {
			return value
		}
		return fmt.Sprintf("fit_within($ctx, %s, %s, %s, %s)", value, formatDeviceLiteral(valid.Min), formatDeviceLiteral(valid.Max), getOverflowFault(r.to).Name)
	}
	switch {
	case r.shift < 0:
		f.Unchecked = fmt.Sprintf("round_quotient($1, %s, %s)", unit, halfAway)
		f.Device = fit(f.Unchecked, r.valid)
	case r.shift > 0:
		f.Unchecked = "($1 * ($T)" + unit + ")"
		f.Device = "((i128)" + fit("$1", r.getSafeInputRange()) + " * " + unit + ")"
	default:
		f.Unchecked, f.Device = "$1", fit("$1", r.valid)
	}
	return f
}

// getSafeInputRange returns the values that can gain decimals without overflow.
func (r *rescaleCast) getSafeInputRange() column.Range {
	largest, _ := r.valid.Max.QuoRem(r.unit)
	return column.Range{Min: largest.Neg(), Max: largest}
}

// body lifts a function on wide values to the physical types of the two types.
func (r *rescaleCast) body(f func(wide.Int128) (wide.Int128, error)) function.Body {
	narrow := func(v wide.Int128) (int64, error) {
		v, err := f(v)
		return int64(v.Lo), err
	}
	switch fromWide, toWide := r.from.ID == column.Numeric, r.to.ID == column.Numeric; {
	case fromWide && toWide:
		return function.Map1(f)
	case fromWide:
		return function.Map1(narrow)
	case toWide:
		return function.Map1(func(v int64) (wide.Int128, error) { return f(wide.From64(v)) })
	default:
		return function.Map1(func(v int64) (int64, error) { return narrow(wide.From64(v)) })
	}
}
