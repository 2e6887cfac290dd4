package encoding

import (
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/gsqld/gsqld/column"
)

// plainStringCodec reads a block whose stored string i is row i.
type plainStringCodec struct{}

func findPlainStringCodec(t column.Type, width int) codec {
	if t.Physical() != column.PhysicalString || width != 0 {
		return nil
	}
	return plainStringCodec{}
}

func encodePlainStrings(b *Block, v *column.Vector) bool {
	if b.Type.Physical() != column.PhysicalString {
		return false
	}
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			b.Distinct.add(xxh3.HashString(s))
		}
	}
	b.storeStrings(v)
	return true
}

func (plainStringCodec) gather(out *column.Vector, b *Block, start int, rowIndexes []int32) {
	strings := out.Strings
	if rowIndexes == nil {
		for i := range strings {
			strings[i] = b.StoredString(start + i)
		}
	}
	for i, row := range rowIndexes {
		strings[i] = b.StoredString(start + int(row))
	}
}

func (plainStringCodec) translateCodes(out []byte, width int, _ *Block, start int, translation []int16) {
	if width == 1 {
		gatherConverted(reinterpret[int8](out), translation[start:], nil)
	} else {
		copy(reinterpret[int16](out), translation[start:])
	}
}

// storeStrings sets the block's stored strings. A NULL becomes the empty string.
func (b *Block) storeStrings(v *column.Vector) {
	b.offsets = make([]uint32, len(v.Strings)+1)
	b.stringData = make([]byte, 0, v.StringBytes())
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			b.stringData = append(b.stringData, s...)
		}
		b.offsets[i+1] = uint32(len(b.stringData))
	}
}

// StoredStringCount returns the number of strings that the block stores. They include every row's
// value, and are distinct only in a dictionary-encoded block.
func (b *Block) StoredStringCount() int { return max(len(b.offsets)-1, 0) }

// StoredString returns stored string i, which shares the block's memory.
func (b *Block) StoredString(i int) string {
	bytes := b.stringData[b.offsets[i]:b.offsets[i+1]]
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

// EstimateStringBytes returns about the total length of the strings in rowCount rows, or 0 for other types.
func (b *Block) EstimateStringBytes(rowCount int) int {
	return rowCount * len(b.stringData) / max(b.StoredStringCount(), 1)
}
