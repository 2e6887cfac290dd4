// Package encoding stores one column of a table segment as an immutable Block. No other package knows a
// block's bytes: storage sees opaque buffers, and the engines call the methods of Block.
//
// A block has a NULL bitmap, a zone map and a distinct-count sketch, which are common to all encodings,
// and values, which a codec reads. Every encoding has random access, for late materialization. The
// value under a NULL decodes as 0, or as a valid string. Multi-byte values are little-endian, as every
// supported host is.
//
// A new encoding is one file and one entry of the table encodings. Its codec must implement gather, from
// which Decode, Gather and the upload methods derive. It may also implement integerCodec or stringCodec,
// to be read without decoding. A codec is called once per batch, never per row.
//
// Methods that take (start, rowIndexes) read logical rows: row i is block row start+rowIndexes[i].
// Except in Gather, a nil rowIndexes is the identity.
package encoding

import (
	"fmt"
	"unsafe"

	"github.com/gsqld/gsqld/column"
)

// Block is one column of a table's segment, as it is stored. It does not change once it is shared.
type Block struct {
	Type      column.Type
	Rows      int
	NullCount int
	// Range is the zone map: the least and greatest value of an exact type, or zero if all are NULL.
	Range column.Range
	// Distinct estimates the number of distinct values.
	Distinct Sketch
	// Source is nil unless the block's buffers are in a file.
	Source Source

	codec codec
	// width is the format tag. Up to 16, it is also the bytes per row of data, which is then a flat array.
	data  []byte
	width int
	// Stored string i is stringData[offsets[i]:offsets[i+1]].
	offsets    []uint32
	stringData []byte
	// nulls has a set bit for each NULL, lowest bit first. It is empty if NullCount is 0.
	nulls []byte
}

// Source is a block's location in a file.
type Source interface {
	// Verify reports corruption. The block's values must not be read until it has succeeded.
	Verify() error
}

// Buffers is the serialized form of a block's values. Each buffer must be aligned to 8 bytes.
type Buffers [4][]byte

// Restore returns a block that has the given FormatTag. The caller sets its statistics and buffers.
func Restore(t column.Type, rowCount, formatTag int) (*Block, error) {
	b := &Block{Type: t, Rows: rowCount, width: formatTag, codec: findCodec(t, formatTag)}
	if b.codec == nil {
		return nil, fmt.Errorf("no block encoding of type %s has format tag %d", t, formatTag)
	}
	return b, nil
}

// FormatTag returns the number that, with the block's type, identifies its encoding.
func (b *Block) FormatTag() int { return b.width }

// Buffers returns the block's buffers, which the caller must not modify.
func (b *Block) Buffers() Buffers {
	return Buffers{b.data, b.nulls, reinterpret[byte](b.offsets), b.stringData}
}

// SetBuffers points a block that is not yet shared at a copy of its Buffers, without reading them.
func (b *Block) SetBuffers(buffers Buffers) {
	b.data, b.nulls, b.offsets, b.stringData = buffers[0], buffers[1], reinterpret[uint32](buffers[2]), buffers[3]
}

// StoredBytes returns the total size of the block's buffers.
func (b *Block) StoredBytes() (bytes int) {
	for _, buffer := range b.Buffers() {
		bytes += len(buffer)
	}
	return bytes
}

// reinterpret returns the memory of values as a slice of To.
func reinterpret[To, From any](values []From) []To {
	length := uintptr(len(values)) * unsafe.Sizeof(values[0]) / unsafe.Sizeof(*(*To)(nil))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), length)
}

// getValues returns b.data from row start on, without copying. The size of T must be b.width.
func getValues[T any](b *Block, start int) []T { return reinterpret[T](b.data)[start:] }

// allocateValues gives b zeroed data with a T for each row.
func allocateValues[T any](b *Block) []T {
	values := make([]T, b.Rows)
	b.data, b.width = reinterpret[byte](values), int(unsafe.Sizeof(values[0]))
	return values
}
