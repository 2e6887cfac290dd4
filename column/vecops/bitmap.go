package vecops

import "math/bits"

// Bitmap is a set of integers in [Min, Max], with an optional rank index. Bit i represents Min+i.
type Bitmap struct {
	Min, Max int64
	Words    []uint64
	// PrefixCounts[i] is the number of set bits in Words[:i]. Only the rank functions need it.
	PrefixCounts []int32
}

// Rank returns the number of members that are less than key, which must be in [Min, Max].
func (b *Bitmap) Rank(key int64) int32 {
	offset := uint64(key - b.Min)
	return b.PrefixCounts[offset/64] + int32(bits.OnesCount64(b.Words[offset/64]&(1<<(offset%64)-1)))
}

// SelectInBitmap is SelectBetween for membership in bitmap.
func SelectInBitmap[T Integer](buffer []int32, keys []T, rowIndexes []int32, bitmap *Bitmap) []int32 {
	n, low, words := 0, bitmap.Min, bitmap.Words
	if rowIndexes == nil {
		for i, key := range keys[:len(buffer)] {
			if offset := uint64(int64(key) - low); offset/64 < uint64(len(words)) {
				buffer[n] = int32(i)
				n += BoolToInt(words[offset/64]&(1<<(offset%64)) != 0)
			}
		}
	}
	for i, row := range rowIndexes {
		if offset := uint64(int64(keys[row]) - low); offset/64 < uint64(len(words)) {
			buffer[n] = int32(i)
			n += BoolToInt(words[offset/64]&(1<<(offset%64)) != 0)
		}
	}
	return buffer[:n]
}

// RankInBitmap sets ranks[i] to the rank of keys[rowIndexes[selection[i]]]. A nil rowIndexes is the identity.
func RankInBitmap[T Integer](ranks []int32, keys []T, rowIndexes, selection []int32, bitmap *Bitmap) {
	ranks = ranks[:len(selection)]
	for i, row := range selection {
		if rowIndexes != nil {
			row = rowIndexes[row]
		}
		ranks[i] = bitmap.Rank(int64(keys[row]))
	}
}
