// Package segment writes, reads and compacts segments: the immutable runs of rows that make up a table, with one
// encoded block for each column.
//
// A Writer cuts a stream of batches into segments and passes their blocks to a BlockSink. On disk that is a
// FileSet, which writes large segments to memory-mapped files and removes a file once no snapshot can read it.
// Deleting rows changes only a segment's deletion vector. Compaction rewrites the live rows in order. Each row
// has an ID, kept only in memory, which compaction preserves, so a deletion that was chosen in an older snapshot
// can still be applied.
package segment

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column/encoding"
)

const (
	// MaxRows is the maximum row count of a segment.
	MaxRows = 1 << rowBits
	rowBits = 17
	// MaxBytes limits the decoded size of a segment, which bounds a write's memory and its cancellation latency.
	// A value counts as valueBytes plus the length of its string.
	MaxBytes, valueBytes = 64 << 20, 8
	// maxBlockBytes limits the string data of a block with more than one row, since its offsets have 32 bits.
	maxBlockBytes = 1 << 28
)

// metadata is a segment's in-memory state, which all versions of the segment share.
type metadata struct {
	// rowIDs has the ID of each row, in row order.
	rowIDs []idRange
	// indexCache is created by GetIndexCache.
	indexCache     *sync.Map
	indexCacheOnce sync.Once
}

// idRange is the IDs [from, to).
type idRange struct{ from, to uint64 }

func getMetadata(segment *catalog.Segment) *metadata { return segment.Metadata.(*metadata) }

// allRowIDs yields each row's index and ID.
func (m *metadata) allRowIDs(yield func(row int, id uint64) bool) {
	row := 0
	for _, s := range m.rowIDs {
		for id := s.from; id < s.to; id, row = id+1, row+1 {
			if !yield(row, id) {
				return
			}
		}
	}
}

func (m *metadata) addRowID(id uint64) {
	if last := len(m.rowIDs) - 1; last >= 0 && m.rowIDs[last].to == id {
		m.rowIDs[last].to++
	} else {
		m.rowIDs = append(m.rowIDs, idRange{id, id + 1})
	}
}

// estimateDecodedBytes estimates the size of segment that MaxBytes limits.
func estimateDecodedBytes(segment *catalog.Segment) (bytes int) {
	for _, block := range segment.Blocks {
		bytes += segment.Rows*valueBytes + block.EstimateStringBytes(segment.Rows)
	}
	return bytes
}

// GetIndexCache returns the map in which the unique-key check caches its indexes of segment. evict is called with
// each value once no version of segment is reachable.
func GetIndexCache(segment *catalog.Segment, evict func(value any)) *sync.Map {
	m := getMetadata(segment)
	m.indexCacheOnce.Do(func() {
		m.indexCache = &sync.Map{}
		runtime.AddCleanup(m, func(cache *sync.Map) {
			for _, value := range cache.Range {
				evict(value)
			}
		}, m.indexCache)
	})
	return m.indexCache
}

// IDAllocator allocates the IDs of one database. It is safe for concurrent use.
type IDAllocator struct{ lastID, lastRowID atomic.Uint64 }

// Next returns a new ID for an object, table version, segment or file. The first is 1.
func (a *IDAllocator) Next() uint64 { return a.lastID.Add(1) }

// Last returns the highest ID allocated so far.
func (a *IDAllocator) Last() uint64 { return a.lastID.Load() }

// Restore makes Next continue after lastID.
func (a *IDAllocator) Restore(lastID uint64) { a.lastID.Store(lastID) }

// NewSegment returns a segment whose rows have new row IDs.
func (a *IDAllocator) NewSegment(id uint64, rowCount int, blocks []*encoding.Block) *catalog.Segment {
	end := a.lastRowID.Add(uint64(rowCount))
	return &catalog.Segment{ID: id, Rows: rowCount, Blocks: blocks, Metadata: &metadata{rowIDs: []idRange{{end - uint64(rowCount), end}}}}
}

// SameID reports whether a and b are versions of one segment, which differ at most in their deleted rows.
func SameID(a, b *catalog.Segment) bool { return a.ID == b.ID }
