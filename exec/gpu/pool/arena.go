package pool

import "github.com/gsqld/gsqld/exec/gpu/device"

// Arena is a set of buffers that are released together. It is not safe for concurrent use.
type Arena struct {
	pool    *Pool
	buffers []Buffer
}

// NewArena returns an empty arena.
func (p *Pool) NewArena() *Arena { return &Arena{pool: p} }

// Allocate returns uninitialised memory that is valid until Release.
func (a *Arena) Allocate(bytes int64) (device.Ptr, error) {
	b, err := a.pool.Acquire(bytes)
	if err == nil {
		a.buffers = append(a.buffers, b)
	}
	return b.Ptr, err
}

// Upload returns a copy of data that is valid until Release.
func (a *Arena) Upload(stream device.Stream, data []byte) (device.Ptr, error) {
	ptr, err := a.Allocate(int64(len(data)))
	if err != nil || len(data) == 0 {
		return ptr, err
	}
	return ptr, stream.Upload(ptr, data)
}

// UploadStrings returns an array of the device library's Str that is valid until Release.
func (a *Arena) UploadStrings(stream device.Stream, values []string) (device.Ptr, error) {
	var bytes []byte
	for _, s := range values {
		bytes = append(bytes, s...)
	}
	address, err := a.Upload(stream, bytes)
	if err != nil {
		return 0, err
	}
	views := make([][2]uint64, len(values))
	for i, s := range values {
		views[i] = [2]uint64{uint64(address), uint64(len(s))}
		address = address.Plus(int64(len(s)))
	}
	return a.Upload(stream, device.Bytes(views))
}

// Release returns the arena's buffers to the pool, and leaves it empty. No pending work may access them.
func (a *Arena) Release() {
	a.pool.Release(a.buffers...)
	a.buffers = nil
}
