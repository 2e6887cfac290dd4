package join

import (
	"context"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/physical"
)

// hashIndex chains rows by the high bits of their keys' hash. The low 32 bits of a bucket are its
// first row plus one. The high 32 bits are a Bloom filter with two bits per row, which rejects most misses.
type hashIndex struct {
	hasher  rowkey.Hasher
	buckets []uint64
	shift   int
}

func bloomTag(hash uint64) uint64 { return (1<<(hash>>20&31) | 1<<(hash>>25&31)) << 32 }

func (t *Table) buildHashIndex(ctx context.Context, stage *operator.StageContext) error {
	bucketBits := bits.Len(uint(t.rows.Rows) | 1)
	if err := stage.Memory.Grow(8 << bucketBits); err != nil {
		return err
	}
	index := &hashIndex{hasher: stage.Hasher, buckets: make([]uint64, 1<<bucketBits), shift: 64 - bucketBits}
	t.hashIndex, t.next = index, make([]int32, t.rows.Rows)
	return stage.Scheduler.ForEachMorsel(ctx, t.rows.Rows, func(from, to int) {
		keys := (&column.Batch{Columns: t.keys}).Slice(from, to).Columns
		hashes := index.hasher.HashRows(nil, keys, to-from)
		selection := removeNullKeys(vecops.SelectAll(nil, to-from), t.plan, keys)
		for i := len(selection) - 1; i >= 0; i-- {
			hash, row := hashes[selection[i]], from+int(selection[i])
			for bucket := &index.buckets[hash>>index.shift]; ; {
				old := atomic.LoadUint64(bucket)
				if atomic.CompareAndSwapUint64(bucket, old, old&^math.MaxUint32|bloomTag(hash)|uint64(row+1)) {
					t.next[row] = int32(old) - 1
					break
				}
			}
		}
	})
}

// removeNullKeys removes from selection the rows that cannot match because one of keys is NULL.
func removeNullKeys(selection []int32, plan *physical.Probe, keys []*column.Vector) []int32 {
	for k, key := range keys {
		if !plan.Keys[k].NullsEqual {
			selection = vecops.RemoveNulls(selection, key)
		}
	}
	return selection
}

// findChains reduces selection to the rows that pass the Bloom filter, and overwrites heads with the
// first row of their chains.
func (x *hashIndex) findChains(selection, heads []int32, hashes []uint64) (_, _ []int32) {
	n, buckets, shift := 0, x.buckets, x.shift&63
	if len(buckets) > rowkey.PrefetchThreshold {
		rowkey.PrefetchSlots(buckets, shift, hashes, selection)
	}
	for _, row := range selection {
		hash := hashes[row]
		bucket, tag := buckets[hash>>shift], bloomTag(hash)
		selection[n], heads[n] = row, int32(bucket)-1
		n += vecops.BoolToInt(bucket&tag == tag)
	}
	return selection[:n], heads[:n]
}
