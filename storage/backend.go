package storage

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// backend is the mvcc.Backend of a data directory.
type backend struct{ directory *DataDirectory }

func (b backend) Pin() mvcc.SnapshotPin { return b.directory.files.Pin() }

func (b backend) Save(changes []catalog.Change, publish func()) error {
	permanent := slices.DeleteFunc(slices.Clone(changes), func(change catalog.Change) bool { return catalog.IsTemporarySchema(change.Key.Schema) })
	if len(permanent) > 0 {
		if err := b.persist(permanent); err != nil {
			return err
		}
	}
	publish()
	b.directory.files.AdvanceEpoch(changes)
	return nil
}

// persist writes changes to the manifest. It modifies the slice.
func (b backend) persist(changes []catalog.Change) error {
	d := b.directory
	if err := d.manifest.InDoubtError(); err != nil {
		return err
	}
	if err := d.files.SyncDirectory(); err != nil {
		return err
	}
	confirmSequences := prepareSequences(d.store, changes)
	err := d.manifest.Commit(changes, d.ids.Last())
	if err == nil {
		confirmSequences()
	} else if d.manifest.InDoubtError() != nil {
		// A restart may find the state before or after the commit, so the files of both are kept.
		for _, change := range changes {
			d.files.Retain(change.After)
		}
	}
	return err
}
