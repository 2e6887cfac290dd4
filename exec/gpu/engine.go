package gpu

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/kernelcache"
	"github.com/gsqld/gsqld/exec/gpu/lib"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/exec/gpu/resident"
	"github.com/gsqld/gsqld/function"
)

const (
	defaultMemoryPercent = 80
	defaultIdleTimeout   = 5 * time.Second
	// Chunks shrink with the memory limit, so that a few chunks of each column of a wide table fit while it is streamed.
	maxChunkRows, minChunkRows = 1 << 22, 1 << 12
	limitBytesPerChunkRow      = 1024
	// Each stream holds pinned host memory.
	maxIdleStreams = 128
)

// Config configures an Engine. Its zero value is usable.
type Config struct {
	// MemoryLimit caps the allocated device memory, exports included. 0 means 80% of the device.
	MemoryLimit int64
	// CacheDir keeps compiled kernels between runs of the server.
	CacheDir string
	// ChunkRows is the size of a resident column's chunks: a power of two, or 0 for the default.
	ChunkRows int
	// IdleTime is how long the pool keeps an unused buffer before it frees it, or 0 for the default.
	IdleTime time.Duration
}

// Engine runs any number of queries at once on one device.
type Engine struct {
	device      device.Device
	info        device.Info
	memory      *pool.Pool
	columns     *resident.Cache
	kernels     *kernelcache.Cache
	faults      []function.Fault
	admission   *buffer.AdmissionQueue
	idleStreams chan device.Stream
}

// New returns an engine that owns dev.
func New(dev device.Device, config Config) (*Engine, error) {
	e := &Engine{device: dev, info: dev.Info(), faults: lib.Faults()}
	if config.MemoryLimit == 0 {
		config.MemoryLimit = e.info.Memory / 100 * defaultMemoryPercent
	}
	if config.ChunkRows == 0 {
		config.ChunkRows = int(min(maxChunkRows, max(minChunkRows, codegen.CeilPowerOfTwo(config.MemoryLimit/limitBytesPerChunkRow))))
	}
	e.admission, e.idleStreams = buffer.NewAdmissionQueue(config.MemoryLimit, device.ErrOutOfMemory), make(chan device.Stream, maxIdleStreams)
	e.memory = pool.New(dev, config.MemoryLimit, cmp.Or(config.IdleTime, defaultIdleTimeout), func() bool { return e.columns.Evict() })
	e.columns = resident.NewCache(dev, e.memory, config.ChunkRows)
	library, err := lib.Source(config.ChunkRows)
	if err == nil {
		e.kernels, err = kernelcache.New(dev, library, config.CacheDir)
	}
	if err != nil {
		return nil, errors.Join(err, dev.Close())
	}
	return e, nil
}

// Name returns the device's name.
func (e *Engine) Name() string { return e.info.Name }

// Info describes the device.
func (e *Engine) Info() device.Info { return e.info }

// Alive is canceled, with a cause, once an error has ended CUDA for the process. Every query then fails.
func (e *Engine) Alive() context.Context { return e.device.Alive() }

// Memory is the engine's use of the device, in bytes.
type Memory struct {
	// Held includes Idle and Resident, and what running queries and exports hold.
	Limit, Held, Idle, Resident int64
}

// Memory returns the current memory use.
func (e *Engine) Memory() Memory {
	m := Memory{Limit: e.memory.Limit()}
	m.Held, m.Idle = e.memory.Usage()
	for _, col := range e.Resident() {
		m.Resident += col.Bytes
	}
	return m
}

// Resident lists the columns that are on the device.
func (e *Engine) Resident() []resident.Summary { return e.columns.Summaries() }

// Trim frees all device memory that no query or export holds.
func (e *Engine) Trim() error {
	e.Retain(func(uint64) bool { return false })
	return e.memory.FreeIdle()
}

// Retain drops the resident columns of every table for which exists is false.
func (e *Engine) Retain(exists func(table uint64) bool) { e.columns.Retain(exists) }

// Close frees the device. Every query must be closed, and every export freed.
func (e *Engine) Close() error {
	err := errors.Join(e.columns.Close(), e.memory.FreeIdle())
	for range len(e.idleStreams) {
		err = errors.Join(err, (<-e.idleStreams).Close())
	}
	return errors.Join(err, e.kernels.Close(), e.device.Close())
}

func (e *Engine) acquireStream() (device.Stream, error) {
	select {
	case stream := <-e.idleStreams:
		return stream, nil
	default:
		return e.device.NewStream()
	}
}

// releaseStream waits for the stream's work, and keeps it for reuse.
func (e *Engine) releaseStream(stream device.Stream) error {
	if err := stream.Wait(); err != nil {
		return errors.Join(err, stream.Close())
	}
	select {
	case e.idleStreams <- stream:
		return nil
	default:
		return stream.Close()
	}
}
