package mvcc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/storage/segment"
)

// keyIndex has an entry for each stored row of a segment whose key has no NULL, sorted. An entry is
// the key's hash, with the row's index in its low bits.
type keyIndex []uint64

const rowMask = segment.MaxRows - 1

// keyEntryBytes is the size of an entry of a keyIndex.
const keyEntryBytes = 8

// hashRange is the hashes whose first bitCount bits equal prefix. The zero value has every hash.
type hashRange struct{ bitCount, prefix int }

func (r hashRange) contains(hash uint64) bool { return hash>>(64-r.bitCount) == uint64(r.prefix) }

// subdivide returns the i-th of the ranges within r that have extraBits more bits.
func (r hashRange) subdivide(extraBits, i int) hashRange {
	return hashRange{r.bitCount + extraBits, r.prefix<<extraBits | i}
}

// buildIndex returns the entries of a segment that lie in hashes and, unless filter is nil, whose hash is in
// filter. The result is not nil.
func buildIndex(s *catalog.Segment, columns []int, hashes hashRange, filter keyIndex) (keyIndex, error) {
	batch, err := segment.Decode(s, columns, 0, 0)
	if err != nil {
		return nil, err
	}
	entries := make(keyIndex, 0, s.Rows>>hashes.bitCount)
	for from := 0; from < s.Rows; from += column.BatchRows {
		if err := segment.DecodeInto(batch, s, columns, from, min(from+column.BatchRows, s.Rows)); err != nil {
			return nil, err
		}
		for row := range batch.Rows {
			if hash, ok := hashRow(batch, row); ok && hashes.contains(hash) && (filter == nil || filter.contains(hash&^rowMask)) {
				entries = append(entries, hash&^rowMask|uint64(from+row))
			}
		}
	}
	return entries.bucketSort(hashes.bitCount), nil
}

func (x keyIndex) contains(hash uint64) bool {
	position, _ := slices.BinarySearch(x, hash)
	return position < len(x) && x[position]&^rowMask == hash
}

// bucketSort returns the entries sorted. They are uniformly distributed below their first commonBits bits, so one
// pass into small buckets does nearly all of the work.
func (x keyIndex) bucketSort(commonBits int) keyIndex {
	width := bits.Len(uint(len(x) / 4))
	bucket := func(entry uint64) uint64 { return entry << commonBits >> (64 - width) }
	next := make([]uint32, 1<<width+1)
	for _, entry := range x {
		next[bucket(entry)+1]++
	}
	for i := range 1 << width {
		next[i+1] += next[i]
	}
	result := make(keyIndex, len(x))
	for _, entry := range x {
		position := &next[bucket(entry)]
		result[*position] = entry
		*position++
	}
	from := uint32(0)
	for _, to := range next[:1<<width] {
		if to-from > 1 {
			slices.Sort(result[from:to])
		}
		from = to
	}
	return result
}

// seek drops the entries below hash, in time logarithmic in their number.
func (x keyIndex) seek(hash uint64) keyIndex {
	end := 1
	for end < len(x) && x[end-1] < hash {
		end *= 2
	}
	position, _ := slices.BinarySearch(x[:min(end, len(x))], hash)
	return x[position:]
}

// getRange returns the entries that lie in r.
func (x keyIndex) getRange(r hashRange) keyIndex {
	x = x.seek(uint64(r.prefix) << (64 - r.bitCount))
	if r.prefix+1 == 1<<r.bitCount {
		return x
	}
	return x[:len(x)-len(x.seek(uint64(r.prefix+1)<<(64-r.bitCount)))]
}

// forEachCommonHash calls found with each hash that both indexes have, in time about linear in the shorter.
func (x keyIndex) forEachCommonHash(other keyIndex, found func(hash uint64) error) error {
	for len(x) > 0 && len(other) > 0 {
		switch left, right := x[0]&^rowMask, other[0]&^rowMask; {
		case left < right:
			x = x.seek(right)
		case right < left:
			other = other.seek(left)
		default:
			if err := found(left); err != nil {
				return err
			}
			x = x[1:]
		}
	}
	return nil
}

// hashRow gives rows that compare equal the same hash. It reports false for a row with a NULL.
func hashRow(batch *column.Batch, row int) (hash uint64, ok bool) {
	mix := func(word uint64) {
		hash = (hash ^ word) * 0x9e3779b97f4a7c15
		hash = (hash ^ hash>>32) * 0xbf58476d1ce4e5b9
	}
	for _, v := range batch.Columns {
		switch physicalType := v.Type.Physical(); {
		case v.IsNull(row):
			return 0, false
		case physicalType == column.PhysicalInt64:
			mix(uint64(v.Ints[row]))
		case physicalType == column.PhysicalString:
			mix(xxh3.HashString(v.Strings[row]))
		case physicalType == column.PhysicalInt128:
			value := v.Int128s[row]
			if v.Type.ID == column.Interval {
				value = column.UnpackInterval(value).Length()
			}
			mix(value.Lo)
			mix(uint64(value.Hi))
		case v.Floats[row] == 0 || math.IsNaN(v.Floats[row]): // each has several bit patterns
			mix(0)
		default:
			mix(math.Float64bits(v.Floats[row]))
		}
	}
	return hash, true
}
