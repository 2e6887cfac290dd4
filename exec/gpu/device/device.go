// Package device defines the interface between the GPU engine and a GPU: device memory, IPC, kernel
// compilation and streams. Package cuda implements it on NVIDIA GPUs, and package hostdevice emulates it for
// tests. Every method may be called from any goroutine.
package device

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
)

// Ptr is an address in device memory.
type Ptr uint64

// Plus returns p advanced by bytes.
func (p Ptr) Plus(bytes int64) Ptr { return p + Ptr(bytes) }

// ErrOutOfMemory is wrapped by Alloc's error when the device is full.
var ErrOutOfMemory = errors.New("out of device memory")

// Info describes a device.
type Info struct {
	Name, UUID string
	Ordinal    int
	Memory     int64
	// BlockThreads is the size of every block, and what kernels know as BLOCK.
	BlockThreads int
	// Target identifies the compiler and architecture. It is part of the kernel cache's key.
	Target string
	// Compiler describes the kernel compiler, for display.
	Compiler string
}

// HandleBytes is the size of the handle of an allocation.
const HandleBytes = 64

// Mapping is an allocation with the descriptor that maps it.
type Mapping struct {
	Ptr  Ptr
	Size int64
	File *os.File
}

// Device is one GPU.
type Device interface {
	Info() Info
	// Alive returns a context that is canceled, with the cause, when an error makes the device unusable for
	// this process.
	Alive() context.Context
	// Alloc returns uninitialized device memory, aligned to 256 bytes.
	Alloc(bytes int64) (Ptr, error)
	Free(Ptr) error
	// AllocHost returns pinned host memory, from which uploads are several times faster.
	AllocHost(bytes int) ([]byte, error)
	FreeHost([]byte) error
	// GetIPCHandle returns the IPC handle with which another process opens an allocation.
	GetIPCHandle(Ptr) ([]byte, error)
	// AllocMapping allocates memory that other processes map by file descriptor, and that lives until the last
	// mapping is closed. bytes must be a multiple of 2 MiB. A device without this feature returns
	// errors.ErrUnsupported.
	AllocMapping(bytes int64) (Mapping, error)
	// FreeMapping also closes the file. No pending work may touch the memory.
	FreeMapping(Mapping) error
	// OpenIPCHandle maps another process's allocation, until CloseIPCHandle.
	OpenIPCHandle(handle [HandleBytes]byte) (ptr Ptr, bytes int64, err error)
	CloseIPCHandle(Ptr) error
	// Compile compiles library followed by source, which defines one kernel with the KERNEL macro. library is
	// shared by many kernels.
	Compile(library, source string) ([]byte, error)
	Load(image []byte) (Kernel, error)
	NewStream() (Stream, error)
	Close() error
}

// Kernel is a loaded image.
type Kernel interface {
	// ResidentBlocks returns the number of thread blocks that the device can run concurrently.
	ResidentBlocks() int
	// Unload must not be called while a launch of the kernel is pending.
	Unload() error
}

// Stream executes operations in order, and is used by one goroutine at a time. Zero and Launch are
// asynchronous.
type Stream interface {
	Zero(dst Ptr, bytes int64) error
	// Upload copies src to the device. A pinned src is read asynchronously, until Wait; any other may be
	// reused on return.
	Upload(dst Ptr, src []byte) error
	// Download waits for the stream's earlier work and for the copy.
	Download(dst []byte, src Ptr) error
	// Launch passes args as the kernel's one parameter.
	Launch(kernel Kernel, blocks int, args []uint64) error
	Wait() error
	// Flag returns a word of mapped host memory and its device address, valid until Close. Storing to it needs
	// no driver call, which could block behind a running kernel.
	Flag() (*atomic.Uint64, Ptr)
	Close() error
}
