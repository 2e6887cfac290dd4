package number

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

const radiansPerDegree = math.Pi / 180

func floatFunctions() []function.Overload {
	var overloads []function.Overload
	add := func(params int, f function.Function, names ...string) {
		f.Result = column.Float8.Type()
		overloads = slices.Concat(overloads, declare(fixed(f), repeatParam(params, column.Float8), names...))
	}
	safe := func(eval func(float64) float64, device string, names ...string) {
		add(1, function.Function{Eval: function.MapInfallible1(eval), Device: device}, names...)
	}
	checked := func(eval func(float64) (float64, error), device string, names ...string) {
		add(1, function.Function{CanFail: true, Eval: function.Map1(eval), Device: device}, names...)
	}
	partial := func(eval func(float64) float64, device, name string) {
		checked(withDomainCheck(eval), "within_domain($ctx, $1, "+device+")", name)
	}

	safe(math.Ceil, "MATH(ceil)($1)", "ceil", "ceiling")
	safe(math.Floor, "MATH(floor)($1)", "floor")
	safe(math.RoundToEven, "MATH(rint)($1)", "round")
	safe(math.Trunc, "MATH(trunc)($1)", "trunc")
	safe(floatSign, "(double)(($1 > 0) - ($1 < 0))", "sign")

	checked(floatSqrt, "float_sqrt($ctx, $1)", "sqrt", "|/")
	safe(math.Cbrt, "MATH(cbrt)($1)", "cbrt", "||/")
	checked(floatExp, "float_exp($ctx, $1)", "exp")
	checked(floatLog(naturalLog), "MATH(log)(log_argument($ctx, $1))", "ln")
	checked(floatLog(commonLog), "MATH(log10)(log_argument($ctx, $1))", "log", "log10")
	add(2, function.Function{CanFail: true, Eval: function.Map2(floatPower), Device: "float_power($ctx, $1, $2)"}, "^", "power", "pow")

	checked(degrees, "float_quotient($ctx, $1, RADIANS_PER_DEGREE)", "degrees")
	checked(radians, "float_product($ctx, $1, RADIANS_PER_DEGREE)", "radians")
	partial(sin, "MATH(sin)($1)", "sin")
	partial(cos, "MATH(cos)($1)", "cos")
	partial(tan, "MATH(tan)($1)", "tan")
	partial(func(v float64) float64 { return 1 / tan(v) }, "1 / MATH(tan)($1)", "cot")
	partial(math.Asin, "MATH(asin)($1)", "asin")
	partial(math.Acos, "MATH(acos)($1)", "acos")
	safe(math.Atan, "MATH(atan)($1)", "atan")
	add(2, function.Function{Eval: function.MapInfallible2(math.Atan2), Device: "MATH(atan2)($1, $2)"}, "atan2")
	safe(math.Sinh, "MATH(sinh)($1)", "sinh")
	safe(math.Cosh, "MATH(cosh)($1)", "cosh")
	safe(math.Tanh, "MATH(tanh)($1)", "tanh")
	safe(math.Asinh, "MATH(asinh)($1)", "asinh")
	partial(math.Acosh, "MATH(acosh)($1)", "acosh")
	partial(math.Atanh, "MATH(atanh)($1)", "atanh")

	add(0, function.Function{Eval: generate(func() float64 { return math.Pi }), Device: "3.141592653589793"}, "pi")
	add(0, function.Function{Volatile: true, Eval: generate(rand.Float64), Device: "random_fraction()"}, "random")
	return overloads
}

func generate(next func() float64) function.Body {
	return func(_ []*column.Vector, out *column.Vector) error {
		for i := range out.Floats {
			out.Floats[i] = next()
		}
		return nil
	}
}

// withDomainCheck wraps f to fail where it returns NaN for an argument that is not NaN.
func withDomainCheck(f func(float64) float64) func(float64) (float64, error) {
	return func(v float64) (float64, error) {
		result := f(v)
		if math.IsNaN(result) && !math.IsNaN(v) {
			return 0, errOutsideDomain
		}
		return result, nil
	}
}

// checkFloatRange returns an overflow or underflow error if result is infinite or zero although
// expectFiniteNonzero is set.
func checkFloatRange(result float64, expectFiniteNonzero bool) (float64, error) {
	switch {
	case expectFiniteNonzero && isInf(result):
		return 0, errFloatOverflow
	case expectFiniteNonzero && result == 0:
		return 0, errFloatUnderflow
	default:
		return result, nil
	}
}

func isFiniteNonzero(v float64) bool { return v != 0 && isFinite(v) }

func degrees(v float64) (float64, error) {
	return checkFloatRange(v/radiansPerDegree, isFiniteNonzero(v))
}
func radians(v float64) (float64, error) {
	return checkFloatRange(v*radiansPerDegree, isFiniteNonzero(v))
}

func floatSign(v float64) float64 { return float64(column.BoolInt(v > 0) - column.BoolInt(v < 0)) }

func floatSqrt(v float64) (float64, error) {
	if v < 0 {
		return 0, errNegativeRoot
	}
	return math.Sqrt(v), nil
}

func floatExp(v float64) (float64, error) {
	return checkFloatRange(exp(doubleDouble{high: v}), isFinite(v))
}

func floatLog(log func(float64) float64) func(float64) (float64, error) {
	return func(v float64) (float64, error) {
		switch {
		case v == 0:
			return 0, errZeroLog
		case v < 0:
			return 0, errNegativeLog
		case !isFinite(v):
			return v, nil
		default:
			return log(v), nil
		}
	}
}

func floatPower(base, exponent float64) (float64, error) {
	switch {
	case base == 0 && exponent < 0:
		return 0, errZeroPower
	case base < 0 && math.Floor(exponent) < exponent:
		return 0, errComplexPower
	default:
		return checkFloatRange(pow(base, exponent), isFiniteNonzero(base) && isFinite(exponent))
	}
}
