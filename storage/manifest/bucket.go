package manifest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/storage/segment"
)

// The manifest has one bucket. A key is one of these prefixes and a big-endian ID.
const (
	bucketName           = "catalog"
	rootPrefix           = 'r'
	objectPrefix         = 'o'
	segmentPrefix        = 's'
	deletionVectorPrefix = 'd'
)

// bucket reads and writes records within one bbolt transaction.
type bucket struct{ bolt *bbolt.Bucket }

func encodeKey(prefix byte, id uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{prefix}, id)
}

func (b bucket) put(key []byte, record any, payload ...[]byte) error {
	value, err := encodeFrame(key, record, payload...)
	if err != nil {
		return err
	}
	return b.bolt.Put(key, value)
}

func (b bucket) get(key []byte, record any) (payload []byte, err error) {
	return decodeFrame(key, b.bolt.Get(key), record)
}

// write applies changes and replaces the root record. All old objects are deleted first, because a renamed
// object keeps its ID and so its bbolt key.
func (b bucket) write(changes []catalog.Change, root rootRecord) error {
	obsolete := map[uint64]*catalog.Segment{}
	for _, change := range changes {
		if change.Before == nil {
			continue
		}
		for _, s := range segment.ListOf(change.Before) {
			obsolete[s.ID] = s
		}
		if err := b.bolt.Delete(encodeKey(objectPrefix, catalog.IdentityOf(change.Before).ID)); err != nil {
			return err
		}
	}
	for _, change := range changes {
		if change.After == nil {
			continue
		}
		if err := b.put(encodeKey(objectPrefix, catalog.IdentityOf(change.After).ID), encodeObject(change.After)); err != nil {
			return err
		}
		for _, s := range segment.ListOf(change.After) {
			if err := b.writeSegment(change.After.(*catalog.Table), s, obsolete[s.ID]); err != nil {
				return err
			}
			delete(obsolete, s.ID)
		}
	}
	for id := range obsolete {
		if err := errors.Join(b.bolt.Delete(encodeKey(segmentPrefix, id)), b.bolt.Delete(encodeKey(deletionVectorPrefix, id))); err != nil {
			return err
		}
	}
	return b.put(encodeKey(rootPrefix, 0), root)
}

// writeSegment writes the records of s that differ from those of its previous version, which may be nil.
func (b bucket) writeSegment(table *catalog.Table, s, previous *catalog.Segment) error {
	if previous == nil {
		record, payload := encodeSegment(table, s)
		if err := b.put(encodeKey(segmentPrefix, s.ID), record, payload.Chunks...); err != nil {
			return err
		}
	}
	if s.Deleted == 0 || previous != nil && previous.Deleted == s.Deleted {
		return nil
	}
	return b.put(encodeKey(deletionVectorPrefix, s.ID), struct{}{}, encodeDeletionVector(s))
}

// read returns all objects and restores ids. It maps the segment files, but reads none.
func (b bucket) read(ids *segment.IDAllocator, files *segment.FileSet) (*catalog.Snapshot, error) {
	var root rootRecord
	if _, err := b.get(encodeKey(rootPrefix, 0), &root); err != nil {
		return nil, err
	}
	var objects []catalog.Object
	cursor := b.bolt.Cursor()
	for key, value := cursor.Seek([]byte{objectPrefix}); key != nil && key[0] == objectPrefix; key, value = cursor.Next() {
		var record objectRecord
		if _, err := decodeFrame(key, value, &record); err != nil {
			return nil, err
		}
		object, err := decodeObject(binary.BigEndian.Uint64(key[1:]), record)
		if table, ok := object.(*catalog.Table); ok {
			object, err = b.readSegments(ids, files, table, record)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	snapshot := catalog.NewSnapshot(objects...)
	if snapshot.Len() != root.Objects {
		return nil, fmt.Errorf("it has %d objects, but its root record counts %d", snapshot.Len(), root.Objects)
	}
	ids.Restore(root.LastID)
	return snapshot, nil
}

// readSegments returns table with the segments that tableRecord lists.
func (b bucket) readSegments(ids *segment.IDAllocator, files *segment.FileSet, table *catalog.Table, tableRecord objectRecord) (*catalog.Table, error) {
	segments := make([]*catalog.Segment, len(tableRecord.Segments))
	for i, id := range tableRecord.Segments {
		var record segmentRecord
		payload, err := b.get(encodeKey(segmentPrefix, id), &record)
		if err != nil {
			return nil, err
		}
		payload = slices.Clone(payload) // The copy outlives the bbolt transaction, and is aligned.
		blocks := make([]*encoding.Block, len(table.Columns))
		for j, c := range table.Columns {
			if blocks[j], err = files.LoadBlock(record.Blocks[j], c.Type, record.Rows, payload); err != nil {
				return nil, err
			}
		}
		segments[i] = ids.NewSegment(id, record.Rows, blocks)
		if key := encodeKey(deletionVectorPrefix, id); b.bolt.Get(key) != nil {
			bitmap, err := b.get(key, &struct{}{})
			if err != nil {
				return nil, err
			}
			segments[i] = segments[i].WithDeletedRows(len(blocks), decodeDeletionVector(bitmap))
		}
	}
	if table = table.Append(segments...); table.Deleted != tableRecord.Deleted {
		return nil, fmt.Errorf("the deletion vectors of table %q have %d rows, but its record counts %d", table.Name, table.Deleted, tableRecord.Deleted)
	}
	return table, nil
}
