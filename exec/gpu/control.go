package gpu

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/lib"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

const initialHeapBytes = 1 << 20

// errRetry ends an attempt at a stage after a buffer overflowed. The next attempt has a larger one.
var errRetry = errors.New("a device buffer overflowed, and the stage must be retried")

// errGroupTableFull ends a pipeline whose groups need a larger hash table.
var errGroupTableFull = errors.New("the group hash table is full")

// controlBlock manages a query's lib.Control, through which kernels report errors and counters,
// allocate strings and see cancellation.
type controlBlock struct {
	ctx    context.Context
	engine *Engine
	stream device.Stream

	address device.Ptr
	// state is the host's copy, as of the last reset or synchronize.
	state lib.Control

	// heapArenas hold the string heap, of which the last is being filled. Relations point into it, so
	// the strings of completed stages stay until the query ends. committedHeapBytes is their part of the
	// last arena.
	heapArenas         []*pool.Arena
	committedHeapBytes int64

	// stopForwarding undoes forwardCancellation, or is nil.
	stopForwarding func()
}

// allocate takes the block from arena, and allocates the first string heap.
func (c *controlBlock) allocate(arena *pool.Arena) (err error) {
	if c.address, err = arena.Allocate(int64(unsafe.Sizeof(c.state))); err != nil {
		return err
	}
	return c.replaceHeap(min(initialHeapBytes, c.engine.memory.Limit()/64))
}

// reset clears the flags and counters, and keeps the heap.
func (c *controlBlock) reset() error {
	c.state = lib.Control{Heap: c.state.Heap, HeapSize: c.state.HeapSize, HeapUsed: c.state.HeapUsed, CancelFlag: c.state.CancelFlag}
	return c.stream.Upload(c.address, device.Bytes([]lib.Control{c.state}))
}

// commitHeap keeps the strings allocated so far.
func (c *controlBlock) commitHeap() { c.committedHeapBytes = c.state.HeapUsed }

// rollBackHeap discards the strings allocated since commitHeap. It takes effect at the next reset.
func (c *controlBlock) rollBackHeap() { c.state.HeapUsed = c.committedHeapBytes }

// synchronize waits for the stream, downloads the block into state, and returns the error that it reports.
func (c *controlBlock) synchronize() error {
	var state [1]lib.Control
	if err := c.stream.Download(device.Bytes(state[:]), c.address); err != nil {
		return err
	}
	c.state = state[0]
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case c.state.HeapUsed > c.state.HeapSize:
		// This precedes faults: a string that did not fit reads as empty, which may cause one.
		return cmp.Or(c.replaceHeap(max(2*c.state.HeapSize, c.state.HeapUsed+c.state.HeapUsed/4)), errRetry)
	case c.state.TableFull != 0:
		// A full table ends probe loops early, which lets rows past their guards. A real fault recurs on retry.
		return errGroupTableFull
	case c.state.Fault != 0:
		return c.engine.faults[c.state.Fault-1].Err
	default:
		return nil
	}
}

// replaceHeap gives the next attempt at a stage an empty heap of the given size.
func (c *controlBlock) replaceHeap(bytes int64) error {
	if len(c.heapArenas) == 0 || c.committedHeapBytes > 0 {
		c.heapArenas, c.committedHeapBytes = append(c.heapArenas, c.engine.memory.NewArena()), 0
	}
	last := c.heapArenas[len(c.heapArenas)-1]
	last.Release()
	address, err := last.Allocate(bytes)
	if c.state.Heap, c.state.HeapSize, c.state.HeapUsed = address, bytes, 0; err != nil {
		c.state.HeapSize = 0
	}
	return err
}

// releaseHeap frees all strings. No pending work may access them.
func (c *controlBlock) releaseHeap() {
	for _, arena := range c.heapArenas {
		arena.Release()
	}
}

// setAppendedRows sets the index at which a kernel appends its next row to a row buffer.
func (c *controlBlock) setAppendedRows(rowCount int64) error {
	if c.state.AppendedRows == rowCount {
		return nil
	}
	c.state.AppendedRows = rowCount
	return c.stream.Upload(c.address.Plus(int64(unsafe.Offsetof(c.state.AppendedRows))), device.Bytes([]int64{rowCount}))
}

// forwardCancellation sets the stream's cancel flag when the context ends, until stopForwarding is called.
func (c *controlBlock) forwardCancellation() {
	flag, address := c.stream.Flag()
	flag.Store(0)
	flagSet := make(chan struct{})
	stop := context.AfterFunc(c.ctx, func() {
		flag.Store(1)
		close(flagSet)
	})
	c.state.CancelFlag, c.stopForwarding = address, func() {
		if !stop() {
			<-flagSet
		}
	}
}
