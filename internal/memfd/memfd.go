// Package memfd makes files in memory, whose descriptors other processes can map.
package memfd

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Create returns a fixed-size file of zeros, and a writable mapping of it that the caller gives to unix.Munmap.
func Create(size int64) (*os.File, []byte, error) {
	const name = "gsql-result"
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), name)
	if err := file.Truncate(size); err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	// A client that truncated the file would make an access to the mapping raise SIGBUS.
	if _, err := unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_GROW|unix.F_SEAL_SHRINK); err != nil {
		return nil, nil, errors.Join(os.NewSyscallError("fcntl", err), file.Close())
	}
	mapping, err := unix.Mmap(fd, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, nil, errors.Join(os.NewSyscallError("mmap", err), file.Close())
	}
	return file, mapping, nil
}

// Sealed returns a file that fill has written, and that nobody can change or resize.
func Sealed(size int64, fill func(memory []byte) error) (*os.File, error) {
	file, mapping, err := Create(size)
	if err != nil {
		return nil, err
	}
	if err = errors.Join(fill(mapping), unix.Munmap(mapping)); err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_SEAL)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
