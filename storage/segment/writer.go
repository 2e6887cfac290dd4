package segment

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/exec/buffer"
)

// BlockSink stores the blocks of new segments.
type BlockSink interface {
	// StoreBlocks returns blocks with the same values that read from their final location. It is safe for concurrent use.
	StoreBlocks(blocks []*encoding.Block) ([]*encoding.Block, error)
}

// Writer creates segments.
type Writer struct {
	IDs  *IDAllocator
	Sink BlockSink
	// Budget is charged for the rows that the writer holds.
	Budget *buffer.Budget
}

// getByteLimit lowers MaxBytes under a small budget, so that a segment's rows and their encoded copy fit in the
// budget's spare half.
func (w Writer) getByteLimit() int {
	if limit := w.Budget.Limit(); limit > 0 {
		return int(min(max(limit/10, 1), MaxBytes))
	}
	return MaxBytes
}

// rowBuffer holds consecutive rows until they are encoded.
type rowBuffer struct {
	batches []*column.Batch
	rows    int
}

func (r *rowBuffer) add(batch *column.Batch) {
	r.batches, r.rows = append(r.batches, batch), r.rows+batch.Rows
}

// encode returns the rows as one segment, or as more if their strings are too long for one.
func (w Writer) encode(table *catalog.Table, r rowBuffer) ([]*catalog.Segment, error) {
	if r.rows == 0 {
		return nil, nil
	}
	blocks := make([]*encoding.Block, len(table.Columns))
	var scratch [column.PhysicalString + 1]column.Vector
	for i, c := range table.Columns {
		v := &scratch[c.Type.Physical()]
		v.Type = c.Type
		v.Reset(r.rows) // allocates the whole capacity at once
		v.Reset(0)
		for _, batch := range r.batches {
			v.AppendVector(batch.Columns[i])
		}
		if r.rows > 1 && v.StringBytes() > maxBlockBytes {
			first, second := r.split()
			head, err := w.encode(table, first)
			if err != nil {
				return nil, err
			}
			tail, err := w.encode(table, second)
			return append(head, tail...), err
		}
		blocks[i] = encoding.Encode(v)
	}
	blocks, err := w.Sink.StoreBlocks(blocks)
	return []*catalog.Segment{w.IDs.NewSegment(w.IDs.Next(), r.rows, blocks)}, err
}

func (r rowBuffer) split() (first, second rowBuffer) {
	for _, batch := range r.batches {
		cut := min(batch.Rows, r.rows/2-first.rows)
		first.add(batch.Slice(0, cut))
		second.add(batch.Slice(cut, batch.Rows))
	}
	return first, second
}
