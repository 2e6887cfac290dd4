package arrow

import (
	"bytes"
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
)

// recordBytes is about the size of a stream's record batches.
const recordBytes = 4 << 20

// StreamWriter encodes batches as an IPC stream, and sends it in chunks.
type StreamWriter struct {
	// Reservation, if not nil, is charged for the writer's buffers. The caller releases it.
	Reservation   *buffer.Reservation
	reservedBytes int64

	fields []column.Field
	send   func(chunk string) error
	ipc    interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
	out bytes.Buffer

	pending      []*column.Batch
	pendingBytes int64
}

// NewStreamWriter returns a writer. Its stream is complete after Close.
func NewStreamWriter(fields []column.Field, send func(chunk string) error) *StreamWriter {
	w := &StreamWriter{fields: fields, send: send}
	w.ipc = ipc.NewWriter(&w.out, ipc.WithSchema(buildStreamSchema(fields)))
	return w
}

// Write adds a batch, and may keep it. A large one is split, so that 32-bit offsets suffice.
func (w *StreamWriter) Write(ctx context.Context, batch *column.Batch) error {
	size := batch.Bytes()
	if half := batch.Rows / 2; size > recordBytes && half > 0 {
		if err := w.Write(ctx, batch.Slice(0, half)); err != nil {
			return err
		}
		return w.Write(ctx, batch.Slice(half, batch.Rows))
	}
	// The rows exist as batches, as a record, in w.out, and as the chunk that is sent.
	if missing := 4*(w.pendingBytes+size) - w.reservedBytes; missing > 0 {
		if err := w.Reservation.Grow(missing); err != nil {
			return err
		}
		w.reservedBytes += missing
	}
	w.pending = append(w.pending, batch)
	if w.pendingBytes += size; w.pendingBytes < recordBytes {
		return nil
	}
	if err := w.writeRecord(ctx); err != nil {
		return err
	}
	defer w.out.Reset()
	return w.send(w.out.String())
}

// Close sends the rest of the stream.
func (w *StreamWriter) Close(ctx context.Context) error {
	if err := w.writeRecord(ctx); err != nil {
		return err
	}
	if err := w.ipc.Close(); err != nil {
		return err
	}
	return w.send(w.out.String())
}

func (w *StreamWriter) writeRecord(ctx context.Context) error {
	batches := w.pending
	w.pending, w.pendingBytes = nil, 0
	rows := 0
	for _, batch := range batches {
		rows += batch.Rows
	}
	if err := CheckLayout(w.fields); err != nil || rows == 0 {
		return err
	}
	record, err := newRecord(ctx, w.fields, batches, rows)
	if err != nil {
		return err
	}
	return w.ipc.Write(record)
}
