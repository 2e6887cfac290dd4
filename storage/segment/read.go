package segment

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// EmitLiveRows emits the rows of segments that are not deleted, in order.
func EmitLiveRows(table *catalog.Table, segments []*catalog.Segment, emit column.Emit) error {
	const batchValues = 1 << 16
	indexes := sliceutil.Indexes(len(table.Columns))
	batchRows := min(batchValues/max(len(indexes), 1), column.BatchRows)
	for _, segment := range segments {
		for from := 0; from < segment.Rows; from += batchRows {
			batch, err := Decode(segment, indexes, from, min(from+batchRows, segment.Rows))
			if err != nil {
				return err
			}
			if segment.Deleted > 0 {
				removeDeletedRows(batch, segment, from)
			}
			if err := emit(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeDeletedRows filters a batch that was decoded from segment, starting at row firstRow.
func removeDeletedRows(batch *column.Batch, segment *catalog.Segment, firstRow int) {
	rows := make([]int32, 0, batch.Rows)
	for row := range batch.Rows {
		if !segment.IsDeleted(firstRow + row) {
			rows = append(rows, int32(row))
		}
	}
	*batch = *column.GatherBatch(batch.Columns, rows)
}

// Decode returns stored rows [from, to) of the columns at indexes.
func Decode(segment *catalog.Segment, indexes []int, from, to int) (*column.Batch, error) {
	batch := &column.Batch{Columns: sliceutil.Map(indexes, func(int) *column.Vector { return &column.Vector{} })}
	return batch, DecodeInto(batch, segment, indexes, from, to)
}

// DecodeInto is Decode into the vectors of an earlier batch.
func DecodeInto(batch *column.Batch, segment *catalog.Segment, indexes []int, from, to int) error {
	if err := segment.Verify(indexes); err != nil {
		return err
	}
	batch.Rows = to - from
	for i, index := range indexes {
		segment.Blocks[index].Decode(from, to, batch.Columns[i])
	}
	return nil
}
