package column

import (
	"cmp"
	"strings"

	"github.com/gsqld/gsqld/internal/wide"
)

// Value is one SQL value. The field of its type's PhysicalType holds it.
type Value struct {
	Type   Type
	Null   bool
	Int    int64
	Float  float64
	Int128 wide.Int128
	Str    string
}

// Null returns the NULL of type t.
func Null(t Type) Value { return Value{Type: t, Null: true} }

// IntValue returns v as a value of a type in PhysicalInt64.
func IntValue(k TypeID, v int64) Value { return Value{Type: k.Type(), Int: v} }

// TextValue returns s as text.
func TextValue(s string) Value { return Value{Type: Text.Type(), Str: s} }

// BoolValue returns b as a boolean.
func BoolValue(b bool) Value { return IntValue(Bool, BoolInt(b)) }

// BoolInt returns b in PhysicalInt64.
func BoolInt(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Compare orders two values of one type, neither of them NULL.
func Compare(a, b Value) int {
	switch {
	case a.Type.ID == Interval:
		return UnpackInterval(a.Int128).Length().Cmp(UnpackInterval(b.Int128).Length())
	case a.Type.Physical() == PhysicalInt64:
		return cmp.Compare(a.Int, b.Int)
	case a.Type.Physical() == PhysicalFloat64:
		return CompareFloats(a.Float, b.Float)
	case a.Type.Physical() == PhysicalInt128:
		return a.Int128.Cmp(b.Int128)
	default:
		return strings.Compare(a.Str, b.Str)
	}
}

// CompareFloats orders floats as PostgreSQL does: NaN equals itself and follows infinity.
func CompareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

// IntervalValue is an interval's three fields.
type IntervalValue struct {
	Months, Days int32
	Micros       int64
}

// MicrosPerDay is the length of a day in which the clocks do not change.
const MicrosPerDay = 86_400_000_000

// Pack returns the interval in PhysicalInt128.
func (s IntervalValue) Pack() wide.Int128 {
	return wide.Int128{Lo: uint64(s.Micros), Hi: int64(s.Months)<<32 | int64(uint32(s.Days))}
}

// UnpackInterval undoes Pack.
func UnpackInterval(v wide.Int128) IntervalValue {
	return IntervalValue{Months: int32(v.Hi >> 32), Days: int32(v.Hi), Micros: int64(v.Lo)}
}

// Length returns the microseconds by which intervals are compared and hashed: a month is 30 days.
func (s IntervalValue) Length() wide.Int128 {
	return wide.Mul64(int64(s.Months)*30+int64(s.Days), MicrosPerDay).Add(wide.From64(s.Micros))
}
