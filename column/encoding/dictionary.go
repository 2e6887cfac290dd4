package encoding

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
)

// Strings are dictionary-encoded if each occurs minAverageRepeats times on average, or if at most
// minDictionaryLimit are distinct. Codes are no wider than two bytes.
const (
	minAverageRepeats  = 4
	minDictionaryLimit = 256
	maxDictionarySize  = math.MaxInt16 + 1
)

// stringDictionaryCodec reads a block whose data is a code of type T per row: the index of a stored
// string. A NULL has code 0.
type stringDictionaryCodec[T int8 | int16] struct{}

func findDictionaryCodec(t column.Type, width int) codec {
	switch {
	case t.Physical() != column.PhysicalString:
		return nil
	case width == 1:
		return stringDictionaryCodec[int8]{}
	case width == 2:
		return stringDictionaryCodec[int16]{}
	default:
		return nil
	}
}

func encodeDictionary(b *Block, v *column.Vector) bool {
	if b.Type.Physical() != column.PhysicalString {
		return false
	}
	entries, codes, ok := buildDictionary(v, b.Distinct)
	if !ok {
		return false
	}
	if len(entries) == 0 {
		entries = []string{""} // so that the 0 under a NULL is a valid code
	}
	b.storeStrings(&column.Vector{Strings: entries})
	if len(entries) <= math.MaxInt8+1 {
		gatherConverted(allocateValues[int8](b), codes, nil)
	} else {
		copy(allocateValues[int16](b), codes)
	}
	return true
}

// buildDictionary returns the distinct strings of v and each row's index among them, or false if there
// are too many. It adds each entry to sketch.
func buildDictionary(v *column.Vector, sketch Sketch) (entries []string, codes []int16, ok bool) {
	rowCount := len(v.Strings)
	limit := min(max(rowCount/minAverageRepeats, minDictionaryLimit), maxDictionarySize, rowCount)
	slots := make([]uint16, 2<<bits.Len(uint(limit))) // a code plus one, or 0 if empty
	mask := uint64(len(slots) - 1)
	codes = make([]int16, rowCount)
	for i, s := range v.Strings {
		if v.IsNull(i) {
			continue
		}
		hash := xxh3.HashString(s)
		slot := hash & mask
		for slots[slot] != 0 && entries[slots[slot]-1] != s {
			slot = (slot + 1) & mask
		}
		if slots[slot] == 0 {
			if len(entries) == limit {
				return nil, nil, false
			}
			entries = append(entries, s)
			slots[slot] = uint16(len(entries))
			sketch.add(hash)
		}
		codes[i] = int16(slots[slot] - 1)
	}
	return entries, codes, true
}

func (stringDictionaryCodec[T]) gather(out *column.Vector, b *Block, start int, rowIndexes []int32) {
	codes, strings := getValues[T](b, start), out.Strings
	switch {
	case rowIndexes != nil:
		for i, row := range rowIndexes[:len(strings)] {
			strings[i] = b.StoredString(int(codes[row]))
		}
	case b.StoredStringCount() > math.MaxInt8+1:
		for i, code := range codes[:len(strings)] {
			strings[i] = b.StoredString(int(code))
		}
	default:
		var entries [math.MaxInt8 + 1]string
		for i := range b.StoredStringCount() {
			entries[i] = b.StoredString(i)
		}
		for i, code := range codes[:len(strings)] {
			strings[i] = entries[code]
		}
	}
}

func (stringDictionaryCodec[T]) gatherCodes(codes []int32, b *Block, start int, rowIndexes []int32) {
	gatherConverted(codes, getValues[T](b, start), rowIndexes)
}

func (stringDictionaryCodec[T]) translateCodes(out []byte, width int, b *Block, start int, translation []int16) {
	if width == 1 {
		translateCodes(reinterpret[int8](out), getValues[T](b, start), translation)
	} else {
		translateCodes(reinterpret[int16](out), getValues[T](b, start), translation)
	}
}

func translateCodes[To, From int8 | int16](out []To, codes []From, translation []int16) {
	for i, code := range codes[:len(out)] {
		out[i] = To(translation[code])
	}
}

// HasSmallDictionary reports whether b is dictionary-encoded with at most one entry per two rows, so
// that work per entry is cheaper than work per row. DecodeDictionary and GatherCodes require that.
func (b *Block) HasSmallDictionary() bool {
	_, isDictionary := b.codec.(dictionaryCodec)
	return isDictionary && b.StoredStringCount() <= b.Rows/2
}

// DecodeDictionary returns a vector of type t, indexed by code. It ends with NULL if the block has NULLs.
func (b *Block) DecodeDictionary(t column.Type) *column.Vector {
	dictionary := column.NewVector(t, b.StoredStringCount())
	for code := range dictionary.Strings {
		dictionary.Strings[code] = b.StoredString(code)
	}
	if b.NullCount > 0 {
		dictionary.Append(column.Null(t))
	}
	return dictionary
}

// GatherCodes fills codes, whose length is the row count, with the rows' dictionary codes. The code of
// NULL is StoredStringCount.
func (b *Block) GatherCodes(codes []int32, start int, rowIndexes []int32) {
	b.codec.(dictionaryCodec).gatherCodes(codes, b, start, rowIndexes)
	if b.NullCount == 0 {
		return
	}
	nullCode := int32(b.StoredStringCount())
	for i := range codes {
		row := i
		if rowIndexes != nil {
			row = int(rowIndexes[i])
		}
		codes[i] |= nullCode & -int32(vecops.BoolToInt(b.isNull(start+row))) // a NULL is stored as code 0
	}
}
