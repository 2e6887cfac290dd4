package client

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/jackc/pgx/v5"
)

func (r request) selectByWire(ctx context.Context) (*Result, error) {
	rows, err := r.call(ctx, "gsql_export_arrow", "data")
	if err != nil {
		return nil, err
	}
	record, err := readStream(&rowReader{rows: rows})
	rows.Close()
	if err := cmp.Or(rows.Err(), err); err != nil {
		return nil, err
	}
	own := newMapping(func() error {
		record.Release()
		return nil
	})
	return &Result{Schema: record.Schema(), Rows: record.NumRows(), Delivery: ByWire, own: own, record: func(ref *reference) arrow.RecordBatch {
		record.Retain()
		_ = ref.release()
		return record
	}}, nil
}

// rowReader joins the values of a bytea column.
type rowReader struct {
	rows   pgx.Rows
	unread []byte
}

func (r *rowReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if !r.rows.Next() {
			return 0, io.EOF
		}
		if err := r.rows.Scan(&r.unread); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// readStream returns an Arrow IPC stream as one record. Its buffers are the garbage collector's.
func readStream(stream io.Reader) (arrow.RecordBatch, error) {
	allocator := memory.NewGoAllocator()
	reader, err := ipc.NewReader(stream, ipc.WithAllocator(allocator))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	var batches []arrow.RecordBatch
	var rows int64
	for reader.Next() {
		batch := reader.RecordBatch()
		batch.Retain()
		batches, rows = append(batches, batch), rows+batch.NumRows()
	}
	switch {
	case reader.Err() != nil:
		return nil, reader.Err()
	case len(batches) == 0:
		return emptyRecord(reader.Schema()), nil
	case len(batches) == 1:
		return batches[0], nil
	}
	columns := make([]arrow.Array, reader.Schema().NumFields())
	for i := range columns {
		parts := make([]arrow.Array, len(batches))
		for j, batch := range batches {
			parts[j] = batch.Column(i)
		}
		if columns[i], err = array.Concatenate(parts, allocator); err != nil {
			return nil, fmt.Errorf("gsql: column %q: %w", reader.Schema().Field(i).Name, err)
		}
	}
	return array.NewRecordBatch(reader.Schema(), columns, rows), nil
}
