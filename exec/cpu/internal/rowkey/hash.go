// Package rowkey hashes and compares multi-column keys, one column at a time.
//
// Equality is that of GROUP BY: NULL equals NULL, NaN equals NaN, -0 equals 0, and intervals of the
// same length are equal.
package rowkey

import (
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/wide"
)

// Hasher hashes keys. Its seed is random, so no data set causes collisions on every run.
type Hasher struct{ seed maphash.Seed }

// NewHasher returns a Hasher with a random seed.
func NewHasher() Hasher { return Hasher{seed: maphash.MakeSeed()} }

// FibonacciMultiplier is 2^64 divided by the golden ratio. A product with it has well-mixed high bits.
const FibonacciMultiplier = 0x9e3779b97f4a7c15

func mixHash(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, FibonacciMultiplier)
	return (high ^ low) * FibonacciMultiplier
}

// HashRows returns the hash of each of the rowCount rows of keys, reusing buffer. The high bits are the best mixed.
func (h Hasher) HashRows(buffer []uint64, keys []*column.Vector, rowCount int) []uint64 {
	hashes := sliceutil.Resize(buffer, rowCount)
	initial := maphash.String(h.seed, "start")
	for i := range hashes {
		hashes[i] = initial
	}
	for _, key := range keys {
		h.combineColumn(hashes, key)
	}
	return hashes
}

// combineColumn mixes value i of key into hashes[i].
func (h Hasher) combineColumn(hashes []uint64, key *column.Vector) {
	const nullWord = 1 << 63
	nulls := key.Nulls
	combine := func(i int, word uint64) {
		if i < len(nulls) && nulls[i] {
			word = nullWord
		}
		hashes[i] = mixHash(hashes[i], word)
	}
	for i, value := range key.Ints {
		combine(i, uint64(value))
	}
	for i, value := range key.Floats {
		combine(i, NormalizeFloat(value))
	}
	for i, value := range key.Int128s {
		value = NormalizeInt128(key, value)
		combine(i, mixHash(hashes[i], uint64(value.Hi))+value.Lo)
	}
	prefetchStrings(key.Strings, nulls)
	for i, value := range key.Strings {
		switch {
		case i < len(nulls) && nulls[i]:
			hashes[i] = mixHash(hashes[i], nullWord)
		case len(value) == 1:
			hashes[i] = mixHash(hashes[i], uint64(value[0]))
		default:
			hashes[i] = mixHash(hashes[i], maphash.String(h.seed, value))
		}
	}
}

// NormalizeFloat maps f to an integer whose equality and order are those of SQL's floats.
func NormalizeFloat(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	default:
		return math.Float64bits(f) | 1<<63
	}
}

// NormalizeInt128 maps value, a numeric or interval of v, to an integer with the same equality and order.
func NormalizeInt128(v *column.Vector, value wide.Int128) wide.Int128 {
	if v.Type.ID == column.Interval {
		return column.UnpackInterval(value).Length()
	}
	return value
}
