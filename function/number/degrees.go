package number

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// degreeFunctions declares trigonometry in degrees. As in PostgreSQL, each is scaled to be exact at 30, 45, 60
// and 90 degrees. That depends on the last bit of a sine, so they run only on the CPU.
func degreeFunctions() []function.Overload {
	partial := func(name string, eval func(float64) float64) []function.Overload {
		return declare(fixed(function.Function{Result: column.Float8.Type(), CanFail: true, Eval: function.Map1(withDomainCheck(eval))}), repeatParam(1, column.Float8), name)
	}
	atan2 := function.MapInfallible2(func(y, x float64) float64 { return math.Atan2(y, x) / math.Atan(1) * 45 })
	return slices.Concat(
		partial("sind", sind), partial("cosd", cosd),
		partial("tand", func(x float64) float64 { return positiveZero(sind(x) / cosd(x) / (sind(45) / cosd(45))) }),
		partial("cotd", func(x float64) float64 { return positiveZero(cosd(x) / sind(x) / (cosd(45) / sind(45))) }),
		partial("asind", func(x float64) float64 { return math.Copysign(asind(math.Abs(x)), x) }),
		partial("acosd", acosd),
		partial("atand", func(x float64) float64 { return math.Atan(x) / math.Atan(1) * 45 }),
		declare(fixed(function.Function{Result: column.Float8.Type(), Eval: atan2}), repeatParam(2, column.Float8), "atan2d"))
}

func positiveZero(x float64) float64 { return x + 0 }

// halfSine rises from 0 to 0.5 over 30 degrees, and halfVersine over 60.
func halfSine(x float64) float64 { return sin(x*radiansPerDegree) / sin(radiansOf(30)) / 2 }
func halfVersine(x float64) float64 {
	return (1 - cos(x*radiansPerDegree)) / (1 - cos(radiansOf(60))) / 2
}

// radiansOf keeps Go from multiplying constants exactly, which would round differently.
func radiansOf(degrees float64) float64 { return degrees * radiansPerDegree }

// firstQuadrant returns the angle up to 90 degrees that has x's sine and cosine, and their signs.
func firstQuadrant(x float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(math.Abs(x), 360), math.Copysign(1, x), 1
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -1
	}
	return angle, sineSign, cosineSign
}

func sind(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	if angle <= 30 {
		return sign * halfSine(angle)
	}
	return sign * (1 - halfVersine(90-angle))
}

func cosd(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	if angle <= 60 {
		return sign * (1 - halfVersine(angle))
	}
	return sign * halfSine(90-angle)
}

// asind takes an x that is not negative.
func asind(x float64) float64 {
	if x <= 0.5 {
		return math.Asin(x) / math.Asin(0.5) * 30
	}
	return 90 - acosd(x)
}

func acosd(x float64) float64 {
	switch {
	case x < 0:
		return 90 + asind(-x)
	case x <= 0.5:
		return 90 - asind(x)
	default:
		return math.Acos(x) / math.Acos(0.5) * 60
	}
}
