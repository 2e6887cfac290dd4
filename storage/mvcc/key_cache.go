package mvcc

import (
	"slices"
	"sync"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/storage/segment"
)

// cachedIndex is a segment's keyIndex in the budget's cache. It records the key's columns, since a rollback
// may give a key's position to another key.
type cachedIndex struct {
	columns []int
	entry   *buffer.CacheEntry
}

// getIndexCache returns a segment's cachedIndexes by key position. They are evicted once the segment is unreachable.
func getIndexCache(s *catalog.Segment) *sync.Map {
	return segment.GetIndexCache(s, func(cached any) { cached.(cachedIndex).entry.Evict() })
}

// pinIndexes returns the index of each segment, building those that are missing, with nil entries where the
// cache is full. Call unpin even after an error.
func (k keyCheck) pinIndexes(segments []*catalog.Segment) (indexes []segmentIndex, unpin func(), err error) {
	indexes = make([]segmentIndex, len(segments))
	pinned := make([]*buffer.CacheEntry, len(segments))
	unpin = func() {
		for i, entry := range pinned {
			if entry == nil {
				continue
			}
			if entry.Unpin(); indexes[i].entries == nil { // buildIndex has failed
				entry.Evict()
			}
		}
	}
	// The cached ones are pinned first, so that the new ones cannot evict them.
	var missing []int
	for i, s := range segments {
		indexes[i].segment = s
		if pinned[i], indexes[i].entries = k.pinCachedIndex(s); pinned[i] == nil {
			missing = append(missing, i)
		}
	}
	return indexes, unpin, k.runParallel(len(missing), func(n int) (err error) {
		i := missing[n]
		if pinned[i] = k.budget.Cache().NewEntry(int64(segments[i].Rows) * keyEntryBytes); pinned[i] == nil {
			return nil
		}
		if indexes[i].entries, err = buildIndex(segments[i], k.Columns, hashRange{}, nil); err == nil {
			pinned[i].SetValue(indexes[i].entries)
			// A concurrent transaction may have built the same index. Nothing else would evict the replaced one.
			if replaced, found := getIndexCache(segments[i]).Swap(k.position, cachedIndex{k.Columns, pinned[i]}); found {
				replaced.(cachedIndex).entry.Evict()
			}
		}
		return err
	})
}

// pinCachedIndex returns nil if the cache does not have the segment's index.
func (k keyCheck) pinCachedIndex(s *catalog.Segment) (*buffer.CacheEntry, keyIndex) {
	stored, _ := getIndexCache(s).Load(k.position)
	if cached, ok := stored.(cachedIndex); ok && slices.Equal(cached.columns, k.Columns) {
		if index, ok := cached.entry.Pin(); ok {
			return cached.entry, index.(keyIndex)
		}
	}
	return nil, nil
}
