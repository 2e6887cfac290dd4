package number

import "math"

// Go's math package often differs in the last digit from the C library, and so from PostgreSQL: its
// log10(1000) is below 3. These functions use double-double arithmetic, about 70 bits, and round once.

// doubleDouble is the unevaluated sum of a float and a much smaller one.
type doubleDouble struct{ high, low float64 }

func twoSum(a, b float64) doubleDouble {
	sum := a + b
	part := sum - a
	return doubleDouble{sum, a - (sum - part) + (b - part)}
}

func (a doubleDouble) add(b doubleDouble) doubleDouble {
	sum := twoSum(a.high, b.high)
	return twoSum(sum.high, sum.low+a.low+b.low)
}

func (a doubleDouble) mul(b doubleDouble) doubleDouble {
	product := float64(a.high * b.high)
	return twoSum(product, math.FMA(a.high, b.high, -product)+(a.high*b.low+a.low*b.high))
}

func timesLn2(n float64) doubleDouble {
	return doubleDouble{0.6931471805599453, 2.3190468138462996e-17}.mul(doubleDouble{high: n})
}

// expm1 returns e^x - 1 for |x| up to ln(2)/2, from the series for x/32.
func expm1(x doubleDouble) doubleDouble {
	x = doubleDouble{x.high / 32, x.low / 32}
	h := x.high
	tail := h * h * h * (1.0/6 + h*(1.0/24+h*(1.0/120+h*(1.0/720+h*(1.0/5040+h*(1.0/40320+h/362880))))))
	e := x.add(x.mul(doubleDouble{h / 2, x.low / 2}).add(doubleDouble{high: tail}))
	for range 5 {
		e = e.mul(e.add(doubleDouble{high: 2}))
	}
	return e
}

// maxExpArgument exceeds the magnitude of the logarithm of every positive float.
const maxExpArgument = 800

func exp(x doubleDouble) float64 {
	if !(math.Abs(x.high) < maxExpArgument) {
		return math.Exp(x.high)
	}
	binaryExponent := math.Round(x.high / math.Ln2)
	return math.Ldexp(expm1(x.add(timesLn2(-binaryExponent))).add(doubleDouble{high: 1}).high, int(binaryExponent))
}

// ln corrects Go's logarithm of a positive, finite x by one step of Newton's method.
func ln(x float64) doubleDouble {
	fraction, binaryExponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, binaryExponent = fraction*2, binaryExponent-1
	}
	approximation := math.Log(fraction)
	correction := expm1(doubleDouble{high: -approximation}).mul(doubleDouble{high: fraction}).add(doubleDouble{high: fraction - 1})
	return timesLn2(float64(binaryExponent)).add(twoSum(approximation, correction.high))
}

func naturalLog(x float64) float64 { return ln(x).high }

func commonLog(x float64) float64 {
	return ln(x).mul(doubleDouble{0.4342944819032518, 1.098319650216765e-17}).high
}

func pow(base, exponent float64) float64 {
	approximation := math.Pow(base, exponent)
	if exponent == 2 || !isFiniteNonzero(base) || !isFiniteNonzero(approximation) || math.Abs(base) == 1 {
		return approximation
	}
	return math.Copysign(exp(ln(math.Abs(base)).mul(doubleDouble{high: exponent})), approximation)
}

// sincos keeps its digits near the multiples of pi/2, where Go's loses them.
func sincos(x float64) (sin, cos float64) {
	quarters := math.Round(x / (math.Pi / 2))
	if quarters == 0 || !(math.Abs(quarters) < 1e15) {
		return math.Sincos(x)
	}
	rest := doubleDouble{high: x}
	for _, part := range [...]float64{1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33} {
		rest = rest.add(doubleDouble{high: part}.mul(doubleDouble{high: -quarters}))
	}
	sin, cos = math.Sincos(rest.high)
	sin, cos = sin+rest.low*cos, cos-rest.low*sin
	for range int64(quarters) & 3 {
		sin, cos = cos, -sin
	}
	return sin, cos
}

func sin(x float64) float64 {
	s, _ := sincos(x)
	return s
}

func cos(x float64) float64 {
	_, c := sincos(x)
	return c
}

func tan(x float64) float64 {
	s, c := sincos(x)
	return s / c
}
