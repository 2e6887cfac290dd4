package column

import (
	"math"

	"github.com/gsqld/gsqld/internal/wide"
)

// Range bounds the values of an exact type, as their PhysicalType holds them. Both ends are included.
type Range struct{ Min, Max wide.Int128 }

// IntRange returns the range [low, high].
func IntRange(low, high int64) Range { return Range{wide.From64(low), wide.From64(high)} }

// IsExact reports whether k's values are integers that compare as integers, and so have a Range.
func (k TypeID) IsExact() bool { return k.Physical() == PhysicalInt64 || k == Numeric }

// Range returns a range that holds every value of the exact type t.
func (t Type) Range() Range {
	switch t.ID {
	case Bool:
		return IntRange(0, 1)
	case Int2:
		return IntRange(math.MinInt16, math.MaxInt16)
	case Int4, Date:
		return IntRange(math.MinInt32, math.MaxInt32)
	case OID, XID:
		return IntRange(0, math.MaxUint32)
	case Time:
		return IntRange(0, MicrosPerDay)
	case Numeric:
		return Range{wide.Min(), wide.Max()}
	default:
		return IntRange(math.MinInt64, math.MaxInt64)
	}
}

// Union returns the smallest range that holds r and other.
func (r Range) Union(other Range) Range {
	if other.Min.Less(r.Min) {
		r.Min = other.Min
	}
	if r.Max.Less(other.Max) {
		r.Max = other.Max
	}
	return r
}

// Intersect returns the values in both r and other. Its Max is less than its Min if there are none.
func (r Range) Intersect(other Range) Range {
	if r.Min.Less(other.Min) {
		r.Min = other.Min
	}
	if other.Max.Less(r.Max) {
		r.Max = other.Max
	}
	return r
}

// Clamp returns the bounds of the intersection of r with limits, which must fit in int64, and reports
// whether the intersection is non-empty.
func (r Range) Clamp(limits Range) (low, high int64, ok bool) {
	r = r.Intersect(limits)
	return int64(r.Min.Lo), int64(r.Max.Lo), !r.Max.Less(r.Min)
}

// Contains reports whether all of other lies in r.
func (r Range) Contains(other Range) bool { return r.Union(other) == r }

// Width returns the bytes of the narrowest signed integer that holds r: 1, 2, 4, 8 or 16.
func (r Range) Width() int {
	width := 1
	for bits := max(r.Min.BitLen(), r.Max.BitLen()); width*8 <= bits; {
		width *= 2
	}
	return width
}
