package manifest

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/storage/segment"
)

type segmentRecord struct {
	Rows   int                       `json:"rows"`
	Blocks []segment.BlockDescriptor `json:"blocks"`
}

func encodeSegment(table *catalog.Table, s *catalog.Segment) (record segmentRecord, payload segment.Payload) {
	record = segmentRecord{s.Rows, sliceutil.Map(s.Blocks[:len(table.Columns)], payload.Describe)}
	return record, payload
}

// encodeDeletionVector returns a bitmap with a set bit for each deleted row, lowest bit first.
func encodeDeletionVector(s *catalog.Segment) []byte {
	bitmap := make([]byte, (s.Rows+7)/8)
	for row := range s.Rows {
		if s.IsDeleted(row) {
			bitmap[row/8] |= 1 << (row % 8)
		}
	}
	return bitmap
}

func decodeDeletionVector(bitmap []byte) (rows []int) {
	for row := range 8 * len(bitmap) {
		if bitmap[row/8]>>(row%8)&1 != 0 {
			rows = append(rows, row)
		}
	}
	return rows
}
