package pool

import (
	"errors"
	"math"
	"time"

	"github.com/gsqld/gsqld/exec/gpu/device"
)

type idleBuffer struct {
	ptr   device.Ptr
	since time.Time
}

// Release keeps buffers for reuse. No pending work may access them.
func (p *Pool) Release(buffers ...Buffer) {
	if len(buffers) == 0 {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	for _, b := range buffers {
		p.idle[b.Size] = append(p.idle[b.Size], idleBuffer{b.Ptr, now})
		p.idleBytes += b.Size
	}
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(p.idleTimeout, p.freeExpiredBuffers)
	}
}

func (p *Pool) popIdle(size int64) (device.Ptr, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	idle := p.idle[size]
	if len(idle) == 0 {
		return 0, false
	}
	p.idle[size], p.idleBytes = idle[:len(idle)-1], p.idleBytes-size
	return idle[len(idle)-1].ptr, true
}

// freeExpiredBuffers frees the buffers past the idle timeout, for other processes to use. It reschedules itself
// while any buffer is idle.
func (p *Pool) freeExpiredBuffers() {
	_, _ = p.freeIdle(math.MaxInt64, time.Now().Add(-p.idleTimeout)) // A free fails only on a device that is lost.
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.sweeper = nil; p.idleBytes > 0 {
		p.sweeper = time.AfterFunc(p.idleTimeout, p.freeExpiredBuffers)
	}
}

// FreeIdle frees every idle buffer.
func (p *Pool) FreeIdle() error {
	_, err := p.freeIdle(math.MaxInt64, time.Now())
	return err
}

// freeIdle frees buffers that were already idle at cutoff, oldest first, until it has freed targetBytes.
func (p *Pool) freeIdle(targetBytes int64, cutoff time.Time) (freed int64, err error) {
	p.freeing.Lock()
	defer p.freeing.Unlock()
	for freed < targetBytes {
		oldest, ok := p.popOldest(cutoff)
		if !ok {
			break
		}
		freed, err = freed+oldest.Size, errors.Join(err, p.Free(oldest))
	}
	return freed, err
}

func (p *Pool) popOldest(cutoff time.Time) (oldest Buffer, ok bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for size, idle := range p.idle {
		if len(idle) > 0 && !idle[0].since.After(cutoff) {
			oldest, cutoff, ok = Buffer{idle[0].ptr, size}, idle[0].since, true
		}
	}
	if ok {
		p.idle[oldest.Size], p.idleBytes = p.idle[oldest.Size][1:], p.idleBytes-oldest.Size
	}
	return oldest, ok
}
