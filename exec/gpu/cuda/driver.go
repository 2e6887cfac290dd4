// Package cuda implements device.Device with the CUDA driver API and NVRTC, and contains all cgo calls to
// CUDA. Both libraries are loaded with dlopen, so the server builds and runs without them.
//
// NVRTC runs in a pool of worker processes, and each kernel is compiled with only the library declarations
// that it references. After a driver error, a probe kernel determines whether the context is still usable.
package cuda

// #cgo LDFLAGS: -ldl
// #include "driver.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"github.com/gsqld/gsqld/exec/gpu/device"
)

const blockThreads = 128

type gpu struct {
	driver              *C.Driver
	compiler            *Compiler
	info                device.Info
	arch                string
	multiprocessorCount int

	// probe is nil until Open has run it once.
	probe *probe
	// descriptorErr is why the device cannot export memory by file descriptor, or nil if it can.
	descriptorErr error

	alive    context.Context
	markLost context.CancelCauseFunc
}

// checkStatus converts a driver status to an error. After any error but out of memory it runs the probe
// kernel, because the driver does not document which errors are sticky.
func (g *gpu) checkStatus(action string, status C.int) error {
	err := convertStatus(g.driver, action, status)
	if err != nil && status != C.OUT_OF_MEMORY && g.probe != nil && g.alive.Err() == nil {
		if probeErr := g.probe.run(); probeErr != nil && !errors.Is(probeErr, device.ErrOutOfMemory) {
			g.markLost(err)
		}
	}
	return err
}

func convertStatus(driver *C.Driver, action string, status C.int) error {
	switch status {
	case 0:
		return nil
	case C.OUT_OF_MEMORY:
		return fmt.Errorf("CUDA could not %s: %w", action, device.ErrOutOfMemory)
	default:
		return fmt.Errorf("CUDA could not %s: %s (error %d)", action, C.GoString(C.driver_error(driver, status)), status)
	}
}

func (g *gpu) Alive() context.Context { return g.alive }

func (g *gpu) Info() device.Info { return g.info }

func (g *gpu) Close() error {
	g.compiler.Close()
	var err error
	if g.probe != nil {
		err = g.probe.close()
	}
	return errors.Join(err, convertStatus(g.driver, "release its context", C.driver_close(g.driver)))
}

func (g *gpu) Alloc(bytes int64) (device.Ptr, error) {
	var ptr C.uint64_t
	err := g.checkStatus("allocate", C.driver_alloc(g.driver, &ptr, C.size_t(bytes)))
	return device.Ptr(ptr), err
}

func (g *gpu) Free(ptr device.Ptr) error {
	return g.checkStatus("free", C.driver_free(g.driver, C.uint64_t(ptr)))
}

func (g *gpu) AllocHost(bytes int) ([]byte, error) {
	var memory unsafe.Pointer
	if err := g.checkStatus("pin host memory", C.host_alloc(g.driver, &memory, C.size_t(bytes))); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(memory), bytes), nil
}

func (g *gpu) FreeHost(memory []byte) error {
	return g.checkStatus("free host memory", C.host_free(g.driver, getDataPointer(memory)))
}

func (g *gpu) GetIPCHandle(ptr device.Ptr) ([]byte, error) {
	handle := make([]byte, device.HandleBytes)
	return handle, g.checkStatus("make an IPC handle", C.driver_share(g.driver, getDataPointer(handle), C.uint64_t(ptr)))
}

func (g *gpu) AllocMapping(bytes int64) (device.Mapping, error) {
	if g.descriptorErr != nil {
		return device.Mapping{}, fmt.Errorf("%w: %v", errors.ErrUnsupported, g.descriptorErr.Error())
	}
	var ptr C.uint64_t
	var descriptor C.int
	// The driver's descriptor is inheritable, and a copy in a compiler's process would keep the memory.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := g.checkStatus("allocate shareable memory", C.driver_alloc_mapping(g.driver, &ptr, &descriptor, C.size_t(bytes))); err != nil {
		return device.Mapping{}, err
	}
	syscall.CloseOnExec(int(descriptor))
	return device.Mapping{Ptr: device.Ptr(ptr), Size: bytes, File: os.NewFile(uintptr(descriptor), "GPU memory")}, nil
}

func (g *gpu) FreeMapping(m device.Mapping) error {
	return errors.Join(m.File.Close(), g.checkStatus("unmap", C.driver_free_mapping(g.driver, C.uint64_t(m.Ptr), C.size_t(m.Size))))
}

func (g *gpu) OpenIPCHandle(handle [device.HandleBytes]byte) (device.Ptr, int64, error) {
	var ptr C.uint64_t
	var bytes C.size_t
	err := g.checkStatus("open an IPC handle", C.driver_open_ipc_handle(g.driver, &ptr, &bytes, getDataPointer(handle[:])))
	return device.Ptr(ptr), int64(bytes), err
}

func (g *gpu) CloseIPCHandle(ptr device.Ptr) error {
	return g.checkStatus("close an IPC handle", C.driver_close_ipc_handle(g.driver, C.uint64_t(ptr)))
}

func (g *gpu) Compile(library, source string) ([]byte, error) {
	return g.compiler.Compile(library, source, g.arch)
}

type kernel struct {
	gpu    *gpu
	module C.Module
}

func (g *gpu) Load(image []byte) (device.Kernel, error) {
	var module C.Module
	if err := g.checkStatus("load a kernel", C.driver_load(g.driver, &module, getDataPointer(image), blockThreads)); err != nil {
		return nil, err
	}
	return &kernel{gpu: g, module: module}, nil
}

func (k *kernel) ResidentBlocks() int {
	return k.gpu.multiprocessorCount * max(1, int(k.module.blocks_per_processor))
}

func (k *kernel) Unload() error {
	return k.gpu.checkStatus("unload a kernel", C.driver_unload(k.gpu.driver, k.module))
}

func getDataPointer[T any](values []T) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(values))
}
