package encoding

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/internal/wide"
)

// narrowIntegerCodec reads exact values stored as T, the narrowest signed integer that holds the zone map.
type narrowIntegerCodec[T vecops.Integer] struct{}

func findNarrowIntegerCodec(t column.Type, width int) codec {
	switch {
	case !t.ID.IsExact():
		return nil
	case width == 1:
		return narrowIntegerCodec[int8]{}
	case width == 2:
		return narrowIntegerCodec[int16]{}
	case width == 4:
		return narrowIntegerCodec[int32]{}
	case width == 8:
		return narrowIntegerCodec[int64]{}
	default:
		return nil
	}
}

func encodeNarrowIntegers(b *Block, v *column.Vector) bool {
	switch width := b.Range.Width(); {
	case !b.Type.ID.IsExact() || width > 8:
		return false
	case width == 1:
		narrowValues(allocateValues[int8](b), v)
	case width == 2:
		narrowValues(allocateValues[int16](b), v)
	case width == 4:
		narrowValues(allocateValues[int32](b), v)
	default:
		narrowValues(allocateValues[int64](b), v)
	}
	b.zeroNullValues(v)
	return true
}

// narrowValues truncates each value of v, which has an exact type, to a T of out.
func narrowValues[T vecops.Integer](out []T, v *column.Vector) {
	gatherConverted(out[:len(v.Ints)], v.Ints, nil)
	for i, value := range v.Int128s {
		out[i] = T(value.Lo)
	}
}

func (narrowIntegerCodec[T]) gather(out *column.Vector, b *Block, start int, rowIndexes []int32) {
	values, wides := getValues[T](b, start), out.Int128s
	switch {
	case b.Type.Physical() == column.PhysicalInt64:
		gatherConverted(out.Ints, values, rowIndexes)
	case rowIndexes == nil:
		for i, value := range values[:len(wides)] {
			wides[i] = wide.From64(int64(value))
		}
	default:
		for i, row := range rowIndexes[:len(wides)] {
			wides[i] = wide.From64(int64(values[row]))
		}
	}
}

func (narrowIntegerCodec[T]) selectBetween(buffer []int32, b *Block, start int, rowIndexes []int32, low, high int64) []int32 {
	return vecops.SelectBetween(buffer, getValues[T](b, start), rowIndexes, low, high)
}

func (narrowIntegerCodec[T]) selectInBitmap(buffer []int32, b *Block, start int, rowIndexes []int32, bitmap *vecops.Bitmap) []int32 {
	return vecops.SelectInBitmap(buffer, getValues[T](b, start), rowIndexes, bitmap)
}

func (narrowIntegerCodec[T]) rankInBitmap(ranks []int32, b *Block, start int, rowIndexes, selection []int32, bitmap *vecops.Bitmap) {
	vecops.RankInBitmap(ranks, getValues[T](b, start), rowIndexes, selection, bitmap)
}
