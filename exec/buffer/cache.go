package buffer

import (
	"container/list"
	"sync"
	"sync/atomic"
)

// Cache holds values that can be recomputed, in at most half of the budget. A reservation that does not fit
// evicts unpinned entries, least recently used first.
type Cache struct {
	pool *pool
	// mutex may be locked while pool.mutex is held, but not the other way round.
	mutex sync.Mutex
	// entries lists each *CacheEntry, least recently used first.
	entries list.List
	// pinnedBytes and evictableBytes are part of pool.used. They change under mutex.
	pinnedBytes, evictableBytes atomic.Int64
}

// CacheEntry is a value that counts against the budget until it is evicted. Statements wait for pinned
// entries, so the goroutine that pins one must not call Reservation.Grow until it has unpinned it.
type CacheEntry struct {
	pool  *pool
	bytes int64

	// The cache's mutex guards the rest. element is nil once the entry is evicted.
	element  *list.Element
	pinCount int
	value    any
	// evictOnUnpin is set by an Evict that found the entry pinned.
	evictOnUnpin bool
}

// NewEntry returns a pinned entry of the given size without a value, or nil if it does not fit.
func (c *Cache) NewEntry(bytes int64) *CacheEntry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.pool.limit > 0 {
		excess := max(c.getBytes()+bytes-c.pool.limit/2, c.pool.used.Load()+bytes-c.pool.limit)
		if !c.evictLocked(excess) {
			return nil
		}
	}
	if !c.pool.addUsed(c.pool.limit, bytes) {
		return nil
	}
	entry := &CacheEntry{pool: c.pool, bytes: bytes, pinCount: 1}
	entry.element = c.entries.PushBack(entry)
	c.pinnedBytes.Add(bytes)
	return entry
}

func (c *Cache) getBytes() int64 { return c.pinnedBytes.Load() + c.evictableBytes.Load() }

// SetValue sets what Pin returns. Call it before the entry is shared.
func (e *CacheEntry) SetValue(value any) { e.value = value }

// Pin prevents eviction until Unpin and returns the value. It returns false if the entry was evicted.
func (e *CacheEntry) Pin() (any, bool) {
	c := &e.pool.cache
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if e.element == nil {
		return nil, false
	}
	if e.pinCount++; e.pinCount == 1 {
		c.evictableBytes.Add(-e.bytes)
		c.pinnedBytes.Add(e.bytes)
	}
	c.entries.MoveToBack(e.element)
	return e.value, true
}

// Unpin undoes one Pin, or the pin of NewEntry.
func (e *CacheEntry) Unpin() {
	c := &e.pool.cache
	c.mutex.Lock()
	if e.pinCount--; e.pinCount == 0 {
		c.evictableBytes.Add(e.bytes)
		c.pinnedBytes.Add(-e.bytes)
		if e.evictOnUnpin {
			e.evictLocked()
		}
	}
	c.mutex.Unlock()
	e.pool.wakeWaiters()
}

// Evict frees the entry now or, if it is pinned, at its last Unpin.
func (e *CacheEntry) Evict() {
	e.pool.cache.mutex.Lock()
	defer e.pool.cache.mutex.Unlock()
	e.evictOnUnpin = true
	e.evictLocked()
}

func (e *CacheEntry) evictLocked() (freedBytes int64) {
	if e.element == nil || e.pinCount > 0 {
		return 0
	}
	e.pool.cache.entries.Remove(e.element)
	e.element, e.value = nil, nil
	e.pool.used.Add(-e.bytes)
	e.pool.cache.evictableBytes.Add(-e.bytes)
	return e.bytes
}

// evict frees at least the given bytes. If the unpinned entries total less, it frees none and returns false.
func (c *Cache) evict(bytes int64) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.evictLocked(bytes)
}

func (c *Cache) evictLocked(bytes int64) bool {
	if bytes > c.evictableBytes.Load() {
		return false
	}
	for element := c.entries.Front(); bytes > 0; {
		entry := element.Value.(*CacheEntry)
		element = element.Next()
		bytes -= entry.evictLocked()
	}
	return true
}
