package pool_test

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	kib         = 1 << 10
	idleTimeout = 5 * time.Second
)

// fakeDevice records allocations, and has no memory behind them.
type fakeDevice struct {
	device.Device
	capacityBytes int64
	allocError    error

	mutex                sync.Mutex
	sizes                map[device.Ptr]int64
	allocCount           int
	usedBytes, peakBytes int64
}

func (d *fakeDevice) Alloc(bytes int64) (device.Ptr, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.allocError != nil {
		return 0, d.allocError
	} else if d.usedBytes+bytes > d.capacityBytes {
		return 0, device.ErrOutOfMemory
	}
	d.allocCount++
	d.sizes[device.Ptr(d.allocCount)] = bytes
	d.usedBytes += bytes
	d.peakBytes = max(d.peakBytes, d.usedBytes)
	return device.Ptr(d.allocCount), nil
}

func (d *fakeDevice) Free(ptr device.Ptr) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.sizes[ptr] == 0 {
		return errors.New("double free")
	}
	d.usedBytes -= d.sizes[ptr]
	delete(d.sizes, ptr)
	return nil
}

// fixture is a pool over a fakeDevice. Eviction releases the buffers in evictable, in order.
type fixture struct {
	t         *testing.T
	device    *fakeDevice
	pool      *pool.Pool
	evictable []pool.Buffer
}

func newFixture(t *testing.T, limitBytes int64) *fixture {
	f := &fixture{t: t, device: &fakeDevice{capacityBytes: 1 << 30, sizes: map[device.Ptr]int64{}}}
	f.pool = pool.New(f.device, limitBytes, idleTimeout, func() bool {
		if len(f.evictable) == 0 {
			return false
		}
		f.pool.Release(f.evictable[0])
		f.evictable = f.evictable[1:]
		return true
	})
	return f
}

func (f *fixture) acquire(bytes int64) pool.Buffer {
	f.t.Helper()
	buffer, err := f.pool.Acquire(bytes)
	if err != nil {
		f.t.Fatalf("Acquire(%d): %v", bytes, err)
	}
	return buffer
}

// expectUsage also checks that the pool's accounting matches the device's.
func (f *fixture) expectUsage(expectedBytes, expectedIdleBytes int64) {
	f.t.Helper()
	allocatedBytes, idleBytes := f.pool.Usage()
	f.device.mutex.Lock()
	defer f.device.mutex.Unlock()
	if allocatedBytes != expectedBytes || idleBytes != expectedIdleBytes || f.device.usedBytes != expectedBytes {
		f.t.Errorf("the pool has %d bytes with %d idle, and the device %d; expected %d with %d idle",
			allocatedBytes, idleBytes, f.device.usedBytes, expectedBytes, expectedIdleBytes)
	}
}

func TestSizeClass(t *testing.T) {
	for bytes, expected := range map[int64]int64{0: 512, 1: 512, 512: 512, 513: 1024, 4097: 5120, 1 << 20: 1 << 20, 1<<20 + 1: 5 << 18} {
		if actual := pool.SizeClass(bytes); actual != expected {
			t.Errorf("SizeClass(%d) = %d, expected %d", bytes, actual, expected)
		}
	}
	for bytes := int64(2 * kib); bytes < 1<<40; bytes += bytes/13 + 1 {
		if size := pool.SizeClass(bytes); size < bytes || size-bytes >= bytes/4 || pool.SizeClass(size) != size {
			t.Errorf("SizeClass(%d) = %d", bytes, size)
		}
	}
}

func TestReleasedBufferIsReusedWithinItsSizeClass(t *testing.T) {
	f := newFixture(t, 64*kib)
	first := f.acquire(8*kib - 100)
	f.pool.Release(first)
	f.expectUsage(8*kib, 8*kib)
	if other := f.acquire(4 * kib); other.Ptr == first.Ptr {
		t.Error("a buffer was reused for another size class")
	}
	if second := f.acquire(8 * kib); second != first {
		t.Errorf("acquired %+v, expected the idle buffer %+v", second, first)
	}
	f.expectUsage(12*kib, 0)
}

func TestIdleBuffersAreFreedBeforeEviction(t *testing.T) {
	f := newFixture(t, 16*kib)
	f.evictable = []pool.Buffer{f.acquire(4 * kib), f.acquire(4 * kib)}
	f.pool.Release(f.acquire(8 * kib))
	f.acquire(6 * kib)
	if f.expectUsage(14*kib, 0); len(f.evictable) != 2 {
		t.Fatalf("%d evictable buffers remain, expected 2", len(f.evictable))
	}
	f.acquire(5 * kib)
	if f.expectUsage(15*kib, 0); len(f.evictable) != 1 {
		t.Errorf("%d evictable buffers remain, expected 1", len(f.evictable))
	}
}

