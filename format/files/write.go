package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// WriteFile atomically creates or replaces the file at path with the output of write.
func (d ImportDir) WriteFile(path string, write func(io.Writer) error) error {
	root, err := d.openRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	target := d.makeRelative(path)
	directory, err := root.OpenRoot(filepath.Dir(target))
	if err != nil {
		return newOpenError(path, err)
	}
	defer directory.Close()
	name, mode := filepath.Base(target), os.FileMode(0o644)
	if old, err := directory.Lstat(name); err == nil {
		if mode = old.Mode().Perm(); !old.Mode().IsRegular() {
			return newNotRegularError(path)
		}
	} else if !errors.Is(err, os.ErrNotExist) {
		return newOpenError(path, err)
	}
	err = replaceAtomically(directory, name, mode, write)
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if !isErrno {
		return err
	}
	return sqlerr.New(getErrnoCode(errno), `could not write file "%s": %v`, path, errno)
}

// replaceAtomically writes under a hidden name, which no pattern matches, and renames the finished file.
func replaceAtomically(directory *os.Root, name string, mode os.FileMode, write func(io.Writer) error) error {
	temporaryName := ".gsql-" + rand.Text() + ".partial"
	f, err := directory.OpenFile(temporaryName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _, _ = f.Close(), directory.Remove(temporaryName) }() // After the rename there is nothing to remove.
	out := bufio.NewWriterSize(f, writeBufferBytes)
	if err := write(out); err != nil {
		return err
	}
	if err := cmp.Or(out.Flush(), f.Sync()); err != nil {
		return err
	}
	if err := directory.Rename(temporaryName, name); err != nil {
		return err
	}
	directoryFile, err := directory.Open(".")
	if err != nil {
		return err
	}
	defer directoryFile.Close()
	return directoryFile.Sync()
}
