package cuda

// #include "driver.h"
import "C"

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/gsqld/gsqld/exec/gpu/device"
)

// A stream's pinned memory holds its flag, followed by a bounce buffer for small downloads.
const flagBytes, bounceBufferBytes = 64, 256 << 10

type stream struct {
	*gpu
	handle unsafe.Pointer
	pinned []byte
	// hasPendingWork is set from an asynchronous operation until the next Wait.
	hasPendingWork bool
}

func (g *gpu) NewStream() (device.Stream, error) {
	var handle unsafe.Pointer
	err := g.checkStatus("create a stream", C.stream_open(g.driver, &handle))
	if err != nil {
		return nil, err
	}
	s := &stream{gpu: g, handle: handle}
	if s.pinned, err = g.AllocHost(flagBytes + bounceBufferBytes); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *stream) Zero(dst device.Ptr, bytes int64) error {
	s.hasPendingWork = true
	return s.checkStatus("clear memory", C.stream_zero(s.driver, s.handle, C.uint64_t(dst), C.size_t(bytes)))
}

func (s *stream) Upload(dst device.Ptr, src []byte) error {
	s.hasPendingWork = true
	return s.checkStatus("copy to the device", C.stream_upload(s.driver, s.handle, C.uint64_t(dst), getDataPointer(src), C.size_t(len(src))))
}

func (s *stream) Download(dst []byte, src device.Ptr) error {
	if len(dst) <= bounceBufferBytes {
		bounce := s.pinned[flagBytes:][:len(dst)]
		err := s.download(bounce, src)
		copy(dst, bounce)
		return err
	}
	// A copy to pageable memory waits inside the driver, where it can hold up other threads' calls.
	if err := s.Wait(); err != nil {
		return err
	}
	return s.download(dst, src)
}

func (s *stream) download(dst []byte, src device.Ptr) error {
	err := s.checkStatus("copy from the device", C.stream_download(s.driver, s.handle, getDataPointer(dst), C.uint64_t(src), C.size_t(len(dst))))
	s.hasPendingWork = err != nil
	return err
}

func (s *stream) Launch(k device.Kernel, blocks int, args []uint64) error {
	s.hasPendingWork = true
	return s.checkStatus("launch a kernel", C.stream_launch(s.driver, s.handle, k.(*kernel).module, C.uint(blocks), blockThreads, getDataPointer(args)))
}

func (s *stream) Wait() (err error) {
	if s.hasPendingWork {
		err = s.checkStatus("finish its work", C.stream_wait(s.driver, s.handle))
		s.hasPendingWork = err != nil
	}
	return err
}

func (s *stream) Flag() (*atomic.Uint64, device.Ptr) {
	return (*atomic.Uint64)(getDataPointer(s.pinned)), device.Ptr(uintptr(getDataPointer(s.pinned)))
}

func (s *stream) Close() (err error) {
	if s.pinned != nil {
		err = s.FreeHost(s.pinned)
	}
	return errors.Join(err, s.checkStatus("destroy a stream", C.stream_close(s.driver, s.handle)))
}
