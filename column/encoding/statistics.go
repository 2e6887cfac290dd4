package encoding

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
)

// collectStatistics sets the zone map and the sketch from the numbers of v. String encodings fill the
// sketch themselves, so that each string is hashed once.
func (b *Block) collectStatistics(v *column.Vector) {
	var bounds column.Range
	switch v.Type.Physical() {
	case column.PhysicalInt64:
		bounds = b.sketchInt64s(v)
	case column.PhysicalInt128:
		bounds = b.sketchInt128s(v)
	case column.PhysicalFloat64:
		for i, value := range v.Floats {
			if !v.IsNull(i) {
				b.Distinct.add(hashUint64(math.Float64bits(value)))
			}
		}
	}
	if b.Type.ID.IsExact() && b.NullCount < b.Rows {
		b.Range = bounds
	}
}

// sketchInt64s adds the non-NULL values of v to the sketch, and returns their range.
func (b *Block) sketchInt64s(v *column.Vector) column.Range {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for i, value := range v.Ints {
		if !v.IsNull(i) {
			low, high = min(low, value), max(high, value)
			b.Distinct.add(hashUint64(uint64(value)))
		}
	}
	return column.IntRange(low, high)
}

// sketchInt128s is sketchInt64s for 128-bit values.
func (b *Block) sketchInt128s(v *column.Vector) column.Range {
	low, high := wide.Max(), wide.Min()
	for i, value := range v.Int128s {
		if v.IsNull(i) {
			continue
		}
		if value.Less(low) {
			low = value
		}
		if high.Less(value) {
			high = value
		}
		b.Distinct.add(hashUint64(value.Lo + uint64(value.Hi)*0x9e3779b97f4a7c15))
	}
	return column.Range{Min: low, Max: high}
}
