// Package resident caches the columns of tables in device memory.
//
// A column is stored in chunks of a fixed number of rows, at the narrowest width that holds all its
// values. Kernels find the chunks through a chunk table: an array of their addresses. A new version of
// a column shares the unchanged chunks of the previous one, so an append uploads only the last chunks.
//
// A string column with up to 32,767 distinct values is stored as codes into an append-only dictionary,
// with ranks for ordering. The dictionary belongs to the resident copy, so that stored segments stay
// independent of each other. Any other string column is stored as offsets and bytes.
//
// A column is pinned while it is scanned, and otherwise evicted in LRU order. A column for which a scan
// has no room is streamed through a ring of two chunks: the next chunk is encoded into pinned host
// memory and uploaded while a kernel reads the current one. Its chunk table points into the ring, so
// the kernel is the same either way.
package resident

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

type columnKey struct {
	table uint64
	index int
}

// Cache holds the latest version of each column that has been read, and the older ones in use.
type Cache struct {
	pool      *pool.Pool
	stagers   stagerPool
	chunkRows int
	// buildLock is a cancelable lock. It serialises describing and uploading columns, so that concurrent
	// queries do not repeat that work.
	buildLock chan struct{}

	mutex  sync.Mutex
	latest map[columnKey]*Column
	// versions has every version with a reference.
	versions map[*Column]bool
}

// NewCache returns an empty cache.
func NewCache(dev device.Device, memory *pool.Pool, chunkRows int) *Cache {
	return &Cache{
		pool: memory, stagers: newStagerPool(dev), chunkRows: chunkRows, buildLock: make(chan struct{}, 1),
		latest: map[columnKey]*Column{}, versions: map[*Column]bool{},
	}
}

// Close frees everything. No column may be in use.
func (c *Cache) Close() error {
	c.Retain(func(uint64) bool { return false })
	return c.stagers.close()
}

// Open returns a column of the table, until Release. It shares the chunks that the cached version
// has on the device, so that only the others are uploaded. The caller keeps the table alive.
func (c *Cache) Open(ctx context.Context, table *catalog.Table, index int) (*Column, error) {
	key := columnKey{table.ID, index}
	cached, current := c.acquireLatest(key, table)
	if current {
		return cached, nil
	}
	c.Release(cached)
	if err := c.lockBuild(ctx); err != nil {
		return nil, err
	}
	defer c.unlockBuild()
	previous, current := c.acquireLatest(key, table)
	if current {
		return previous, nil
	}
	defer c.Release(previous)
	if previous != nil && previous.typeID != table.Field(index).Type.ID {
		previous = nil
	}
	col, err := describeColumn(ctx, table, index, c.chunkRows, previous)
	if err != nil {
		return nil, err
	}
	col.dictionaryMemory, col.tableMemory = c.pool.NewArena(), c.pool.NewArena()
	if col.Dictionary != nil {
		if err := c.stagers.runAndWait(func(s *stager) error { return col.Dictionary.upload(s.stream, col.dictionaryMemory) }); err != nil {
			col.dictionaryMemory.Release()
			return nil, err
		}
	}
	c.installVersion(previous, col)
	return col, nil
}

func (c *Cache) lockBuild(ctx context.Context) error {
	select {
	case c.buildLock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *Cache) unlockBuild() { <-c.buildLock }

// acquireLatest adds a reference to the cached version and returns it, or nil. It also reports whether that
// version has the rows of table.
func (c *Cache) acquireLatest(key columnKey, table *catalog.Table) (*Column, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	col := c.latest[key]
	if col == nil {
		return nil, false
	}
	col.refCount, col.lastUse = col.refCount+1, time.Now()
	return col, col.matchesTable(table)
}

// installVersion makes col the latest version, with one reference besides the cache's own.
func (c *Cache) installVersion(previous, col *Column) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i := range col.chunks {
		// Codes are narrower than offsets, so equal widths mean one encoding.
		if col.sharesChunk(previous, i) && previous.Width == col.Width && previous.Nullable == col.Nullable && previous.chunks[i] != nil {
			col.chunks[i] = previous.chunks[i]
			col.chunks[i].refCount++
		}
	}
	c.drop(col.key)
	col.refCount, col.lastUse = 2, time.Now()
	c.latest[col.key], c.versions[col] = col, true
}

// Release drops a reference to col, which may be nil. No pending work of the caller may read it.
func (c *Cache) Release(col *Column) {
	if col != nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.release(col)
	}
}

func (c *Cache) release(col *Column) {
	if col.refCount--; col.refCount == 0 {
		col.unload()
		col.dictionaryMemory.Release()
		delete(c.versions, col)
	}
}

func (c *Cache) drop(key columnKey) {
	if col := c.latest[key]; col != nil {
		delete(c.latest, key)
		c.release(col)
	}
}

// Evict frees the chunks of the least recently used unpinned column or, if there is none, the dictionary
// of a column that no query has open. It reports whether it found either.
func (c *Cache) Evict() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if col := c.findLeastRecentlyUsed(func(col *Column) bool { return col.pinCount == 0 && col.loadedBytes() > 0 }); col != nil {
		col.unload()
		return true
	}
	col := c.findLeastRecentlyUsed(func(col *Column) bool { return col.refCount == 1 && c.latest[col.key] == col })
	if col != nil {
		c.drop(col.key)
	}
	return col != nil
}

func (c *Cache) findLeastRecentlyUsed(eligible func(*Column) bool) (oldest *Column) {
	for col := range c.versions {
		if (oldest == nil || col.lastUse.Before(oldest.lastUse)) && eligible(col) {
			oldest = col
		}
	}
	return oldest
}

// Retain drops the columns of every table for which exists is false.
func (c *Cache) Retain(exists func(table uint64) bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for key := range c.latest {
		if !exists(key.table) {
			c.drop(key)
		}
	}
}

// Summary describes a column that has chunks on the device.
type Summary struct {
	Table uint64
	// Index may be that of the hidden column of deleted rows.
	Index       int
	Rows, Bytes int64
	Encoding    string
	LastUse     time.Time
}

// Summaries lists the latest version of each column that has chunks on the device, in no order.
func (c *Cache) Summaries() (all []Summary) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for key, col := range c.latest {
		encoding := fmt.Sprintf("%d-byte values", col.Width)
		if col.Dictionary != nil {
			encoding = fmt.Sprintf("%d-byte codes of %d strings", col.Width, len(col.Dictionary.Entries))
		} else if col.isPlainString() {
			encoding = "offsets and bytes"
		}
		if bytes := col.loadedBytes(); bytes > 0 {
			all = append(all, Summary{key.table, key.index, col.rows, bytes, encoding, col.lastUse})
		}
	}
	return all
}
