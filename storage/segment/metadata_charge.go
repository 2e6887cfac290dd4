package segment

import (
	"sync/atomic"
	"unsafe"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// blockHeapBytes is what a block keeps on the heap besides its sketch.
	blockHeapBytes = int64(unsafe.Sizeof(encoding.Block{}) + unsafe.Sizeof(extent{}) + unsafe.Sizeof(&extent{}))
	// descriptorBytes is the typical size of a BlockDescriptor in JSON, without its sketch.
	descriptorBytes = 100
)

// metadataCharge accounts for the metadata of the segments that one Write has stored. It is safe for concurrent use.
type metadataCharge struct {
	reservation *buffer.Reservation
	heapBytes   atomic.Int64
	// commitBytes is what the commit will allocate for the manifest records. It is checked, but not reserved.
	commitBytes atomic.Int64
}

// add converts up to rowCharge bytes of the reservation into the charge for segments, and releases the rest.
func (m *metadataCharge) add(table *catalog.Table, segments []*catalog.Segment, rowCharge int64) error {
	var blockCount, sketchBytes int64
	for _, segment := range segments {
		for _, block := range segment.Blocks {
			blockCount, sketchBytes = blockCount+1, sketchBytes+int64(block.Distinct.Bytes())
		}
	}
	heapBytes := blockCount*blockHeapBytes + sketchBytes
	// A record has its sketches in base64, and bbolt copies it into pages.
	totalBytes := m.heapBytes.Add(heapBytes) + m.commitBytes.Add(2*(blockCount*descriptorBytes+sketchBytes*4/3))
	if limit := m.reservation.Budget().Limit(); limit > 0 && totalBytes > limit {
		return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
			WithDetail(`The segment metadata for the %d columns of table "%s" exceeds the budget of %d MB.`, len(table.Columns), table.Name, limit>>20).
			WithHint("Start the server with a larger --memory, which also makes segments larger.")
	}
	if heapBytes > rowCharge {
		return m.reservation.Grow(heapBytes - rowCharge)
	}
	m.reservation.Shrink(rowCharge - heapBytes)
	return nil
}
