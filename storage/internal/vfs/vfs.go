// Package vfs has the file operations that durability depends on, behind an interface that lets tests inject
// faults, and turns I/O failures and memory faults into SQL errors.
package vfs

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// FS is the file system operations that a commit depends on.
type FS interface {
	Create(path string) (WritableFile, error)
	SyncDir(path string) error
	// Commit ends a transaction on the manifest, even if it returns an error.
	Commit(*bbolt.Tx) error
}

// WritableFile is the result of FS.Create.
type WritableFile interface {
	io.WriteCloser
	Sync() error
}

// OS is the FS of the operating system.
type OS struct{}

func (OS) Create(path string) (WritableFile, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

func (OS) SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (OS) Commit(tx *bbolt.Tx) error { return tx.Commit() }

// WriteFile writes chunks to path and syncs the file. On failure it removes the file.
func WriteFile(fsys FS, path string, chunks ...[]byte) error {
	file, err := fsys.Create(path)
	if err != nil {
		return NewWriteError(path, err)
	}
	for i := 0; i < len(chunks) && err == nil; i++ {
		if len(chunks[i]) > 0 {
			_, err = file.Write(chunks[i])
		}
	}
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(path) // Startup removes orphan files if this fails.
		return NewWriteError(path, err)
	}
	return nil
}

// NewWriteError returns SQLSTATE 53100 if err means that the disk is full, and 58030 otherwise.
func NewWriteError(path string, err error) *sqlerr.Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	failure := sqlerr.New(sqlerr.IOError, `could not write to file "%s": %v`, path, err)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		failure.Code, failure.Hint = sqlerr.DiskFull, "Check free disk space."
	}
	return failure
}

// NewCorruptionError returns SQLSTATE XX001 for the file at path.
func NewCorruptionError(path string, reason any) error {
	return sqlerr.New(sqlerr.DataCorrupted, `file "%s" is corrupt: %v`, path, reason).WithHint("Restore the data directory from a backup.")
}

// ReadMapped calls read, which reads the memory-mapped file at path, and returns a memory fault or panic as an error.
func ReadMapped(path string, read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if readError := sqlerr.FromFault(cause); readError != nil {
			err = readError
		} else if cause != nil {
			err = NewCorruptionError(path, cause)
		}
	}()
	return read()
}

// RunWithRecovery calls fn, and returns a panic or a memory fault in any mapped file as an error.
func RunWithRecovery(fn func() error) (err error) {
	defer sqlerr.Recover(&err)
	sqlerr.TrapFaults()
	return fn()
}

// Checksum extends the CRC-32C sum with data.
func Checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}
