// Package wide implements signed 128-bit integer arithmetic, with 256-bit intermediate products, for the
// unscaled values of exact decimals.
package wide

import (
	"cmp"
	"math"
	"math/bits"
)

// Int128 is a two's complement integer, laid out as Arrow and the device lay it out.
type Int128 struct {
	Lo uint64
	Hi int64
}

// From64 widens v.
func From64(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// Max returns the largest Int128.
func Max() Int128 { return Int128{Lo: math.MaxUint64, Hi: math.MaxInt64} }

// Min returns the smallest Int128.
func Min() Int128 { return Int128{Hi: math.MinInt64} }

// Int64 returns the low half, and whether that is the whole value.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Add returns a+b, wrapping around.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi + b.Hi + int64(carry)}
}

// Sub returns a-b, wrapping around.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi - b.Hi - int64(borrow)}
}

// Neg returns -a, wrapping around.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Less reports whether a < b.
func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// BitLen returns how many bits a needs besides its sign.
func (a Int128) BitLen() int {
	sign := uint64(a.Hi >> 63)
	if hi := uint64(a.Hi) ^ sign; hi != 0 {
		return 64 + bits.Len64(hi)
	}
	return bits.Len64(a.Lo ^ sign)
}

// Mul64 returns the whole product of a and b.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{Lo: lo, Hi: int64(hi) - a>>63&b - b>>63&a}
}
