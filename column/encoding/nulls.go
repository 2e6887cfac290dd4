package encoding

import (
	"math/bits"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

func (b *Block) encodeNulls(nulls []bool) {
	if !slices.Contains(nulls, true) {
		return
	}
	b.nulls = make([]byte, (b.Rows+7)/8)
	for i, null := range nulls {
		if null {
			b.nulls[i/8] |= 1 << (i % 8)
			b.NullCount++
		}
	}
}

// zeroNullValues stores 0 in data for each NULL of v.
func (b *Block) zeroNullValues(v *column.Vector) {
	for i, null := range v.Nulls {
		if null {
			clear(b.data[i*b.width : (i+1)*b.width])
		}
	}
}

// isNull requires that NullCount is not 0.
func (b *Block) isNull(row int) bool { return b.nulls[row>>3]>>(row&7)&1 != 0 }

// decodeNulls leaves out.Nulls empty if none of rows [from, to) is NULL.
func (b *Block) decodeNulls(out *column.Vector, from, to int) {
	if b.NullCount == 0 {
		return
	}
	for index := from / 8; index*8 < to; index++ {
		for set := b.nulls[index]; set != 0; set &= set - 1 {
			if row := index*8 + bits.TrailingZeros8(set); row >= from && row < to {
				if len(out.Nulls) == 0 {
					out.Nulls = sliceutil.ResizeZeroed(out.Nulls, to-from)
				}
				out.Nulls[row-from] = true
			}
		}
	}
}

// gatherNulls leaves out.Nulls empty if none of the rows is NULL.
func (b *Block) gatherNulls(out *column.Vector, start int, rowIndexes []int32) {
	if b.NullCount == 0 {
		return
	}
	nulls := sliceutil.Resize(out.Nulls, len(rowIndexes))
	for i, row := range rowIndexes {
		nulls[i] = b.isNull(start + int(row))
	}
	if out.Nulls = nulls; !vecops.HasNull(out) {
		out.Nulls = nulls[:0]
	}
}

// removeNulls removes the NULL rows from selection, in place.
func (b *Block) removeNulls(selection []int32, start int, rowIndexes []int32) []int32 {
	if b.NullCount == 0 {
		return selection
	}
	n := 0
	for _, row := range selection {
		selection[n] = row
		if rowIndexes != nil {
			row = rowIndexes[row]
		}
		n += vecops.BoolToInt(!b.isNull(start + int(row)))
	}
	return selection[:n]
}
