package sqlerr

import (
	"runtime/debug"
	"sync"
	"unsafe"
)

// mappedFiles maps the addressRange of each registered mapping to the file's path. It is global because
// a memory fault carries only an address.
var mappedFiles sync.Map

type addressRange struct{ start, end uintptr }

func getAddressRange(mapping []byte) addressRange {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(mapping)))
	return addressRange{start, start + uintptr(len(mapping))}
}

// RegisterMapping lets Recover name path when a read of mapping faults.
func RegisterMapping(mapping []byte, path string) { mappedFiles.Store(getAddressRange(mapping), path) }

// UnregisterMapping undoes RegisterMapping. Call it before munmap, after which the addresses may be reused.
func UnregisterMapping(mapping []byte) { mappedFiles.Delete(getAddressRange(mapping)) }

// TrapFaults makes SIGBUS and SIGSEGV on the calling goroutine a panic, for Recover, instead of a fatal
// error. New goroutines do not inherit it, so each one that can read a table's blocks, or strings decoded
// from them, must call it.
func TrapFaults() { debug.SetPanicOnFault(true) }

// FromFault returns error 58030 if the panic value cause is a fault in a registered mapping, and otherwise nil.
func FromFault(cause any) *Error {
	fault, ok := cause.(interface{ Addr() uintptr })
	if !ok {
		return nil
	}
	for key, path := range mappedFiles.Range {
		if mapped := key.(addressRange); mapped.start <= fault.Addr() && fault.Addr() < mapped.end {
			return New(IOError, `could not read file "%s" at offset %d`, path, fault.Addr()-mapped.start).
				WithDetail("The file was truncated while it was mapped, or its device reported an I/O error.").
				WithHint("Check the device, and restore the data directory from a backup.")
		}
	}
	return nil
}
