package gpu

import (
	"cmp"
	"io"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// OpenIPCHandle opens another process's allocation, and calls read with its first size bytes.
func (e *Engine) OpenIPCHandle(handle []byte, size int64, read func(io.ReaderAt) error) (err error) {
	if len(handle) != device.HandleBytes {
		return sqlerr.New(sqlerr.InvalidParameterValue, "an IPC handle has %d bytes, not %d", device.HandleBytes, len(handle))
	}
	base, allocated, err := e.device.OpenIPCHandle([device.HandleBytes]byte(handle))
	if err != nil {
		return sqlerr.New(sqlerr.InvalidParameterValue, "%v", err).
			WithHint("The handle must be of a live cuMemAlloc allocation of another process, on the server's GPU.")
	}
	defer func() { err = cmp.Or(err, e.device.CloseIPCHandle(base)) }()
	if size > allocated {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the allocation has %d bytes, not %d", allocated, size)
	}
	stream, err := e.acquireStream()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, e.releaseStream(stream)) }()
	return read(io.NewSectionReader(deviceReader{stream, base}, 0, size))
}

type deviceReader struct {
	stream device.Stream
	base   device.Ptr
}

func (r deviceReader) ReadAt(dst []byte, offset int64) (int, error) {
	if err := r.stream.Download(dst, r.base.Plus(offset)); err != nil {
		return 0, err
	}
	return len(dst), nil
}
