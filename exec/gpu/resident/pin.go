package resident

import (
	"context"
	"errors"
	"slices"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

// Pin makes all of col resident until Unpin, and returns its chunk tables.
func (c *Cache) Pin(ctx context.Context, col *Column) (Arrays, error) {
	c.mutex.Lock()
	col.pinCount++
	tables := col.chunkTables
	c.mutex.Unlock()
	if tables.Values != 0 {
		return tables, nil
	}
	tables, err := c.load(ctx, col)
	if err != nil {
		c.Unpin(col)
	}
	return tables, err
}

// Unpin lets the column be evicted. No pending work of the caller may read it.
func (c *Cache) Unpin(col *Column) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	col.pinCount--
}

// load uploads the missing chunks of a pinned column. Only the holder of buildLock modifies a pinned
// column, so it reads col without the mutex.
func (c *Cache) load(ctx context.Context, col *Column) (tables Arrays, err error) {
	if err := c.lockBuild(ctx); err != nil {
		return tables, err
	}
	defer c.unlockBuild()
	if col.chunkTables.Values != 0 {
		return col.chunkTables, nil
	}
	chunks, tableMemory := slices.Clone(col.chunks), c.pool.NewArena()
	newArenas := []*pool.Arena{tableMemory}
	defer func() {
		for i := 0; err != nil && i < len(newArenas); i++ {
			newArenas[i].Release()
		}
	}()
	uploads, chunkArrays := c.stagers.newUploadGroup(ctx), make([]Arrays, len(chunks))
	for i := 0; i < len(chunks) && err == nil; i++ {
		if chunks[i] == nil {
			chunks[i] = &chunk{memory: c.pool.NewArena(), refCount: 1}
			newArenas = append(newArenas, chunks[i].memory)
			if chunks[i].Arrays, err = col.allocateChunk(chunks[i].memory, col.plans[i:i+1]); err == nil {
				uploads.addChunk(col, &col.plans[i], chunks[i].Arrays)
			}
		}
		chunkArrays[i] = chunks[i].Arrays
	}
	if err := errors.Join(err, uploads.wait()); err != nil {
		return tables, err
	}
	if tables, err = c.uploadChunkTables(tableMemory, col, chunkArrays); err != nil {
		return tables, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	col.chunks, col.chunkTables, col.tableMemory = chunks, tables, tableMemory
	return tables, nil
}

// allocateChunk returns buffers that are large enough for any one of plans.
func (col *Column) allocateChunk(memory *pool.Arena, plans []chunkPlan) (arrays Arrays, err error) {
	values, nulls := col.maxChunkBytes(plans)
	if arrays.Values, err = memory.Allocate(values); err == nil && col.Nullable {
		arrays.Nulls, err = memory.Allocate(nulls)
	}
	return arrays, err
}

func (col *Column) maxChunkBytes(plans []chunkPlan) (values, nulls int64) {
	for i := range plans {
		v, n := col.chunkBytes(&plans[i])
		values, nulls = max(values, v), max(nulls, n)
	}
	return values, nulls
}

func (c *Cache) uploadChunkTables(memory *pool.Arena, col *Column, chunkArrays []Arrays) (tables Arrays, _ error) {
	var values, nulls []device.Ptr
	for _, arrays := range chunkArrays {
		values, nulls = append(values, arrays.Values), append(nulls, arrays.Nulls)
	}
	err := c.stagers.runAndWait(func(s *stager) (err error) {
		if tables.Values, err = memory.Upload(s.stream, device.Bytes(values)); err == nil && col.Nullable {
			tables.Nulls, err = memory.Upload(s.stream, device.Bytes(nulls))
		}
		return err
	})
	return tables, err
}

// loadedBytes returns the size of the chunks on the device. The caller holds the cache's mutex.
func (col *Column) loadedBytes() (bytes int64) {
	for i, ch := range col.chunks {
		if ch != nil {
			values, nulls := col.chunkBytes(&col.plans[i])
			bytes += values + nulls
		}
	}
	return bytes
}

// unload releases the chunks. The caller holds the cache's mutex.
func (col *Column) unload() {
	for i, ch := range col.chunks {
		if ch == nil {
			continue
		}
		if ch.refCount--; ch.refCount == 0 {
			ch.memory.Release()
		}
		col.chunks[i] = nil
	}
	col.chunkTables = Arrays{}
	col.tableMemory.Release()
}
