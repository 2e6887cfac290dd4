package wide

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

// randomOperand favors words that are nearly all zeros or all ones, to exercise carries and quotient
// estimates.
func randomOperand(random *rand.Rand) Int128 {
	word := func() uint64 {
		w := [...]uint64{0, 1 << 63, 1 << random.IntN(64), random.Uint64() >> random.IntN(64)}[random.IntN(4)]
		return w ^ -random.Uint64N(2)
	}
	return Int128{Lo: word(), Hi: int64(word())}
}

func TestArithmeticAgreesWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		a, b, c := randomOperand(random), randomOperand(random), randomOperand(random)
		check := func(name string, got Int128, fits bool, expected *big.Int) {
			t.Helper()
			if expected.CmpAbs(Min().Big()) == 0 {
				return
			}
			if exact, wantFits := FromBig(expected); fits != wantFits || fits && (got != exact || got.String() != expected.String()) {
				t.Fatalf("%s of %v, %v, %v = %v (fits: %t), expected %v", name, a, b, c, got, fits, expected)
			}
		}
		sum, fits := a.AddChecked(b)
		check("AddChecked", sum, fits, new(big.Int).Add(a.Big(), b.Big()))
		difference, fits := a.SubChecked(b)
		check("SubChecked", difference, fits, new(big.Int).Sub(a.Big(), b.Big()))
		whole := new(big.Int).Mul(a.Big(), b.Big())
		product, fits := a.MulChecked(b)
		check("MulChecked", product, fits, whole)
		check("Mul", a.Mul(b), fits, whole)
		if c.IsZero() {
			continue
		}
		quotient, remainder := a.QuoRem(c)
		check("quotient", quotient, true, new(big.Int).Quo(a.Big(), c.Big()))
		check("remainder", remainder, true, new(big.Int).Rem(a.Big(), c.Big()))

		ratio, q := new(big.Rat).SetFrac(whole, c.Big()), MulDiv(a, b, c)
		rounded, _ := new(big.Int).SetString(ratio.FloatString(0), 10)
		check("MulDiv", q.Value, q.Fits, rounded)
		if q.Exact != ratio.IsInt() {
			t.Fatalf("MulDiv(%v, %v, %v).Exact = %t", a, b, c, q.Exact)
		}
	}
}

func TestFitsDigits(t *testing.T) {
	for n := range MaxPow10 + 1 {
		limit := Pow10(n)
		if limit.FitsDigits(n) || limit.Neg().FitsDigits(n) || Min().FitsDigits(n) || !From64(1).Sub(limit).FitsDigits(n) {
			t.Errorf("FitsDigits(%d) does not end at %v", n, limit)
		}
	}
}
