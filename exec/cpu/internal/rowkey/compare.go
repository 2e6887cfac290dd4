package rowkey

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// CompareRows returns, for each i, whether row aRows[i] of a differs from row bRows[i] of b in any
// column. It reuses buffer.
func CompareRows(buffer []bool, a []*column.Vector, aRows []int32, b []*column.Vector, bRows []int32) []bool {
	mismatches := sliceutil.ResizeZeroed(buffer, len(aRows))
	for k := range a {
		MarkMismatches(mismatches, a[k], aRows, b[k], bRows)
	}
	return mismatches
}

// MarkMismatches sets mismatches[i] where row aRows[i] of a differs from row bRows[i] of b. It clears no flag.
func MarkMismatches(mismatches []bool, a *column.Vector, aRows []int32, b *column.Vector, bRows []int32) {
	switch physicalType := a.Type.Physical(); {
	case physicalType == column.PhysicalInt64:
		markUnequal(mismatches, a.Ints, a.Nulls, aRows, b.Ints, b.Nulls, bRows)
	case physicalType == column.PhysicalString:
		if len(b.Strings) > PrefetchThreshold {
			prefetchComparedStrings(a, aRows, b, bRows)
		}
		markUnequal(mismatches, a.Strings, a.Nulls, aRows, b.Strings, b.Nulls, bRows)
	case physicalType == column.PhysicalInt128 && a.Type.ID != column.Interval:
		markUnequal(mismatches, a.Int128s, a.Nulls, aRows, b.Int128s, b.Nulls, bRows)
	default:
		for i, row := range aRows {
			mismatches[i] = mismatches[i] || !equalNormalized(a, int(row), b, int(bRows[i]))
		}
	}
}

func markUnequal[T column.Element](mismatches []bool, a []T, aNulls []bool, aRows []int32, b []T, bNulls []bool, bRows []int32) {
	bRows = bRows[:len(aRows)]
	if len(aNulls) == 0 && len(bNulls) == 0 {
		for i, row := range aRows {
			if a[row] != b[bRows[i]] {
				mismatches[i] = true
			}
		}
		return
	}
	for i, aRow := range aRows {
		bRow := bRows[i]
		aNull, bNull := len(aNulls) > 0 && aNulls[aRow], len(bNulls) > 0 && bNulls[bRow]
		if aNull != bNull || !aNull && a[aRow] != b[bRow] {
			mismatches[i] = true
		}
	}
}

// equalNormalized compares value i of a with value j of b, which are floats or intervals.
func equalNormalized(a *column.Vector, i int, b *column.Vector, j int) bool {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return a.IsNull(i) == b.IsNull(j)
	case a.Type.Physical() == column.PhysicalFloat64:
		return NormalizeFloat(a.Floats[i]) == NormalizeFloat(b.Floats[j])
	default:
		return NormalizeInt128(a, a.Int128s[i]) == NormalizeInt128(b, b.Int128s[j])
	}
}
