// Package files finds, opens, decompresses and atomically writes data files.
//
// SQL can name only the files of an ImportDir. An Input records a file's size and modification time, and is
// open only during Use, which fails if either has changed. Reads honour cancellation and count as Progress.
package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const readBufferBytes, writeBufferBytes = 64 << 10, 1 << 20

// Progress counts the bytes of a load or an export. It may be read concurrently.
type Progress struct {
	// Bytes counts what was read or written, and Size is that of the files to read, if known.
	Bytes, Size atomic.Int64
}

// Input is a file as it was when its statement was planned. It is open only while it is used, since a
// pattern may match more files than a process can hold.
type Input struct {
	Path     string
	Info     fs.FileInfo
	openFile func(path string) (*os.File, error)
	progress *Progress
}

// File is an open input. Reading it fails once Context has ended.
type File struct {
	*os.File
	*Input
	Context context.Context
	// Reservation is charged for the buffers of the file's readers until the file is closed.
	Reservation *buffer.Reservation
	// windowBytes is the size of the zstd window that reservation is charged for.
	windowBytes int64
}

// NewInputs records the size and the modification time of each file.
func NewInputs(paths []string, open func(string) (*os.File, error), progress *Progress) ([]*Input, error) {
	inputs := make([]*Input, len(paths))
	for i, path := range paths {
		inputs[i] = &Input{Path: path, openFile: open, progress: progress}
		if err := inputs[i].Use(context.Background(), func(*File) error { return nil }); err != nil {
			return nil, err
		}
		progress.Size.Add(inputs[i].Info.Size())
	}
	return inputs, nil
}

// Use opens the file, calls work and closes it.
func (in *Input) Use(ctx context.Context, work func(*File) error) error {
	opened, err := in.openFile(in.Path)
	if err != nil {
		return err
	}
	defer opened.Close()
	switch info, err := opened.Stat(); {
	case err == nil && info.IsDir():
		return newNotRegularError(in.Path).WithHint(`To read the files in it, write "%s".`, filepath.Join(in.Path, "*"))
	case err != nil || !info.Mode().IsRegular():
		return newNotRegularError(in.Path)
	case in.Info == nil:
		in.Info = info
	case info.Size() != in.Info.Size() || !info.ModTime().Equal(in.Info.ModTime()):
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `file "%s" changed after the statement was planned`, in.Path)
	}
	f := &File{File: opened, Input: in, Context: ctx, Reservation: buffer.FromContext(ctx).NewReservation()}
	defer f.Reservation.Release()
	if err = work(f); err != nil && ctx.Err() != nil {
		return ctx.Err() // A decoder may have reported the cancellation as corruption.
	}
	return err
}

func newNotRegularError(path string) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a regular file`, path)
}

func (f *File) Read(p []byte) (int, error) { return f.recordRead(f.File.Read(p)) }

func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	return f.recordRead(f.File.ReadAt(p, offset))
}

// recordRead counts a read, and gives its failure a SQLSTATE.
func (f *File) recordRead(n int, err error) (int, error) {
	f.progress.Bytes.Add(int64(n))
	if f.Context.Err() != nil {
		return 0, f.Context.Err()
	}
	if errno, failed := errors.AsType[syscall.Errno](err); failed {
		return n, sqlerr.New(sqlerr.IOError, `could not read file "%s": %v`, f.Path, errno)
	}
	return n, err
}
