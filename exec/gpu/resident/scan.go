package resident

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

// ringSlots is how many chunks of a streamed column are on the device: one that a kernel reads, and
// one that is being uploaded.
const ringSlots = 2

// Scan is some columns of one table, ready to be read. Each is pinned or streamed.
type Scan struct {
	// ChunkTables has each column's chunk tables. Those of a streamed column point into its ring.
	ChunkTables []Arrays

	cache    *Cache
	pinned   []*Column
	streamed []ring
	memory   *pool.Arena
}

type ring struct {
	*Column
	slots [ringSlots]Arrays
}

// StartScan pins the columns for which there is room, and prepares to stream the others.
func (c *Cache) StartScan(ctx context.Context, columns []*Column) (*Scan, error) {
	s := &Scan{cache: c, ChunkTables: make([]Arrays, len(columns)), memory: c.pool.NewArena()}
	fitting := c.chooseResident(columns)
	// Rings are allocated first, while the columns that would occupy their memory can still be evicted.
	for _, shouldPin := range []bool{false, true} {
		for i, col := range columns {
			if slices.Contains(fitting, col) != shouldPin {
				continue
			}
			var err error
			if s.ChunkTables[i], err = s.add(ctx, col, shouldPin); err != nil {
				s.Close()
				return nil, err
			}
		}
	}
	return s, nil
}

// chooseResident returns all the columns if they fit. Otherwise it prefers those with the fewest
// bytes to upload, and leaves a quarter of the available memory to later stages.
func (c *Cache) chooseResident(columns []*Column) (fitting []*Column) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !slices.ContainsFunc(columns, func(col *Column) bool { return col.chunkTables.Values == 0 }) {
		return columns
	}
	allocated, idle := c.pool.Usage()
	available := c.pool.Limit() - allocated + idle
	for col := range c.versions {
		if col.pinCount == 0 {
			available += col.loadedBytes()
		}
	}
	var needed, rings int64
	costs := map[*Column]int64{}
	for _, col := range columns {
		if values, nulls := col.maxChunkBytes(col.plans); col.pinCount == 0 {
			chunk := pool.SizeClass(values) + pool.SizeClass(nulls)
			costs[col] = min(chunk*int64(len(col.plans)), col.Bytes+col.Bytes/4+chunk)
			needed, rings = needed+costs[col], rings+chunk*int64(min(ringSlots, len(col.plans)))
		}
	}
	if needed <= available-available/16 {
		return columns
	}
	available = max(0, available-rings) / 4 * 3
	missing := func(col *Column) int64 { return col.Bytes - col.loadedBytes() }
	for _, col := range slices.SortedFunc(slices.Values(columns), func(a, b *Column) int { return cmp.Compare(missing(a), missing(b)) }) {
		if costs[col] <= available {
			fitting, available = append(fitting, col), available-costs[col]
		}
	}
	return fitting
}

func (s *Scan) add(ctx context.Context, col *Column, shouldPin bool) (tables Arrays, err error) {
	if shouldPin {
		if tables, err = s.cache.Pin(ctx, col); err == nil {
			s.pinned = append(s.pinned, col)
		}
		if !errors.Is(err, device.ErrOutOfMemory) {
			return tables, err
		}
	}
	r, chunkArrays := ring{Column: col}, make([]Arrays, len(col.plans))
	for i := range chunkArrays {
		if i < ringSlots {
			if r.slots[i], err = col.allocateChunk(s.memory, col.plans); err != nil {
				return tables, err
			}
		}
		chunkArrays[i] = r.slots[i%ringSlots]
	}
	s.streamed = append(s.streamed, r)
	return s.cache.uploadChunkTables(s.memory, col, chunkArrays)
}

// IsStreaming reports whether any column is streamed.
func (s *Scan) IsStreaming() bool { return len(s.streamed) > 0 }

// ForEachChunk calls read for each chunk's part of rows [begin, end). read must wait for its kernel before it
// returns. The next chunk is uploaded meanwhile.
func (s *Scan) ForEachChunk(ctx context.Context, begin, end int64, read func(begin, end int64) error) error {
	if begin >= end {
		return read(begin, end)
	}
	size := int64(s.cache.chunkRows)
	first, last := begin/size, (end-1)/size
	inFlight := s.startUpload(ctx, first)
	for chunk := first; chunk <= last; chunk++ {
		if err := inFlight.wait(); err != nil {
			return err
		}
		if chunk < last {
			inFlight = s.startUpload(ctx, chunk+1)
		}
		if err := read(max(begin, chunk*size), min(end, (chunk+1)*size)); err != nil {
			_ = inFlight.wait() // No upload may be in flight when the ring is freed.
			return err
		}
	}
	return nil
}

func (s *Scan) startUpload(ctx context.Context, chunk int64) *uploadGroup {
	uploads := s.cache.stagers.newUploadGroup(ctx)
	for _, r := range s.streamed {
		uploads.addChunk(r.Column, &r.plans[chunk], r.slots[chunk%ringSlots])
	}
	return uploads
}

// Close ends the scan. No pending work may read its columns.
func (s *Scan) Close() {
	s.memory.Release()
	for _, col := range s.pinned {
		s.cache.Unpin(col)
	}
}
