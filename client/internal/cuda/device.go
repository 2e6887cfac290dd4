// Package cuda is the client's way to the CUDA driver, which it loads at run time.
package cuda

// Device is a GPU and its primary context, which the CUDA runtime uses too. It is safe for
// concurrent use. The context stays until the process ends, because mappings may outlive any client.
type Device interface {
	// Ordinal is the GPU's number in this process.
	Ordinal() int
	// Map maps the virtual memory that a descriptor stands for. The descriptor stays the caller's.
	Map(descriptor int, size int64) (Memory, error)
	// OpenHandle maps the allocation of another process.
	OpenHandle(handle []byte) (Memory, error)
	// Share allocates memory, and returns the handle by which another process can open it.
	Share(size int64) (memory Memory, handle []byte, err error)
	// Copy starts a copy within the device.
	Copy(dst, src uintptr, size int64) error
	// Download returns when dst is filled.
	Download(dst []byte, src uintptr) error
	// Wait returns when every stream of the context is idle.
	Wait() error
}

// Memory is an allocation or a mapping.
type Memory struct {
	Ptr uintptr
	// Free must be called once. It first waits for the device, whose kernels may still be reading.
	Free func() error
}
