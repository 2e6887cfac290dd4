package segment

import (
	"fmt"
	"iter"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage/internal/vfs"
)

const (
	fileMagic = "gsqld segment 1\n"
	// maxInlineBytes is the maximum size of the blocks of a segment that is stored in the manifest instead of a file.
	maxInlineBytes = 64 << 10
)

// file is an immutable file of blocks, mapped into memory.
type file struct {
	id       uint64
	path     string
	contents []byte
	// mapError is set if the file could not be mapped.
	mapError error

	// FileSet.mutex guards these. referenceCount is the number of blocks of the latest snapshot in this file,
	// and retiredEpoch is the epoch in which it last fell to 0.
	referenceCount int
	retiredEpoch   uint64
}

// mapContents sets contents or mapError.
func (f *file) mapContents() {
	if err := f.open(); err != nil {
		f.mapError = sqlerr.New(sqlerr.IOError, `could not read file "%s": %v`, f.path, err)
	}
}

func (f *file) open() error {
	fd, err := unix.Open(f.path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil || info.Size == 0 {
		return err
	}
	if f.contents, err = unix.Mmap(fd, 0, int(info.Size), unix.PROT_READ, unix.MAP_SHARED); err == nil {
		sqlerr.RegisterMapping(f.contents, f.path)
	}
	return err
}

func (f *file) close() {
	if f.contents != nil {
		sqlerr.UnregisterMapping(f.contents)
		_ = unix.Munmap(f.contents) // It fails only for an invalid mapping.
	}
}

func (f *file) remove() {
	f.close()
	_ = os.Remove(f.path) // Startup removes orphan files if this fails.
}

// extent is the encoding.Source of a block in a segment file.
type extent struct {
	file *file
	Placement
	verified atomic.Bool
}

func (e *extent) Verify() error {
	if e.verified.Load() {
		return nil
	}
	err := e.check()
	e.verified.Store(err == nil)
	return err
}

func (e *extent) check() error {
	f := e.file
	if f.mapError != nil {
		return f.mapError
	}
	if e.end() > len(f.contents) {
		return vfs.NewCorruptionError(f.path, fmt.Sprintf("a block ends at byte %d, but the file has %d bytes", e.end(), len(f.contents)))
	}
	return vfs.ReadMapped(f.path, func() error {
		if vfs.Checksum(0, f.contents[e.Offset:e.end()]) != e.Checksum {
			return vfs.NewCorruptionError(f.path, fmt.Sprintf("the block at byte %d fails its checksum", e.Offset))
		}
		return nil
	})
}

// VerifyUncached checks the blocks of segment against their checksums, including those that have passed before.
func VerifyUncached(segment *catalog.Segment) error {
	for _, block := range segment.Blocks {
		if e, ok := block.Source.(*extent); ok {
			if err := e.check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// ListOf returns the segments of object if it is a table, and nil otherwise.
func ListOf(object catalog.Object) []*catalog.Segment {
	if table, ok := object.(*catalog.Table); ok {
		return table.Segments
	}
	return nil
}

// allExtents yields the extent of each block of object that is stored in a file.
func allExtents(object catalog.Object) iter.Seq[*extent] {
	return func(yield func(*extent) bool) {
		for _, segment := range ListOf(object) {
			for _, block := range segment.Blocks {
				if e, ok := block.Source.(*extent); ok && !yield(e) {
					return
				}
			}
		}
	}
}
