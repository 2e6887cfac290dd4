package hostdevice

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/memfd"
)

// GetIPCHandle returns a handle that starts with the address, for a test to Download from.
func (h *host) GetIPCHandle(ptr device.Ptr) ([]byte, error) {
	handle := make([]byte, device.HandleBytes)
	binary.LittleEndian.PutUint64(handle, uint64(ptr))
	return handle, nil
}

// OpenIPCHandle accepts the handles of this device's own allocations, unlike CUDA.
func (h *host) OpenIPCHandle(handle [device.HandleBytes]byte) (device.Ptr, int64, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	ptr := device.Ptr(binary.LittleEndian.Uint64(handle[:]))
	bytes, allocated := h.allocationSizes[ptr]
	if !allocated {
		return 0, 0, errors.New("the IPC handle refers to no allocation")
	}
	h.openHandleCount++
	return ptr, bytes, nil
}

func (h *host) CloseIPCHandle(device.Ptr) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.openHandleCount--
	return nil
}

// AllocMapping returns a memfd that is filled with a pattern, as Alloc's memory is.
func (h *host) AllocMapping(bytes int64) (device.Mapping, error) {
	file, memory, err := memfd.Create(bytes)
	if err != nil {
		return device.Mapping{}, err
	}
	for i := range memory {
		memory[i] = 0xA5
	}
	ptr := device.Ptr(uintptr(unsafe.Pointer(&memory[0])))
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.mappings[ptr] = memory
	return device.Mapping{Ptr: ptr, Size: bytes, File: file}, nil
}

func (h *host) FreeMapping(m device.Mapping) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	defer delete(h.mappings, m.Ptr)
	return errors.Join(m.File.Close(), unix.Munmap(h.mappings[m.Ptr]))
}
