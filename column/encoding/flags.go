package encoding

import (
	"bytes"
	"slices"

	"github.com/gsqld/gsqld/column"
)

// NewFlags returns a boolean block in which every row is true. It has no sketch.
func NewFlags(rowCount int) *Block {
	return &Block{
		Type: column.Bool.Type(), Rows: rowCount, Range: column.IntRange(1, 1),
		codec: narrowIntegerCodec[int8]{}, width: 1, data: bytes.Repeat([]byte{1}, rowCount),
	}
}

// IsFlagSet returns the value of a row of a block from NewFlags or ClearFlags.
func (b *Block) IsFlagSet(row int) bool { return b.data[row] != 0 }

// ClearFlags returns a copy of b, a block from NewFlags or ClearFlags, in which rows are false, and the
// number of flags that changed.
func (b *Block) ClearFlags(rows []int) (result *Block, clearedCount int) {
	result = new(*b)
	result.data, result.Range = slices.Clone(b.data), column.IntRange(0, 1)
	for _, row := range rows {
		clearedCount += int(result.data[row])
		result.data[row] = 0
	}
	return result, clearedCount
}
