package wide

import "math/bits"

// IsZero reports whether a is 0.
func (a Int128) IsZero() bool { return a == Int128{} }

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Cmp(Int128{}) }

// Abs returns |a|, wrapping around.
func (a Int128) Abs() Int128 { return a.negatedIf(a.Hi < 0) }

func (a Int128) negatedIf(negate bool) Int128 {
	if negate {
		return a.Neg()
	}
	return a
}

// AddChecked returns a+b, and whether it fits.
func (a Int128) AddChecked(b Int128) (Int128, bool) {
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// SubChecked returns a-b, and whether it fits.
func (a Int128) SubChecked(b Int128) (Int128, bool) {
	difference := a.Sub(b)
	return difference, (a.Hi^b.Hi)&(a.Hi^difference.Hi) >= 0
}

// Mul returns a*b, wrapping around.
func (a Int128) Mul(b Int128) Int128 {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	return Int128{Lo: lo, Hi: int64(hi) + a.Hi*int64(b.Lo) + int64(a.Lo)*b.Hi}
}

// MulChecked returns a*b, and whether its magnitude is below 2^127.
func (a Int128) MulChecked(b Int128) (Int128, bool) {
	x, xFits := a.Int64()
	y, yFits := b.Int64()
	if xFits && yFits {
		return Mul64(x, y), true
	}
	return multiply(a.magnitude(), b.magnitude()).signed(a.Hi^b.Hi < 0)
}

// QuoRem returns a/b and a%b as Go's operators do. It panics if b is 0.
func (a Int128) QuoRem(b Int128) (quotient, remainder Int128) {
	q, r := divide(a.magnitude(), b.magnitude())
	return q.low().negatedIf(a.Hi^b.Hi < 0), r.low().negatedIf(a.Hi < 0)
}

// Quotient is the result of a division.
type Quotient struct {
	// Value is rounded half away from zero.
	Value Int128
	// Exact says that nothing was rounded off, and Fits that Value's magnitude is below 2^127.
	Exact, Fits bool
}

// MulDiv returns a*b/divisor, keeping all 256 bits of the product. It panics if divisor is 0.
func MulDiv(a, b, divisor Int128) Quotient {
	d := divisor.magnitude()
	q, r := divide(multiply(a.magnitude(), b.magnitude()), d)
	if !r.less(d.sub(r)) {
		q = q.add(uint256{1})
	}
	value, fits := q.signed(a.Hi^b.Hi^divisor.Hi < 0)
	return Quotient{Value: value, Exact: r == uint256{}, Fits: fits}
}
