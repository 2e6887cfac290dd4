package segment

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/storage/internal/vfs"
)

// FileSet is the directory of segment files. It reclaims them by epoch: a file is unmapped and removed once the
// latest snapshot does not reference it, and every SnapshotPin from an epoch in which one did has been released.
type FileSet struct {
	fs        vfs.FS
	directory string
	ids       *IDAllocator
	// needsSync is set while the directory may have an entry that is not durable.
	needsSync atomic.Bool

	mutex sync.Mutex
	// committed has the files that any snapshot has referenced, and retired those that the latest no longer does.
	committed, retired map[uint64]*file
	pins               map[*SnapshotPin]bool
	// epoch increases with each published snapshot.
	epoch uint64
}

// NewFileSet returns the set of the files in directory, which must exist before one is written.
func NewFileSet(fs vfs.FS, directory string, ids *IDAllocator) *FileSet {
	return &FileSet{
		fs: fs, directory: directory, ids: ids,
		committed: map[uint64]*file{}, retired: map[uint64]*file{}, pins: map[*SnapshotPin]bool{},
	}
}

func formatFileName(id uint64) string { return fmt.Sprintf("%016x.seg", id) }

func (s *FileSet) newFile(id uint64) *file {
	return &file{id: id, path: filepath.Join(s.directory, formatFileName(id))}
}

// openFile maps a file that the manifest references, unless it is mapped.
func (s *FileSet) openFile(id uint64) *file {
	if s.committed[id] == nil {
		s.committed[id] = s.newFile(id)
		s.committed[id].mapContents()
	}
	return s.committed[id]
}

// RemoveOrphans removes the segment files that LoadBlock has not opened. It may be called only before the first Pin.
func (s *FileSet) RemoveOrphans() error {
	entries, err := os.ReadDir(s.directory)
	for _, entry := range entries {
		var id uint64
		if _, parseErr := fmt.Sscanf(entry.Name(), "%x", &id); err == nil && parseErr == nil && entry.Name() == formatFileName(id) && s.committed[id] == nil {
			err = os.Remove(filepath.Join(s.directory, entry.Name()))
		}
	}
	return err
}

// SyncDirectory makes the directory entries of all files written so far durable.
func (s *FileSet) SyncDirectory() error {
	if s.needsSync.Swap(false) {
		if err := s.fs.SyncDir(s.directory); err != nil {
			s.needsSync.Store(true)
			return vfs.NewWriteError(s.directory, err)
		}
	}
	return nil
}

// Retain adds a reference for each block of object that is stored in a file.
func (s *FileSet) Retain(object catalog.Object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.retainLocked(object)
}

func (s *FileSet) retainLocked(object catalog.Object) {
	for e := range allExtents(object) {
		if e.file.referenceCount++; e.file.referenceCount == 1 {
			s.committed[e.file.id] = e.file
			delete(s.retired, e.file.id)
		}
	}
}

// AdvanceEpoch updates the reference counts for changes. Their snapshot must already be published, since a later
// Pin does not protect the previous one.
func (s *FileSet) AdvanceEpoch(changes []catalog.Change) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, change := range changes {
		s.retainLocked(change.After)
	}
	for _, change := range changes {
		for e := range allExtents(change.Before) {
			if e.file.referenceCount--; e.file.referenceCount == 0 {
				e.file.retiredEpoch, s.retired[e.file.id] = s.epoch, e.file
			}
		}
	}
	s.epoch++
}

// Close unmaps the files. If a pin is held, they stay mapped until the process exits.
func (s *FileSet) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.pins) > 0 {
		return
	}
	for _, f := range s.committed {
		f.close()
	}
	clear(s.committed)
	clear(s.retired)
}

// writeFile writes blocks to a new synced file, which it does not map. It returns a nil file if the blocks are
// small enough to be stored in the manifest.
func (s *FileSet) writeFile(blocks []*encoding.Block) (*file, []Placement, error) {
	contents := Payload{Chunks: [][]byte{[]byte(fileMagic)}, size: len(fileMagic)}
	placements := sliceutil.Map(blocks, contents.add)
	if contents.size <= maxInlineBytes {
		return nil, nil, nil
	}
	f := s.newFile(s.ids.Next())
	if err := vfs.WriteFile(s.fs, f.path, contents.Chunks...); err != nil {
		return nil, nil, err
	}
	s.needsSync.Store(true)
	return f, placements, nil
}

func (f *file) attachAll(blocks []*encoding.Block, placements []Placement) []*encoding.Block {
	attached := make([]*encoding.Block, len(blocks))
	for i, block := range blocks {
		attached[i] = f.attach(block, placements[i])
	}
	return attached
}

// BackupSink is a BlockSink that does not map the files that it writes to Files, so the blocks that it returns
// serve only to write a manifest.
type BackupSink struct{ Files *FileSet }

// StoreBlocks implements BlockSink.
func (b BackupSink) StoreBlocks(blocks []*encoding.Block) ([]*encoding.Block, error) {
	f, placements, err := b.Files.writeFile(blocks)
	if f != nil {
		return f.attachAll(blocks, placements), nil
	}
	return sliceutil.Map(blocks, func(block *encoding.Block) *encoding.Block {
		inline := *block
		inline.Source = nil
		return &inline
	}), err
}
