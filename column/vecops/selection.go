package vecops

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// SelectAll returns the selection vector 0, 1, ..., rowCount-1, reusing buffer.
func SelectAll(buffer []int32, rowCount int) []int32 {
	buffer = sliceutil.Resize(buffer, rowCount)
	for i := range buffer {
		buffer[i] = int32(i)
	}
	return buffer
}

// SelectFlags returns the selection vector of the rows whose flag equals value, reusing buffer.
func SelectFlags(buffer []int32, flags []bool, value bool) []int32 {
	buffer = sliceutil.Resize(buffer, len(flags))
	n := 0
	for i, flag := range flags {
		buffer[n] = int32(i)
		n += BoolToInt(flag == value)
	}
	return buffer[:n]
}

// RemoveNulls removes from selection, in place, the rows where v is NULL.
func RemoveNulls(selection []int32, v *column.Vector) []int32 {
	nulls := v.Nulls
	if len(nulls) == 0 {
		return selection
	}
	n := 0
	for _, row := range selection {
		selection[n] = row
		n += BoolToInt(!nulls[row])
	}
	return selection[:n]
}

// SelectBetween returns the selection vector of each i for which values[rowIndexes[i]] is in
// [low, high]. A nil rowIndexes is the identity. The result overwrites buffer, whose length is the
// input row count.
func SelectBetween[T Integer](buffer []int32, values []T, rowIndexes []int32, low, high int64) []int32 {
	n, span := 0, uint64(high-low)
	if rowIndexes == nil {
		for i, value := range values[:len(buffer)] {
			buffer[n] = int32(i)
			n += BoolToInt(uint64(int64(value)-low) <= span)
		}
	}
	for i, row := range rowIndexes {
		buffer[n] = int32(i)
		n += BoolToInt(uint64(int64(values[row])-low) <= span)
	}
	return buffer[:n]
}

// FilterRange returns the selection vector of the non-NULL values of v, which has an exact type, that
// are in allowed. The result overwrites buffer, whose length is that of v.
func FilterRange(buffer []int32, v *column.Vector, allowed column.Range) []int32 {
	if low, high, ok := allowed.Clamp(column.Int8.Type().Range()); ok && v.Type.Physical() == column.PhysicalInt64 {
		return RemoveNulls(SelectBetween(buffer, v.Ints, nil, low, high), v)
	}
	n := 0
	for i, value := range v.Int128s {
		buffer[n] = int32(i)
		n += BoolToInt(!value.Less(allowed.Min) && !allowed.Max.Less(value))
	}
	return RemoveNulls(buffer[:n], v)
}
