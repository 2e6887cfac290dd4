package gpu

import (
	"context"
	"time"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/kernelcache"
	"github.com/gsqld/gsqld/exec/gpu/lib"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/planner/physical"
)

// launcher queues the work of one query on its stream, and accounts for compilation and transfer time.
type launcher struct {
	ctx     context.Context
	engine  *Engine
	profile *physical.Profile
	stream  device.Stream
	// scratch holds the temporary buffers of one attempt at a stage.
	scratch *pool.Arena
	// acquired are the cache entries that close releases.
	acquired []*kernelcache.Entry
}

// acquireKernel starts to compile source, unless it is cached.
func (l *launcher) acquireKernel(source string) *kernelcache.Entry {
	entry := l.engine.kernels.Acquire(source)
	l.acquired = append(l.acquired, entry)
	return entry
}

// launch waits until entry is compiled. It then queues it with threadCount threads, or with as many as
// the device runs at once.
func (l *launcher) launch(entry *kernelcache.Entry, threadCount int64, args []uint64) error {
	if threadCount <= 0 {
		return nil
	}
	start := time.Now()
	kernel, err := entry.Wait(l.ctx)
	if l.profile.Compile += time.Since(start); err != nil {
		return err
	}
	blockCount := min(ceilDiv(threadCount, int64(l.engine.info.BlockThreads)), int64(kernel.ResidentBlocks()))
	return l.stream.Launch(kernel, int(blockCount), args)
}

// now returns the time on a clock that excludes waits for the compiler.
func (l *launcher) now() time.Time { return time.Now().Add(-l.profile.Compile) }

// recordTransfer adds the time since start, a result of now, to the profile's transfer time.
func (l *launcher) recordTransfer(start time.Time) { l.profile.Transfer += l.now().Sub(start) }

// releaseScratch waits for the stream and frees the scratch arena.
func (l *launcher) releaseScratch() error {
	if err := l.stream.Wait(); err != nil {
		return err
	}
	l.scratch.Release()
	return nil
}

// close waits for the stream, and releases it with the scratch arena and the kernels.
func (l *launcher) close() error {
	err := l.engine.releaseStream(l.stream)
	l.scratch.Release()
	for _, entry := range l.acquired {
		l.engine.kernels.Release(entry)
	}
	return err
}

func ceilDiv(a, b int64) int64 { return a/b + min(a%b, 1) }

// libraryLauncher adapts a query to export.Launcher and lib.Launcher.
type libraryLauncher struct{ query *Query }

func (l libraryLauncher) Stream() device.Stream      { return l.query.launcher.stream }
func (l libraryLauncher) ControlAddress() device.Ptr { return l.query.control.address }
func (l libraryLauncher) ReleaseScratch() error      { return l.query.launcher.releaseScratch() }
func (l libraryLauncher) ResetControl() error        { return l.query.control.reset() }

func (l libraryLauncher) AllocateScratch(bytes int64) (device.Ptr, error) {
	return l.query.launcher.scratch.Allocate(bytes)
}

func (l libraryLauncher) Launch(source string, threadCount int64, args []uint64) error {
	return l.query.launcher.launch(l.query.launcher.acquireKernel(source), threadCount, args)
}

func (l libraryLauncher) Synchronize() (lib.Control, error) {
	err := l.query.control.synchronize()
	return l.query.control.state, err
}
