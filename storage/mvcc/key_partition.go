package mvcc

import (
	"math/bits"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

const (
	// sliceRows is about the most added rows that one worker compares at once.
	sliceRows = 1 << 15
	// Up to maxFilterRows added rows, a search for each existing row's hash is faster than sorting those hashes.
	maxFilterRows = 64
)

// overlapCheck checks added segments against each other and against existing ones. It cuts all their indexes
// at the same hashes into small independent slices, so the work is linear in the rows. Indexes that the cache
// cannot hold are built for one hash partition at a time, which costs a scan of their key columns for each.
type overlapCheck struct {
	keyCheck
	// The entries of an element of added are nil if they are not cached.
	added, cachedExisting []segmentIndex
	uncachedExisting      []*catalog.Segment
	addedRowCount         int64
}

func (k keyCheck) checkOverlapping(added, existing []*catalog.Segment) error {
	if len(added) == 0 {
		return nil
	}
	existing, _ = k.partitionByOverlap(existing, added)
	all, addedRowCount := slices.Concat(added, existing), countRows(added)
	// This is reserved before any index is pinned, since it may wait.
	minPartitionBytes := max(min(2*keyEntryBytes*addedRowCount, k.budget.LoadBytes()/4), 1)
	reservation, err := k.reserveWorkers(all, minPartitionBytes)
	if err != nil {
		return err
	}
	defer reservation.Release()
	indexes, unpin, err := k.pinIndexes(all)
	defer unpin()
	if err != nil {
		return err
	}
	c := overlapCheck{keyCheck: k, added: indexes[:len(added)], addedRowCount: addedRowCount}
	for _, index := range indexes[len(added):] {
		if index.entries != nil {
			c.cachedExisting = append(c.cachedExisting, index)
		} else {
			c.uncachedExisting = append(c.uncachedExisting, index.segment)
		}
	}
	partitionBits := 0
	for bytes := c.getUncachedBytes(); bytes > minPartitionBytes; bytes, partitionBits = bytes/2, partitionBits+1 {
		if bytes <= k.budget.Limit()/3 && reservation.TryGrow(bytes-minPartitionBytes) {
			break
		}
	}
	for prefix := 0; prefix < 1<<partitionBits && err == nil; prefix++ {
		if err = k.ctx.Err(); err == nil {
			err = c.checkPartition(hashRange{partitionBits, prefix})
		}
	}
	return err
}

// getUncachedBytes returns the memory that checkPartition would need for all hashes at once.
func (c overlapCheck) getUncachedBytes() int64 {
	entryCount := int64(0)
	if len(c.uncachedExisting) > 0 {
		entryCount = c.addedRowCount
	}
	for _, index := range c.added {
		if index.entries == nil {
			entryCount += int64(index.segment.Rows)
		}
	}
	return entryCount * keyEntryBytes
}

func (c overlapCheck) checkPartition(partition hashRange) error {
	added, err := c.buildAddedIndexes(partition)
	if err != nil {
		return err
	}
	sliceBits := bits.Len(uint(c.addedRowCount / sliceRows >> partition.bitCount))
	// merged[i] has the entries of all added segments in slice i, if uncachedExisting needs them.
	merged := make([]keyIndex, 1<<sliceBits)
	err = c.runParallel(len(merged), func(i int) error {
		hashes, err := c.checkSlice(added, partition.subdivide(sliceBits, i))
		if len(c.uncachedExisting) > 0 {
			merged[i] = hashes
		}
		return err
	})
	if err != nil {
		return err
	}
	var filter keyIndex
	if c.addedRowCount <= maxFilterRows {
		filter = merged[0]
	}
	return c.runParallel(len(c.uncachedExisting), func(n int) error {
		s := c.uncachedExisting[n]
		entries, err := buildIndex(s, c.Columns, partition, filter)
		for i := 0; i < len(merged) && err == nil; i++ {
			err = c.checkAgainstExisting(merged[i], added, segmentIndex{s, entries.getRange(partition.subdivide(sliceBits, i))})
		}
		return err
	})
}

// buildAddedIndexes returns each added segment's entries in partition. It checks each segment by itself, which
// keeps a key that is repeated very often from making one partition or slice as large as the whole load.
func (c overlapCheck) buildAddedIndexes(partition hashRange) ([]segmentIndex, error) {
	added := slices.Clone(c.added)
	return added, c.runParallel(len(added), func(i int) (err error) {
		index := &added[i]
		if index.entries != nil {
			index.entries = index.entries.getRange(partition)
		} else if index.entries, err = buildIndex(index.segment, c.Columns, partition, nil); err != nil {
			return err
		}
		return c.checkAdjacent(index.entries, added[i:i+1])
	})
}

// checkSlice checks the rows of added in slice against each other and cachedExisting. It returns their entries, sorted.
func (c overlapCheck) checkSlice(added []segmentIndex, slice hashRange) (keyIndex, error) {
	added = sliceutil.Map(added, func(index segmentIndex) segmentIndex {
		return segmentIndex{index.segment, index.entries.getRange(slice)}
	})
	hashes := added[0].entries
	if len(added) > 1 {
		hashes = slices.Concat(sliceutil.Map(added, func(index segmentIndex) keyIndex { return index.entries })...).bucketSort(slice.bitCount)
		if err := c.checkAdjacent(hashes, added); err != nil {
			return nil, err
		}
	}
	for _, index := range c.cachedExisting {
		if err := c.checkAgainstExisting(hashes, added, segmentIndex{index.segment, index.entries.getRange(slice)}); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}
