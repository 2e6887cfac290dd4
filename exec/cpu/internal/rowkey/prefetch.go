package rowkey

import (
	"runtime"
	"unsafe"

	"github.com/gsqld/gsqld/column"
)

// Software prefetching. A loop that branches on what it loads serializes its cache misses. These loops
// only load, so their misses overlap, and the loop that follows finds its data in the cache.

// PrefetchThreshold is the element count above which an array is assumed not to stay in a core's cache.
const PrefetchThreshold = 1 << 12

// PrefetchSlots loads the hash table slot hashes[row]>>shift for each of rows.
func PrefetchSlots(slots []uint64, shift int, hashes []uint64, rows []int32) {
	var sum uint64
	for _, row := range rows {
		sum += slots[hashes[row]>>(shift&63)]
	}
	runtime.KeepAlive(sum)
}

// PrefetchChains loads the hash chain link next[row] for each of rows.
func PrefetchChains(next, rows []int32) {
	var sum int32
	for _, row := range rows {
		sum += next[row]
	}
	runtime.KeepAlive(sum)
}

// prefetchComparedStrings loads the strings of b at bRows, except those that share their address with
// the string of a, which the comparison does not read.
func prefetchComparedStrings(a *column.Vector, aRows []int32, b *column.Vector, bRows []int32) {
	var sum byte
	for i, row := range aRows {
		s := b.Strings[bRows[i]]
		if unsafe.StringData(s) != unsafe.StringData(a.Strings[row]) && len(s) > 0 && !b.IsNull(int(bRows[i])) {
			sum += s[0] + s[len(s)-1]
		}
	}
	runtime.KeepAlive(sum)
}

// prefetchStrings loads the first and last byte of each string, which may be in different cache lines.
func prefetchStrings(values []string, nulls []bool) {
	var sum byte
	for row, s := range values {
		if len(s) > 0 && (len(nulls) == 0 || !nulls[row]) {
			sum += s[0] + s[len(s)-1]
		}
	}
	runtime.KeepAlive(sum)
}
