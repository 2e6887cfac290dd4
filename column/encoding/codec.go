package encoding

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
)

// encodings lists the block encodings, in the order in which Encode tries them.
var encodings = []struct {
	// encode stores the values of v in b, whose NULL bitmap and zone map are set, and adds them to its
	// sketch if they are strings. It returns false if the encoding does not suit them.
	encode func(b *Block, v *column.Vector) bool
	// findCodec returns the codec of the blocks that have a type and a format tag, or nil.
	findCodec func(t column.Type, formatTag int) codec
}{
	{encodeNarrowIntegers, findNarrowIntegerCodec},
	{encodeFixedWidth, findFixedWidthCodec},
	{encodeDictionary, findDictionaryCodec},
	{encodePlainStrings, findPlainStringCodec},
}

// codec reads the values of one encoding. It ignores the NULL bitmap.
type codec interface {
	// gather overwrites the values of out, whose length is the row count, with those of the rows.
	gather(out *column.Vector, b *Block, start int, rowIndexes []int32)
}

// integerCodec filters exact values of up to 64 bits without decoding them. Its methods are the vecops
// functions of the same names, on the block's rows.
type integerCodec interface {
	selectBetween(buffer []int32, b *Block, start int, rowIndexes []int32, low, high int64) []int32
	selectInBitmap(buffer []int32, b *Block, start int, rowIndexes []int32, bitmap *vecops.Bitmap) []int32
	rankInBitmap(ranks []int32, b *Block, start int, rowIndexes, selection []int32, bitmap *vecops.Bitmap)
}

// stringCodec maps each row to the index of a stored string.
type stringCodec interface {
	// translateCodes sets integer i of out, which has width bytes per row, to translation[s], where s is
	// the stored string of row start+i.
	translateCodes(out []byte, width int, b *Block, start int, translation []int16)
}

// dictionaryCodec is a stringCodec whose stored strings are distinct.
type dictionaryCodec interface {
	stringCodec
	// gatherCodes fills codes, whose length is the row count, with the indexes of the rows' stored strings.
	gatherCodes(codes []int32, b *Block, start int, rowIndexes []int32)
}

func findCodec(t column.Type, formatTag int) codec {
	for _, e := range encodings {
		if c := e.findCodec(t, formatTag); c != nil {
			return c
		}
	}
	return nil
}

// Encode returns v as a block, which shares no memory with it. Strings must total less than 4 GiB.
func Encode(v *column.Vector) *Block {
	b := &Block{Type: v.Type, Rows: v.Len(), Distinct: newSketch()}
	b.encodeNulls(v.Nulls)
	b.collectStatistics(v)
	for _, e := range encodings {
		if e.encode(b, v) {
			b.codec = e.findCodec(b.Type, b.width)
			break
		}
	}
	b.Distinct = b.Distinct.compact()
	return b
}

// Decode resets out to rows [from, to), reusing its memory. Strings share the block's memory.
func (b *Block) Decode(from, to int, out *column.Vector) {
	if out.Type != b.Type {
		*out = column.Vector{Type: b.Type}
	}
	out.Reset(to - from)
	b.codec.gather(out, b, from, nil)
	b.decodeNulls(out, from, to)
}

// Gather resets out, which has the block's physical type, to block rows start+rowIndexes[i].
func (b *Block) Gather(out *column.Vector, start int, rowIndexes []int32) {
	out.Reset(len(rowIndexes))
	if b.NullCount < b.Rows {
		b.codec.gather(out, b, start, rowIndexes)
	}
	b.gatherNulls(out, start, rowIndexes)
}

type number interface {
	vecops.Integer | float32 | float64
}

// gatherConverted sets out[i] to values[rowIndexes[i]]. A nil rowIndexes is the identity.
func gatherConverted[To, From number](out []To, values []From, rowIndexes []int32) {
	if rowIndexes == nil {
		for i, value := range values[:len(out)] {
			out[i] = To(value)
		}
	}
	out = out[:len(rowIndexes)]
	for i, row := range rowIndexes {
		out[i] = To(values[row])
	}
}
