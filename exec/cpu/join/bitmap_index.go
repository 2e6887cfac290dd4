package join

import (
	"context"
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/operator"
)

// bitmapIndex has one bit per integer in the range of a single key. A key's rank in the bitmap is a
// minimal perfect hash, so a lookup compares no keys. A miss reads only the bitmap, which is small
// enough to stay in cache.
type bitmapIndex struct {
	bitmap vecops.Bitmap
	// heads[rank] is the first row of a key's chain, plus one. It is nil if the join needs no build rows.
	heads []int32
}

// maxBitmapBits returns the size of the largest bitmap whose cost the build and the probes amortize.
func maxBitmapBits(buildRows int, probeRows int64) uint64 {
	const bitsPerBuildRow, bitsPerProbeRow, maxProbeRows = 512, 16, 1 << 22
	return uint64(buildRows)*bitsPerBuildRow + uint64(min(max(probeRows, 0), maxProbeRows))*bitsPerProbeRow
}

// buildBitmapIndex indexes the table's only key, whose values are in [low, high].
func (t *Table) buildBitmapIndex(ctx context.Context, stage *operator.StageContext, low, high int64) error {
	const bytesPerWord = 12 // the word and its prefix count
	wordCount, key := int(uint64(high-low)/64+1), t.keys[0]
	if err := stage.Memory.Grow(bytesPerWord * int64(wordCount)); err != nil {
		return err
	}
	index := &bitmapIndex{bitmap: vecops.Bitmap{Min: low, Max: high, Words: make([]uint64, wordCount)}}
	t.bitmapIndex = index
	err := stage.Scheduler.ForEachMorsel(ctx, t.rows.Rows, func(from, to int) { index.setBits(key, from, to) })
	if err != nil || isExistenceJoin(t.plan) && len(t.plan.Conditions) == 0 {
		return err
	}
	distinctCount, err := index.computePrefixCounts(ctx)
	if err != nil {
		return err
	}
	index.heads = make([]int32, distinctCount)
	if distinctCount < t.rows.Rows {
		t.next = make([]int32, t.rows.Rows)
	}
	return stage.Scheduler.ForEachMorsel(ctx, t.rows.Rows, func(from, to int) {
		for row := to - 1; row >= from; row-- { // descending, so that chains ascend
			switch {
			case key.IsNull(row):
			case t.next == nil:
				index.heads[index.bitmap.Rank(key.Ints[row])] = int32(row + 1)
			default:
				t.next[row] = atomic.SwapInt32(&index.heads[index.bitmap.Rank(key.Ints[row])], int32(row+1)) - 1
			}
		}
	})
}

// setBits adds rows [from, to) of key to the bitmap. Keys are often sorted, so consecutive bits of
// one word are set by one atomic operation.
func (x *bitmapIndex) setBits(key *column.Vector, from, to int) {
	words, low := x.bitmap.Words, x.bitmap.Min
	var wordIndex, pending uint64
	for i, value := range key.Ints[from:to] {
		if key.IsNull(from + i) {
			continue
		}
		offset := uint64(value - low)
		if offset/64 != wordIndex && pending != 0 {
			atomic.OrUint64(&words[wordIndex], pending)
			pending = 0
		}
		wordIndex, pending = offset/64, pending|1<<(offset%64)
	}
	atomic.OrUint64(&words[wordIndex], pending)
}

// computePrefixCounts builds the rank index, a prefix sum of the words' population counts, and returns their total.
func (x *bitmapIndex) computePrefixCounts(ctx context.Context) (total int, err error) {
	const cancelCheckInterval = 1 << 16
	x.bitmap.PrefixCounts = make([]int32, len(x.bitmap.Words))
	for i, word := range x.bitmap.Words {
		if i%cancelCheckInterval == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		x.bitmap.PrefixCounts[i] = int32(total)
		total += bits.OnesCount64(word)
	}
	return total, nil
}

// resolveHeads replaces each of ranks with the first row of its key's chain.
func (x *bitmapIndex) resolveHeads(ranks []int32) {
	heads := x.heads
	for i, rank := range ranks {
		ranks[i] = heads[rank] - 1
	}
}

// computeKeyRange returns the minimum and maximum of key. low exceeds high if key has no non-NULL value.
func computeKeyRange(ctx context.Context, scheduler morsel.Scheduler, key *column.Vector) (low, high int64, err error) {
	low, high = math.MaxInt64, math.MinInt64
	var mutex sync.Mutex
	err = scheduler.ForEachMorsel(ctx, key.Len(), func(from, to int) {
		localLow, localHigh := int64(math.MaxInt64), int64(math.MinInt64)
		for i, value := range key.Ints[from:to] {
			if !key.IsNull(from + i) {
				localLow, localHigh = min(localLow, value), max(localHigh, value)
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		low, high = min(low, localLow), max(high, localHigh)
	})
	return low, high, err
}
