package accumulator

import (
	"math"
	"math/bits"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// The state of a sum is wider than its result, so that overflow does not depend on the order in which
// workers add.

func newSum(t column.Type) Accumulator {
	switch {
	case t.ID == column.Interval:
		return &intervalSum{}
	case t.Physical() == column.PhysicalFloat64:
		return &floatSum{}
	default:
		return &exactSum{}
	}
}

// exactSum sums bigints or numerics.
type exactSum struct{ groupStates[exactTotal] }

// exactTotal is a 192-bit integer.
type exactTotal struct {
	low, middle, high uint64
	hasValue          bool
}

func (t *exactTotal) add(low, middle, high uint64) { *t = t.plus(low, middle, high) }

func (t exactTotal) plus(low, middle, high uint64) exactTotal {
	low, carry := bits.Add64(t.low, low, 0)
	middle, carry = bits.Add64(t.middle, middle, carry)
	high, _ = bits.Add64(t.high, high, carry)
	return exactTotal{low, middle, high, true}
}

func (s *exactSum) Update(groups []int32, values *column.Vector) {
	totals := s.states
	if len(totals) == 1 && len(groups) > 0 {
		totals[0].add(sumVector(values))
		return
	}
	for i, value := range values.Ints {
		totals[groups[i]].add(uint64(value), uint64(value>>63), uint64(value>>63))
	}
	for i, value := range values.Int128s {
		totals[groups[i]].add(value.Lo, uint64(value.Hi), uint64(value.Hi>>63))
	}
}

// sumVector returns the sum of all values, which it accumulates in registers.
func sumVector(values *column.Vector) (low, middle, high uint64) {
	var total exactTotal
	for _, value := range values.Ints {
		total = total.plus(uint64(value), uint64(value>>63), uint64(value>>63))
	}
	for _, value := range values.Int128s {
		total = total.plus(value.Lo, uint64(value.Hi), uint64(value.Hi>>63))
	}
	return total.low, total.middle, total.high
}

func (s *exactSum) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	sourceStates := source.(*exactSum).states
	for i, group := range groups {
		if other := &sourceStates[sourceGroups[i]]; other.hasValue {
			s.states[group].add(other.low, other.middle, other.high)
		}
	}
}

func (s *exactSum) Finalize(out *column.Vector) error {
	for group, state := range s.states {
		total := wide.Int128{Lo: state.low, Hi: int64(state.middle)}
		total64, fitsInt64 := total.Int64()
		switch {
		case !state.hasValue:
			setNull(out, group)
		case out.Type.ID != column.Numeric && !fitsInt64:
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")
		case out.Type.ID != column.Numeric:
			out.Ints[group] = total64
		case state.high != uint64(total.Hi>>63) || !fitsInt64 && !total.FitsDigits(column.MaxDigits):
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
		default:
			out.Int128s[group] = total
		}
	}
	return nil
}

type floatSum struct{ groupStates[floatTotal] }

// floatTotal sums infinities and NaNs separately, to distinguish them from an overflow.
type floatTotal struct {
	finite, nonFinite float64
	hasValue          bool
}

func (t *floatTotal) add(finite, nonFinite float64) {
	if t.hasValue { // starting from 0 would lose the sign of a sum of -0
		finite += t.finite
	}
	t.finite, t.nonFinite, t.hasValue = finite, t.nonFinite+nonFinite, true
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

func (s *floatSum) Update(groups []int32, values *column.Vector) {
	for i, value := range values.Floats {
		if isFinite(value) {
			s.states[groups[i]].add(value, 0)
		} else {
			s.states[groups[i]].add(0, value)
		}
	}
}

func (s *floatSum) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	sourceStates := source.(*floatSum).states
	for i, group := range groups {
		if other := sourceStates[sourceGroups[i]]; other.hasValue {
			s.states[group].add(other.finite, other.nonFinite)
		}
	}
}

func (s *floatSum) Finalize(out *column.Vector) error {
	for group, state := range s.states {
		switch {
		case !state.hasValue:
			setNull(out, group)
		case state.nonFinite != 0:
			out.Floats[group] = state.nonFinite
		case !isFinite(state.finite):
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
		default:
			out.Floats[group] = state.finite
		}
	}
	return nil
}

type intervalSum struct{ groupStates[intervalTotal] }

type intervalTotal struct {
	months, days, micros wide.Int128
	hasValue             bool
}

func (t *intervalTotal) add(months, days, micros wide.Int128) {
	*t = intervalTotal{t.months.Add(months), t.days.Add(days), t.micros.Add(micros), true}
}

func (s *intervalSum) Update(groups []int32, values *column.Vector) {
	for i, value := range values.Int128s {
		span := column.UnpackInterval(value)
		s.states[groups[i]].add(wide.From64(int64(span.Months)), wide.From64(int64(span.Days)), wide.From64(span.Micros))
	}
}

func (s *intervalSum) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	sourceStates := source.(*intervalSum).states
	for i, group := range groups {
		if other := sourceStates[sourceGroups[i]]; other.hasValue {
			s.states[group].add(other.months, other.days, other.micros)
		}
	}
}

func (s *intervalSum) Finalize(out *column.Vector) error {
	for group, state := range s.states {
		switch {
		case !state.hasValue:
			setNull(out, group)
		case state.months.BitLen() >= 32 || state.days.BitLen() >= 32 || state.micros.BitLen() >= 64:
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
		default:
			span := column.IntervalValue{Months: int32(state.months.Lo), Days: int32(state.days.Lo), Micros: int64(state.micros.Lo)}
			out.Int128s[group] = span.Pack()
		}
	}
	return nil
}
