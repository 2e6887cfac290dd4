package cuda

// #cgo LDFLAGS: -ldl
// #include "driver.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

type gpu struct {
	driver  *C.Driver
	ordinal int
}

// Open returns the GPU with a UUID such as nvidia-smi prints.
func Open(uuid string) (Device, error) {
	g := &gpu{driver: new(C.Driver)}
	if missing := C.driver_load(g.driver); missing != nil {
		return nil, fmt.Errorf("no usable NVIDIA driver: %s is missing", C.GoString(missing))
	}
	var count C.int
	if err := g.check("start", C.driver_count(g.driver, &count)); err != nil {
		return nil, err
	}
	for g.ordinal = range int(count) {
		id := make([]byte, 16)
		if err := g.check("identify a GPU", C.driver_select(g.driver, C.int(g.ordinal), unsafe.Pointer(&id[0]))); err != nil {
			return nil, err
		}
		if uuid == fmt.Sprintf("GPU-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]) {
			return g, g.check("create a context", C.driver_open(g.driver))
		}
	}
	return nil, fmt.Errorf("it is not among the %d visible here: the server is on another host, or CUDA_VISIBLE_DEVICES hides it", count)
}

func (g *gpu) check(action string, status C.int) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("CUDA could not %s: %s (error %d)", action, C.GoString(C.driver_error(g.driver, status)), status)
}

func (g *gpu) memory(ptr C.uint64_t, free func() C.int) Memory {
	return Memory{Ptr: uintptr(ptr), Free: func() error { return errors.Join(g.Wait(), g.check("release memory", free())) }}
}

func (g *gpu) Ordinal() int { return g.ordinal }

func (g *gpu) Map(descriptor int, size int64) (Memory, error) {
	var ptr C.uint64_t
	if err := g.check("map a descriptor", C.driver_map(g.driver, &ptr, C.int(descriptor), C.size_t(size))); err != nil {
		return Memory{}, err
	}
	return g.memory(ptr, func() C.int { return C.driver_unmap(g.driver, ptr, C.size_t(size)) }), nil
}

func (g *gpu) OpenHandle(handle []byte) (Memory, error) {
	if len(handle) != C.sizeof_Handle {
		return Memory{}, fmt.Errorf("an IPC handle has %d bytes, not %d", C.sizeof_Handle, len(handle))
	}
	var ptr C.uint64_t
	if err := g.check("open an IPC handle", C.driver_open_handle(g.driver, &ptr, (*C.Handle)(unsafe.Pointer(&handle[0])))); err != nil {
		return Memory{}, err
	}
	return g.memory(ptr, func() C.int { return C.driver_close_handle(g.driver, ptr) }), nil
}

func (g *gpu) Share(size int64) (Memory, []byte, error) {
	var ptr C.uint64_t
	if err := g.check("allocate", C.driver_alloc(g.driver, &ptr, C.size_t(size))); err != nil {
		return Memory{}, nil, err
	}
	memory := g.memory(ptr, func() C.int { return C.driver_free(g.driver, ptr) })
	handle := make([]byte, C.sizeof_Handle)
	if err := g.check("make an IPC handle", C.driver_share(g.driver, (*C.Handle)(unsafe.Pointer(&handle[0])), ptr)); err != nil {
		return Memory{}, nil, errors.Join(err, memory.Free())
	}
	return memory, handle, nil
}

func (g *gpu) Copy(dst, src uintptr, size int64) error {
	if size == 0 {
		return nil
	}
	return g.check("copy within the device", C.driver_copy(g.driver, C.uint64_t(dst), C.uint64_t(src), C.size_t(size)))
}

func (g *gpu) Download(dst []byte, src uintptr) error {
	if len(dst) == 0 {
		return nil
	}
	return g.check("copy from the device", C.driver_download(g.driver, unsafe.Pointer(&dst[0]), C.uint64_t(src), C.size_t(len(dst))))
}

func (g *gpu) Wait() error { return g.check("finish its work", C.driver_wait(g.driver)) }
