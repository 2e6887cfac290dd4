package encoding

import (
	"iter"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
)

// The methods of this file transcode rows [from, to) of a block to the flat arrays that GPU kernels read,
// whose layout is common to all blocks of a column.

// transcodeBatchRows is the number of rows that are decoded at a time.
const transcodeBatchRows = 512

// WriteNullFlags sets a byte of out for each row: 1 for NULL, otherwise 0.
func (b *Block) WriteNullFlags(out []byte, from, to int) {
	clear(out[:to-from])
	for row := from; row < to && b.NullCount > 0; row++ {
		out[row-from] = b.nulls[row/8] >> (row % 8) & 1
	}
}

// WriteValues writes the values of a non-string block to out, in width bytes each. For an exact type,
// width may be that of any signed integer that holds the zone map; otherwise it is the type's size.
func (b *Block) WriteValues(out []byte, width, from, to int) {
	if width == b.width {
		copy(out, b.data[from*width:to*width])
		return
	}
	b.writeDecodedValues(out, width, from, to)
}

func (b *Block) writeDecodedValues(out []byte, width, from, to int) {
	for v := range b.decodeBatches(from, to) {
		switch {
		case b.Type.ID == column.Float4:
			gatherConverted(reinterpret[float32](out)[:len(v.Floats)], v.Floats, nil)
		case b.Type.ID == column.Float8:
			copy(reinterpret[float64](out), v.Floats)
		case width == 1:
			narrowValues(reinterpret[int8](out), v)
		case width == 2:
			narrowValues(reinterpret[int16](out), v)
		case width == 4:
			narrowValues(reinterpret[int32](out), v)
		case width == 8:
			narrowValues(reinterpret[int64](out), v)
		default:
			wides := reinterpret[wide.Int128](out)
			for i, value := range v.Ints {
				wides[i] = wide.From64(value)
			}
			copy(wides, v.Int128s)
		}
		out = out[v.Len()*width:]
	}
}

// WriteCodes writes translation[s] to out for each row, where s is the index of the row's StoredString.
// width is the size of a code in out: 1 or 2.
func (b *Block) WriteCodes(out []byte, width, from, to int, translation []int16) {
	b.codec.(stringCodec).translateCodes(out[:(to-from)*width], width, b, from, translation)
}

// Strings yields the string of each row. That of a NULL is unspecified, but the same in every call.
func (b *Block) Strings(from, to int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for v := range b.decodeBatches(from, to) {
			for _, s := range v.Strings {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// ContiguousStrings returns the concatenation of Strings(from, to) if the block stores it as one range of bytes.
func (b *Block) ContiguousStrings(from, to int) (bytes []byte, ok bool) {
	if _, ok := b.codec.(plainStringCodec); !ok {
		return nil, false
	}
	return b.stringData[b.offsets[from]:b.offsets[to]], true
}

// decodeBatches yields the rows' values, without NULL flags, in a reused vector.
func (b *Block) decodeBatches(from, to int) iter.Seq[*column.Vector] {
	return func(yield func(*column.Vector) bool) {
		v := &column.Vector{Type: b.Type}
		for start := from; start < to; start += transcodeBatchRows {
			v.Reset(min(transcodeBatchRows, to-start))
			if b.codec.gather(v, b, start, nil); !yield(v) {
				return
			}
		}
	}
}
