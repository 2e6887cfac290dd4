package number

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

func floatToFloat(to column.Type) *function.Function {
	if to.ID == column.Float8 {
		return &function.Function{Monotone: true, Eval: function.MapInfallible1(func(v float64) float64 { return v }), Device: "(double)$1"}
	}
	return &function.Function{
		CanFail: true, Monotone: true, Device: "representable($ctx, (float)$1, is_ordinary($1))",
		Eval: function.Map1(func(v float64) (float64, error) { return checkFloatRange(float64(float32(v)), isFiniteNonzero(v)) }),
	}
}

func floatToInteger(n integerType) *function.Function {
	least := float64(n.minValue())
	return &function.Function{
		CanFail: true, Monotone: true, Device: fmt.Sprintf("float_to_integer<%s>($ctx, $1, %s)", n.device, n.fault),
		Eval: function.Map1(func(v float64) (int64, error) {
			if v = math.RoundToEven(v); least <= v && v < -least {
				return int64(v), nil
			}
			return 0, n.overflow()
		}),
	}
}

// floatToNumeric rounds to 6 significant digits for a real and 15 for a double, as PostgreSQL does.
func floatToNumeric(from, to column.Type) *function.Function {
	lossless, read := to.IsUnconstrainedNumeric(), to
	read.Rounded = !lossless
	return &function.Function{
		CanFail: true, Monotone: true,
		Device: fmt.Sprintf("float_to_numeric($ctx, $1, %d, %d, %d, %t, %s)", pgcodec.ReliableDigits(from.ID), to.Digits(), to.Scale, lossless, getOverflowFault(to).Name),
		Eval: function.Map1(func(v float64) (wide.Int128, error) {
			if !isFinite(v) {
				return wide.Int128{}, errNotFinite
			}
			parsed, err := pgcodec.Parse(read, pgcodec.FormatReliableDigits(v, from.ID), nil)
			return parsed.Int128, err
		}),
	}
}

// exactToFloat gives the nearest float. No numeric is too large or too small for a real.
func exactToFloat(from, to column.Type) *function.Function {
	if to.ID == column.Float4 {
		return nearestFloat[float32](from, to.ID, "float", 24, 10)
	}
	return nearestFloat[float64](from, to.ID, "double", 53, 22)
}

// nearestFloat divides in T where both operands are exact in it: integers of up to mantissaBits,
// and powers of ten up to exactPower.
func nearestFloat[T float](from column.Type, to column.TypeID, device string, mantissaBits int, exactPower uint8) *function.Function {
	if from.ID.IsInteger() {
		return &function.Function{Monotone: true, Eval: function.MapInfallible1(func(v int64) float64 { return float64(T(v)) }), Device: "(" + device + ")$1"}
	}
	if from.Scale > exactPower {
		mantissaBits = 0
	}
	unit, exponent := T(math.Pow10(int(from.Scale))), fmt.Sprintf("e-%d", from.Scale)
	return &function.Function{
		Monotone: true,
		Device:   fmt.Sprintf("numeric_to_float<%s>($1, %d, %d, 1e%d)", device, from.Scale, mantissaBits, from.Scale),
		Eval: function.MapInfallible1(func(v wide.Int128) float64 {
			if v.BitLen() < mantissaBits {
				return float64(T(int64(v.Lo)) / unit)
			}
			nearest, _ := strconv.ParseFloat(v.String()+exponent, to.FloatBits())
			return nearest
		}),
	}
}
