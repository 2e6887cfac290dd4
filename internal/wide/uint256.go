package wide

import "math/bits"

// uint256 is an unsigned integer, lowest word first.
type uint256 [4]uint64

func (a Int128) magnitude() uint256 {
	a = a.Abs()
	return uint256{a.Lo, uint64(a.Hi)}
}

func (a uint256) low() Int128 { return Int128{Lo: a[0], Hi: int64(a[1])} }

func (a uint256) signed(negative bool) (Int128, bool) {
	return a.low().negatedIf(negative), a[3]|a[2]|a[1]>>63 == 0
}

func (a uint256) add(b uint256) uint256 {
	var carry uint64
	for i := range a {
		a[i], carry = bits.Add64(a[i], b[i], carry)
	}
	return a
}

func (a uint256) sub(b uint256) uint256 {
	var borrow uint64
	for i := range a {
		a[i], borrow = bits.Sub64(a[i], b[i], borrow)
	}
	return a
}

func (a uint256) less(b uint256) bool {
	i := len(a) - 1
	for i > 0 && a[i] == b[i] {
		i--
	}
	return a[i] < b[i]
}

// multiply returns the product of two numbers below 2^128.
func multiply(a, b uint256) uint256 {
	h00, l00 := bits.Mul64(a[0], b[0])
	h01, l01 := bits.Mul64(a[0], b[1])
	h10, l10 := bits.Mul64(a[1], b[0])
	h11, l11 := bits.Mul64(a[1], b[1])
	return uint256{l00, h00, l11, h11}.add(uint256{0, l01, h01}).add(uint256{0, l10, h10})
}

// divide is long division, a word at a time, by a divisor below 2^128.
func divide(n, d uint256) (q, r uint256) {
	if d[1] == 0 {
		for i := len(n) - 1; i >= 0; i-- {
			if r[0] == 0 && n[i] < d[0] {
				r[0] = n[i]
			} else {
				q[i], r[0] = bits.Div64(r[0], n[i], d[0])
			}
		}
		return q, r
	}
	// With the divisor's top bit set, its top word gives each quotient word to within 2.
	shift := uint(bits.LeadingZeros64(d[1]))
	d = uint256{d[0] << shift, d[1]<<shift | d[0]>>(64-shift)}
	r = uint256{n[3]<<shift | n[2]>>(64-shift), n[3] >> (64 - shift)}
	for i := 2; i >= 0; i-- {
		r = uint256{n[i] << shift, r[0], r[1]}
		if i > 0 {
			r[0] |= n[i-1] >> (64 - shift)
		}
		q[i] = ^uint64(0)
		if r[2] < d[1] {
			q[i], _ = bits.Div64(r[2], r[1], d[1])
		}
		product := multiply(uint256{q[i]}, d)
		for r.less(product) {
			q[i]--
			product = product.sub(d)
		}
		r = r.sub(product)
	}
	return q, uint256{r[0]>>shift | r[1]<<(64-shift), r[1] >> shift}
}
