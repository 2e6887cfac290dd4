package segment

import "github.com/gsqld/gsqld/column/encoding"

// SnapshotPin keeps the files of every snapshot that is the latest between Pin and Unpin. It is also the BlockSink
// of a transaction, and owns the files that the transaction writes until a commit references them.
type SnapshotPin struct {
	files   *FileSet
	epoch   uint64
	written []*file
}

// Pin returns a pin in the current epoch.
func (s *FileSet) Pin() *SnapshotPin {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	pin := &SnapshotPin{files: s, epoch: s.epoch}
	s.pins[pin] = true
	return pin
}

// StoreBlocks implements BlockSink.
func (p *SnapshotPin) StoreBlocks(blocks []*encoding.Block) ([]*encoding.Block, error) {
	f, placements, err := p.files.writeFile(blocks)
	if f == nil {
		return blocks, err
	}
	f.mapContents()
	p.files.mutex.Lock()
	p.written = append(p.written, f)
	p.files.mutex.Unlock()
	return f.attachAll(blocks, placements), f.mapError
}

// Unpin releases the pin and removes the files that are no longer reachable. It is idempotent.
func (p *SnapshotPin) Unpin() {
	for _, f := range p.files.releasePin(p) {
		f.remove()
	}
}

func (s *FileSet) releasePin(pin *SnapshotPin) (unreachable []*file) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.pins, pin)
	for _, f := range pin.written {
		if s.committed[f.id] == nil {
			unreachable = append(unreachable, f)
		}
	}
	if pin.written = nil; len(s.retired) == 0 {
		return unreachable
	}
	oldestEpoch := s.epoch
	for other := range s.pins {
		oldestEpoch = min(oldestEpoch, other.epoch)
	}
	for id, f := range s.retired {
		if f.retiredEpoch < oldestEpoch {
			unreachable = append(unreachable, f)
			delete(s.retired, id)
			delete(s.committed, id)
		}
	}
	return unreachable
}
