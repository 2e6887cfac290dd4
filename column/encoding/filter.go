package encoding

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
)

// CanFilterIntegers reports whether b supports FilterRange, FilterBitmap and RankInBitmap.
func (b *Block) CanFilterIntegers() bool {
	_, ok := b.codec.(integerCodec)
	return ok
}

// FilterRange returns the selection vector of the non-NULL rows whose value is in allowed. The result
// overwrites buffer, whose length is the row count. No value is read if the block's zone map is
// disjoint from allowed or contained in it.
func (b *Block) FilterRange(buffer []int32, start int, rowIndexes []int32, allowed column.Range) []int32 {
	low, high, overlaps := allowed.Clamp(b.Range)
	switch {
	case !overlaps || b.NullCount == b.Rows:
		return buffer[:0]
	case allowed.Contains(b.Range):
		return b.removeNulls(vecops.SelectAll(buffer, len(buffer)), start, rowIndexes)
	}
	selection := b.codec.(integerCodec).selectBetween(buffer, b, start, rowIndexes, low, high)
	if low > 0 || high < 0 { // a NULL is stored as 0, which was not selected
		return selection
	}
	return b.removeNulls(selection, start, rowIndexes)
}

// FilterBitmap is FilterRange for membership in bitmap.
func (b *Block) FilterBitmap(buffer []int32, start int, rowIndexes []int32, bitmap *vecops.Bitmap) []int32 {
	if _, _, overlaps := column.IntRange(bitmap.Min, bitmap.Max).Clamp(b.Range); !overlaps || b.NullCount == b.Rows {
		return buffer[:0]
	}
	selection := b.codec.(integerCodec).selectInBitmap(buffer, b, start, rowIndexes, bitmap)
	if bitmap.Min > 0 || bitmap.Max < 0 { // a NULL is stored as 0, which was not selected
		return selection
	}
	return b.removeNulls(selection, start, rowIndexes)
}

// RankInBitmap sets ranks[i] to the rank in bitmap of row selection[i], which FilterBitmap selected.
func (b *Block) RankInBitmap(ranks []int32, start int, rowIndexes, selection []int32, bitmap *vecops.Bitmap) {
	b.codec.(integerCodec).rankInBitmap(ranks, b, start, rowIndexes, selection, bitmap)
}
