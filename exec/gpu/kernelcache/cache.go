// Package kernelcache caches compiled kernels by their source, in two LRU tiers: loaded modules in memory, and
// checksummed images on disk. Compilation runs in the background, and concurrent requests for one source share
// it. Entries are reference-counted, so a kernel in use is never unloaded.
package kernelcache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// maxLoadedKernels limits the loaded kernels. Beyond it, the least recently used are unloaded.
const maxLoadedKernels = 2048

// Cache holds the kernels of one device.
type Cache struct {
	device  device.Device
	library string
	disk    *diskCache
	// compileSlots is a semaphore that limits concurrent compilations.
	compileSlots chan struct{}
	pending      sync.WaitGroup

	mutex   sync.Mutex
	entries map[string]*Entry
	clock   int64
}

// Entry is a kernel that may still be compiling.
type Entry struct {
	source   string
	ready    chan struct{}
	kernel   device.Kernel
	err      error
	refCount int
	lastUse  int64
}

// New returns a cache of kernels that are compiled with library. path is the disk cache's directory; if it is
// empty, kernels are cached only in memory.
func New(dev device.Device, library, path string) (*Cache, error) {
	disk, err := openDiskCache(path, maxDiskFiles)
	return &Cache{
		device: dev, library: library, disk: disk,
		compileSlots: make(chan struct{}, runtime.GOMAXPROCS(0)), entries: map[string]*Entry{},
	}, err
}

// Acquire returns source's entry at once, compiling it in the background if it is new.
func (c *Cache) Acquire(source string) *Entry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := c.entries[source]
	if entry == nil {
		if len(c.entries) >= maxLoadedKernels {
			c.evictLeastRecentlyUsed()
		}
		entry = &Entry{source: source, ready: make(chan struct{}), refCount: 1}
		c.entries[source] = entry
		c.pending.Go(func() {
			entry.kernel, entry.err = c.load(entry)
			close(entry.ready)
			c.Release(entry)
		})
	}
	c.clock++
	entry.refCount, entry.lastUse = entry.refCount+1, c.clock
	return entry
}

// Release ends a use of the entry. No launch from that use may be pending.
func (c *Cache) Release(entry *Entry) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if entry.refCount--; entry.refCount == 0 && entry.err != nil && c.entries[entry.source] == entry {
		delete(c.entries, entry.source)
	}
}

// Wait returns the kernel once it is loaded.
func (e *Entry) Wait(ctx context.Context) (device.Kernel, error) {
	select {
	case <-e.ready:
		return e.kernel, e.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (c *Cache) evictLeastRecentlyUsed() {
	var oldest *Entry
	for _, entry := range c.entries {
		if entry.refCount == 0 && (oldest == nil || entry.lastUse < oldest.lastUse) {
			oldest = entry
		}
	}
	if oldest != nil && oldest.kernel.Unload() == nil {
		delete(c.entries, oldest.source)
	}
}

// removeIfUnreferenced removes entry if only its loader still references it, and reports whether it did.
func (c *Cache) removeIfUnreferenced(entry *Entry) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if entry.refCount == 1 {
		delete(c.entries, entry.source)
	}
	return entry.refCount == 1
}

func (c *Cache) load(entry *Entry) (_ device.Kernel, err error) {
	defer sqlerr.Recover(&err)
	source := entry.source
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(c.device.Info().Target+c.library+source)))
	if image, ok := c.disk.read(name); ok {
		return c.device.Load(image)
	}
	c.compileSlots <- struct{}{}
	defer func() { <-c.compileSlots }()
	if c.removeIfUnreferenced(entry) {
		return nil, context.Canceled
	}
	image, err := c.device.Compile(c.library, source)
	if err != nil {
		return nil, err
	}
	c.disk.write(name, image)
	return c.device.Load(image)
}

// Close unloads every kernel. None may be in use.
func (c *Cache) Close() (err error) {
	c.pending.Wait()
	for _, entry := range c.entries {
		err = errors.Join(err, entry.kernel.Unload())
	}
	return err
}
