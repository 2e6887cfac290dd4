package wide

import (
	"math"
	"math/big"
	"strconv"
)

// MaxPow10 is the exponent of the largest power of ten in an Int128.
const MaxPow10 = 38

var powersOfTen = func() (powers [MaxPow10 + 1]Int128) {
	powers[0] = From64(1)
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1].Mul(From64(10))
	}
	return powers
}()

// Pow10 returns 10^n, for n from 0 to MaxPow10.
func Pow10(n int) Int128 { return powersOfTen[n] }

// FitsDigits reports whether a has at most n decimal digits, for n from 0 to MaxPow10.
func (a Int128) FitsDigits(n int) bool {
	a = a.Abs()
	return a.Hi >= 0 && a.Less(powersOfTen[n])
}

// Append adds a in decimal to dst.
func (a Int128) Append(dst []byte) []byte {
	if small, ok := a.Int64(); ok {
		return strconv.AppendInt(dst, small, 10)
	}
	const lowDigits = 18
	high, low := a.QuoRem(Pow10(lowDigits))
	dst = append(high.Append(dst), make([]byte, lowDigits)...)
	for i, rest := 1, low.Abs().Lo; i <= lowDigits; i, rest = i+1, rest/10 {
		dst[len(dst)-i] = '0' + byte(rest%10)
	}
	return dst
}

func (a Int128) String() string { return string(a.Append(nil)) }

// Float64 returns a to within two units in the last place.
func (a Int128) Float64() float64 {
	if small, ok := a.Int64(); ok {
		return float64(small)
	}
	return math.Ldexp(float64(a.Hi), 64) + float64(a.Lo)
}

// Big returns a as a new big.Int.
func (a Int128) Big() *big.Int {
	v := big.NewInt(a.Hi)
	return v.Lsh(v, 64).Add(v, new(big.Int).SetUint64(a.Lo))
}

// FromBig returns v, and whether its magnitude is below 2^127.
func FromBig(v *big.Int) (Int128, bool) {
	low := new(big.Int).And(v, new(big.Int).SetUint64(math.MaxUint64))
	return Int128{Lo: low.Uint64(), Hi: new(big.Int).Rsh(v, 64).Int64()}, v.BitLen() < 128
}
