package encoding

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
)

// fixedWidthCodec reads values that are stored as a vector holds them.
type fixedWidthCodec[T float64 | wide.Int128] struct{}

// float32Codec reads values of type real.
type float32Codec struct{}

func findFixedWidthCodec(t column.Type, width int) codec {
	switch {
	case t.ID == column.Float4 && width == 4:
		return float32Codec{}
	case t.ID == column.Float8 && width == 8:
		return fixedWidthCodec[float64]{}
	case t.Physical() == column.PhysicalInt128 && width == 16:
		return fixedWidthCodec[wide.Int128]{}
	default:
		return nil
	}
}

func encodeFixedWidth(b *Block, v *column.Vector) bool {
	switch {
	case b.Type.ID == column.Float4:
		gatherConverted(allocateValues[float32](b), v.Floats, nil)
	case b.Type.ID == column.Float8:
		copy(allocateValues[float64](b), v.Floats)
	case b.Type.Physical() == column.PhysicalInt128:
		copy(allocateValues[wide.Int128](b), v.Int128s)
	default:
		return false
	}
	b.zeroNullValues(v)
	return true
}

func (fixedWidthCodec[T]) gather(out *column.Vector, b *Block, start int, rowIndexes []int32) {
	if rowIndexes == nil {
		copy(column.Elements[T](out), getValues[T](b, start))
	} else {
		column.GatherSlice(column.Elements[T](out), getValues[T](b, start), rowIndexes)
	}
}

func (float32Codec) gather(out *column.Vector, b *Block, start int, rowIndexes []int32) {
	gatherConverted(out.Floats, getValues[float32](b, start), rowIndexes)
}
