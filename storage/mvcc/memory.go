package mvcc

import (
	"log/slog"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/storage/segment"
)

// NewMemoryStore returns an empty store that writes nothing to disk.
func NewMemoryStore() *Store {
	return NewStore(memoryBackend{}, &segment.IDAllocator{}, catalog.NewSnapshot(), slog.Default())
}

// memoryBackend is the Backend that leaves blocks on the Go heap.
type memoryBackend struct{}

func (memoryBackend) Pin() SnapshotPin { return memoryBackend{} }
func (memoryBackend) Unpin()           {}

func (memoryBackend) StoreBlocks(blocks []*encoding.Block) ([]*encoding.Block, error) {
	return blocks, nil
}

func (memoryBackend) Save(_ []catalog.Change, publish func()) error {
	publish()
	return nil
}
