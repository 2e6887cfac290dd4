package segment

import (
	"errors"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/storage/internal/vfs"
)

// ErrNoMemory is returned by Writer.Rewrite, which does not wait for memory.
var ErrNoMemory = errors.New("not enough free memory in the budget to rewrite the segments")

// Rewrite returns the live rows of segments in as few segments as possible. The rows keep their IDs.
func (w Writer) Rewrite(table *catalog.Table, segments []*catalog.Segment) (merged []*catalog.Segment, err error) {
	const vectorValueBytes, rowIDBytes = 16, 8
	bytes := 0
	for _, segment := range segments {
		// Decoded strings point into the old blocks, so only the new blocks hold a copy of them.
		liveRowCount := segment.Rows - segment.Deleted
		bytes += liveRowCount * (estimateDecodedBytes(segment)/segment.Rows + len(table.Columns)*vectorValueBytes + rowIDBytes + encoderRowBytes)
	}
	reservation := w.Budget.NewReservation()
	defer reservation.Release()
	if !reservation.TryGrow(int64(bytes)) {
		return nil, ErrNoMemory
	}
	err = vfs.RunWithRecovery(func() (err error) {
		merged, err = w.encodeLiveRows(table, segments)
		return err
	})
	return merged, err
}

func (w Writer) encodeLiveRows(table *catalog.Table, segments []*catalog.Segment) ([]*catalog.Segment, error) {
	var live rowBuffer
	err := EmitLiveRows(table, segments, func(batch *column.Batch) error {
		live.add(batch)
		return nil
	})
	if err != nil {
		return nil, err
	}
	ids := make([]uint64, 0, live.rows)
	for _, segment := range segments {
		for row, id := range getMetadata(segment).allRowIDs {
			if !segment.IsDeleted(row) {
				ids = append(ids, id)
			}
		}
	}
	merged, err := w.encode(table, live)
	if err != nil {
		return nil, err
	}
	for _, segment := range merged {
		m := &metadata{}
		for _, id := range ids[:segment.Rows] {
			m.addRowID(id)
		}
		segment.Metadata, ids = m, ids[segment.Rows:]
	}
	return merged, nil
}