func TestAllocationBeyondLimitFails(t *testing.T) {
	f := newFixture(t, 16*kib)
	f.acquire(8 * kib)
	f.evictable = []pool.Buffer{f.acquire(4 * kib)}
	for _, test := range []struct{ bytes, expectedUsage int64 }{
		{20 * kib, 12 * kib}, // More than the limit evicts nothing.
		{10 * kib, 8 * kib},
	} {
		_, err := f.pool.Acquire(test.bytes)
		if !errors.Is(err, device.ErrOutOfMemory) || sqlerr.From(err).Code != sqlerr.OutOfMemory {
			t.Errorf("Acquire(%d) returned %v, expected out of memory", test.bytes, err)
		}
		f.expectUsage(test.expectedUsage, 0)
	}
}

func TestFullDeviceTriggersEvictionBelowLimit(t *testing.T) {
	f := newFixture(t, 64*kib)
	f.device.capacityBytes = 8 * kib
	f.evictable = []pool.Buffer{f.acquire(4 * kib)}
	f.acquire(6 * kib)
	f.expectUsage(6*kib, 0)
}

func TestDriverErrorEvictsNothing(t *testing.T) {
	f := newFixture(t, 64*kib)
	f.evictable = []pool.Buffer{f.acquire(4 * kib)}
	f.device.allocError = errors.New("device lost")
	if _, err := f.pool.Acquire(kib); !errors.Is(err, f.device.allocError) {
		t.Errorf("Acquire returned %v, expected the driver's error", err)
	}
	f.expectUsage(4*kib, 0)
}

func TestAllocateExactNeverReusesBuffer(t *testing.T) {
	f := newFixture(t, 64*kib)
	idle := f.acquire(kib)
	f.pool.Release(idle)
	for _, bytes := range []int64{kib, kib + 1} {
		buffer, err := f.pool.AllocateExact(bytes)
		if err != nil || buffer.Ptr == idle.Ptr {
			t.Fatalf("AllocateExact(%d) = %+v, %v", bytes, buffer, err)
		}
		f.expectUsage(kib+bytes, kib)
		if err := f.pool.Free(buffer); err != nil {
			t.Fatal(err)
		}
	}
	f.expectUsage(kib, kib)
}

func TestBuffersAreFreedAfterIdleTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, 64*kib)
		older, newer := f.acquire(kib), f.acquire(2*kib)
		f.acquire(4 * kib)
		f.pool.Release(older)
		time.Sleep(idleTimeout - time.Second)
		f.pool.Release(newer)
		f.expectUsage(7*kib, 3*kib)
		time.Sleep(2 * time.Second)
		f.expectUsage(6*kib, 2*kib)
		time.Sleep(idleTimeout)
		f.expectUsage(4*kib, 0)
	})
}

func TestArenaReleasesEachBufferOnce(t *testing.T) {
	f := newFixture(t, 4*kib)
	arena := f.pool.NewArena()
	for _, bytes := range []int64{kib, 2 * kib, 2 * kib} {
		_, _ = arena.Allocate(bytes) // The last one exceeds the limit.
	}
	f.expectUsage(3*kib, 0)
	arena.Release()
	arena.Release()
	f.expectUsage(3*kib, 3*kib)
	if err := f.pool.FreeIdle(); err != nil {
		t.Error(err)
	}
	f.expectUsage(0, 0)
}

func TestConcurrentUseStaysWithinLimit(t *testing.T) {
	const limitBytes = 64 * kib
	f := newFixture(t, limitBytes)
	var workers sync.WaitGroup
	for worker := range int64(8) {
		workers.Go(func() {
			for i := range int64(500) {
				if buffer, err := f.pool.Acquire((1 + (worker+i)%16) * kib); err == nil {
					f.pool.Release(buffer)
				} else if !errors.Is(err, device.ErrOutOfMemory) {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()
	if err := f.pool.FreeIdle(); err != nil || f.device.peakBytes > limitBytes {
		t.Errorf("the peak was %d bytes under a limit of %d; FreeIdle returned %v", f.device.peakBytes, limitBytes, err)
	}
	f.expectUsage(0, 0)
}
