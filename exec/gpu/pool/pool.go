// Package pool is a caching allocator of device memory, under one limit. Released buffers are kept in
// a free list for each size class until an idle timeout, because a driver allocation waits for every
// running kernel. At the limit it frees idle buffers, and then asks its owner to evict.
package pool

import (
	"errors"
	"math/bits"
	"sync"
	"time"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const minBufferBytes = 512

// Buffer is one allocation.
type Buffer struct {
	Ptr  device.Ptr
	Size int64
}

// Pool allocates device memory on demand. It is safe for concurrent use.
type Pool struct {
	device      device.Device
	limit       int64
	idleTimeout time.Duration
	evict       func() bool
	// freeing is held while idle buffers are being freed, so that an allocation at the limit waits for them.
	freeing sync.Mutex

	mutex                     sync.Mutex
	allocatedBytes, idleBytes int64
	// idle has the free list of each size class, oldest first.
	idle    map[int64][]idleBuffer
	sweeper *time.Timer
}

// New returns a pool that frees buffers that have been idle for idleTimeout. At the limit it calls evict,
// which must release some memory or return false.
func New(dev device.Device, limit int64, idleTimeout time.Duration, evict func() bool) *Pool {
	return &Pool{device: dev, limit: limit, idleTimeout: idleTimeout, evict: evict, idle: map[int64][]idleBuffer{}}
}

// Limit returns the maximum number of allocated bytes.
func (p *Pool) Limit() int64 { return p.limit }

// Usage returns the bytes allocated from the device, and how many of them are idle.
func (p *Pool) Usage() (allocatedBytes, idleBytes int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.allocatedBytes, p.idleBytes
}

// SizeClass returns the size that Acquire allocates for bytes. It rounds up to three significant bits, which
// wastes less than a quarter.
func SizeClass(bytes int64) int64 {
	step := max(minBufferBytes, int64(1)<<max(bits.Len64(uint64(bytes))-3, 0))
	return max(step, (bytes+step-1)/step*step)
}

// Acquire returns an uninitialised buffer of at least the given size. The caller passes it to Release.
func (p *Pool) Acquire(bytes int64) (Buffer, error) {
	size := SizeClass(bytes)
	ptr, err := allocateWithEviction(p, size, func() (device.Ptr, error) {
		if ptr, ok := p.popIdle(size); ok {
			return ptr, nil
		}
		return allocateWithinLimit(p, size, p.device.Alloc)
	})
	return Buffer{ptr, size}, err
}

// AllocateExact returns a new driver allocation of exactly the given size. The caller passes it to Free.
func (p *Pool) AllocateExact(size int64) (Buffer, error) {
	ptr, err := allocateWithEviction(p, size, func() (device.Ptr, error) { return allocateWithinLimit(p, size, p.device.Alloc) })
	return Buffer{ptr, size}, err
}

// AllocateMapping is AllocateExact for memory that has a descriptor. The caller passes it to FreeMapping.
func (p *Pool) AllocateMapping(size int64) (device.Mapping, error) {
	return allocateWithEviction(p, size, func() (device.Mapping, error) { return allocateWithinLimit(p, size, p.device.AllocMapping) })
}

// allocateWithinLimit calls alloc if size fits within the limit.
func allocateWithinLimit[Memory any](p *Pool, size int64, alloc func(int64) (Memory, error)) (memory Memory, err error) {
	if !p.charge(size) {
		return memory, device.ErrOutOfMemory
	}
	if memory, err = alloc(size); err != nil {
		p.charge(-size)
	}
	return memory, err
}

// allocateWithEviction frees idle buffers, and then evicts, until alloc succeeds.
func allocateWithEviction[Memory any](p *Pool, size int64, alloc func() (Memory, error)) (none Memory, _ error) {
	// Another caller may have freed memory after alloc failed, so alloc gets one last attempt.
	for isLastAttempt := false; size <= p.limit; {
		memory, err := alloc()
		if !errors.Is(err, device.ErrOutOfMemory) {
			return memory, err
		}
		freed, err := p.freeIdle(size, time.Now())
		if err != nil {
			return none, err
		}
		exhausted := freed == 0 && !p.evict()
		if exhausted && isLastAttempt {
			break
		}
		isLastAttempt = exhausted
	}
	return none, errors.Join(sqlerr.New(sqlerr.OutOfMemory, "out of GPU memory").
		WithDetail("A request for %d bytes failed under a limit of %d.", size, p.limit).
		WithHint("Close leases, raise --gpu-memory, or SET gsql.engine = auto."), device.ErrOutOfMemory)
}

// charge adds bytes, which may be negative, to the allocated total unless that would exceed the limit.
func (p *Pool) charge(bytes int64) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.allocatedBytes+bytes > p.limit {
		return false
	}
	p.allocatedBytes += bytes
	return true
}

// Free returns a buffer to the driver.
func (p *Pool) Free(b Buffer) error {
	defer p.charge(-b.Size)
	return p.device.Free(b.Ptr)
}

// FreeMapping returns a mapping to the driver.
func (p *Pool) FreeMapping(m device.Mapping) error {
	defer p.charge(-m.Size)
	return p.device.FreeMapping(m)
}
