// Package hostdevice emulates device.Device on the CPU, so that tests of the GPU engine need no GPU. It
// compiles kernels with g++ into shared libraries, which are cached between test runs, and runs a block's
// threads as fibers. It detects leaks and divergent barriers, but not data races, and is used only in tests.
package hostdevice

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "block.h"

static uint64_t allocate(size_t bytes) {
  void* memory = aligned_alloc(256, (bytes + 255) / 256 * 256);
  return (uint64_t)(memory ? memset(memory, 0xA5, bytes) : 0);
}
static void release(uint64_t address) { free((void*)address); }
static void zero(uint64_t dst, size_t bytes) { memset((void*)dst, 0, bytes); }
static void upload(uint64_t dst, const void* src, size_t bytes) { memcpy((void*)dst, src, bytes); }
static void download(void* dst, uint64_t src, size_t bytes) { memcpy(dst, (void*)src, bytes); }
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gsqld/gsqld/exec/gpu/device"
)

const (
	memoryBytes = 8 << 30
	// residentBlocks is odd and greater than one, to exercise grid-stride loops.
	residentBlocks = 3
)

type host struct {
	compiler *compiler
	check    func(library, source string) error

	mutex sync.Mutex
	// allocationSizes has the size of each allocation.
	allocationSizes map[device.Ptr]int64
	mappings        map[device.Ptr][]byte
	openHandleCount int
}

// Open returns a host device. It needs g++.
func Open() (device.Device, error) { return OpenChecked(func(string, string) error { return nil }) }

// OpenChecked returns a host device that calls check with each kernel's source before compiling it.
func OpenChecked(check func(library, source string) error) (device.Device, error) {
	compiler, err := findCompiler()
	if err != nil {
		return nil, err
	}
	return &host{compiler: compiler, check: check, allocationSizes: map[device.Ptr]int64{}, mappings: map[device.Ptr][]byte{}}, nil
}

func (h *host) Info() device.Info {
	return device.Info{Name: "host device", UUID: "host", Memory: memoryBytes, BlockThreads: C.BLOCK, Target: "host"}
}

func (h *host) Alive() context.Context { return context.Background() }

func (h *host) AllocHost(bytes int) ([]byte, error) { return make([]byte, bytes), nil }

func (h *host) FreeHost([]byte) error { return nil }

// Close reports leaks.
func (h *host) Close() error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if leaks := len(h.allocationSizes) + len(h.mappings) + h.openHandleCount; leaks != 0 {
		return fmt.Errorf("%d device allocations were never freed or closed", leaks)
	}
	return nil
}

// Alloc fills the memory with a pattern, so that code which expects zeros fails.
func (h *host) Alloc(bytes int64) (device.Ptr, error) {
	ptr := device.Ptr(C.allocate(C.size_t(bytes)))
	if ptr == 0 {
		return 0, device.ErrOutOfMemory
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.allocationSizes[ptr] = bytes
	return ptr, nil
}

func (h *host) Free(ptr device.Ptr) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if _, allocated := h.allocationSizes[ptr]; !allocated {
		panic(fmt.Sprintf("free of %#x, which is not allocated", ptr))
	}
	delete(h.allocationSizes, ptr)
	C.release(C.uint64_t(ptr))
	return nil
}

// Compile returns the path of a shared library as the image.
func (h *host) Compile(library, source string) ([]byte, error) {
	if err := h.check(library, source); err != nil {
		return nil, err
	}
	path, err := h.compiler.compile(library, source)
	return []byte(path), err
}

type kernel struct{ library, entry unsafe.Pointer }

func (h *host) Load(image []byte) (device.Kernel, error) {
	path, symbol := C.CString(string(image)), C.CString(getEntrySymbol(string(image)))
	defer C.free(unsafe.Pointer(path))
	defer C.free(unsafe.Pointer(symbol))
	library := C.dlopen(path, C.RTLD_NOW)
	if library == nil {
		return nil, fmt.Errorf("cannot load %q: %w", image, os.ErrInvalid)
	}
	return &kernel{library: library, entry: C.dlsym(library, symbol)}, nil
}

func (k *kernel) ResidentBlocks() int { return residentBlocks }

func (k *kernel) Unload() error {
	C.dlclose(k.library)
	return nil
}

// stream executes every operation synchronously.
type stream struct{ flag unsafe.Pointer }

func (h *host) NewStream() (device.Stream, error) { return stream{flag: C.malloc(8)}, nil }

func (stream) Wait() error { return nil }

func (s stream) Flag() (*atomic.Uint64, device.Ptr) {
	return (*atomic.Uint64)(s.flag), device.Ptr(uintptr(s.flag))
}

func (s stream) Close() error {
	C.free(s.flag)
	return nil
}

func (stream) Zero(dst device.Ptr, bytes int64) error {
	C.zero(C.uint64_t(dst), C.size_t(bytes))
	return nil
}

func (stream) Upload(dst device.Ptr, src []byte) error {
	C.upload(C.uint64_t(dst), unsafe.Pointer(unsafe.SliceData(src)), C.size_t(len(src)))
	return nil
}

func (stream) Download(dst []byte, src device.Ptr) error {
	C.download(unsafe.Pointer(unsafe.SliceData(dst)), C.uint64_t(src), C.size_t(len(dst)))
	return nil
}

func (stream) Launch(k device.Kernel, blocks int, args []uint64) error {
	if C.run_blocks(k.(*kernel).entry, C.uint(blocks), unsafe.Pointer(&args[0])) == 0 {
		return errors.New("some threads of a block wait at a barrier that others never reach")
	}
	return nil
}
