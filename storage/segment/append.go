package segment

import (
	"context"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/storage/internal/vfs"
)

const (
	// encodingBytes bounds the segments that one appender encodes at once, whatever the budget.
	encodingBytes = 1 << 30
	// encoderRowBytes is what an encoder needs for each row besides its output: one column in a single vector.
	encoderRowBytes   = 24
	vectorHeaderBytes = int64(unsafe.Sizeof(column.Vector{}))
)

// appender cuts a stream of batches into segments, and encodes those in parallel. A segment ends at MaxRows,
// at byteLimit, or when the budget has no spare memory for more rows.
type appender struct {
	table     *catalog.Table
	writer    Writer
	byteLimit int
	// reservation is charged for each row, and its encoded copy, until its segment is written, and then
	// for the segment's metadata.
	reservation *buffer.Reservation
	// minCharge is how far pendingCharge may grow when the budget has no spare memory.
	minCharge int64
	metadata  metadataCharge

	pending rowBuffer
	// pendingBytes is the size of pending for byteLimit, and pendingCharge its part of reservation.
	pendingBytes  int
	pendingCharge int64

	encoders errgroup.Group
	encoding *semaphore.Weighted
	// failure is an encoder's error, which ends the stream early.
	failure atomic.Pointer[error]
	// encoded has an element for each flush, in row order, which its encoder fills.
	encoded []*[]*catalog.Segment
}

// Write returns the rows that produce emits as segments of table, in order. It checks NOT NULL constraints.
func (w Writer) Write(ctx context.Context, table *catalog.Table, produce func(column.Emit) error) ([]*catalog.Segment, error) {
	a := &appender{
		table: table, writer: w, byteLimit: w.getByteLimit(), reservation: w.Budget.NewReservation(), minCharge: w.Budget.LoadBytes() / 2,
		encoding: semaphore.NewWeighted(encodingBytes),
	}
	a.metadata.reservation = a.reservation
	defer a.reservation.Release()
	a.encoders.SetLimit(runtime.GOMAXPROCS(0))
	var last []*catalog.Segment
	err := vfs.RunWithRecovery(func() (err error) { // The encoders must not outlive the transaction, even after a panic.
		if err = produce(func(batch *column.Batch) error { return a.add(ctx, batch) }); err == nil {
			last, err = w.encode(table, a.pending)
		}
		return err
	})
	if failure := a.encoders.Wait(); err == nil {
		err = failure
	}
	if err != nil {
		return nil, err
	}
	var segments []*catalog.Segment
	for _, flushed := range a.encoded {
		segments = append(segments, *flushed...)
	}
	return append(segments, last...), nil
}

func (a *appender) add(ctx context.Context, batch *column.Batch) error {
	if err := a.failure.Load(); err != nil {
		return *err
	}
	if err := CheckRows(a.table, batch); err != nil || batch.Rows == 0 {
		return err
	}
	rowBytes := 1
	for _, v := range batch.Columns {
		rowBytes += valueBytes + v.StringBytes()/batch.Rows
	}
	rowCharge := 2*batch.Bytes()/int64(batch.Rows) + encoderRowBytes
	getCharge := func(rowCount int) int64 {
		return int64(rowCount)*rowCharge + int64(len(batch.Columns))*vectorHeaderBytes
	}
	for from := 0; from < batch.Rows; {
		if err := ctx.Err(); err != nil {
			return err
		}
		rowCount := min(batch.Rows-from, MaxRows-a.pending.rows, (a.byteLimit-a.pendingBytes)/rowBytes+1)
		if !a.reservation.TryGrowOptional(getCharge(rowCount)) {
			rowCount = min(rowCount, int(a.minCharge/2/rowCharge)+1)
			if err := a.reserveUnderPressure(ctx, getCharge(rowCount)); err != nil {
				return err
			}
		}
		a.pending.add(batch.Slice(from, from+rowCount))
		a.pendingBytes, a.pendingCharge = a.pendingBytes+rowCount*rowBytes, a.pendingCharge+getCharge(rowCount)
		if from += rowCount; a.pending.rows == MaxRows || a.pendingBytes >= a.byteLimit {
			a.flush(ctx)
		}
	}
	return nil
}

// reserveUnderPressure grows the reservation by bytes. It frees the appender's own memory before it waits for
// other statements, so that an appender never waits while it holds rows.
func (a *appender) reserveUnderPressure(ctx context.Context, bytes int64) error {
	if err := a.encoders.Wait(); err != nil {
		return err
	}
	// Smaller segments have more metadata for each row, so the metadata's own charge must not shrink them.
	maxCharge := a.minCharge + min(a.metadata.heapBytes.Load(), a.writer.Budget.Limit()/4)
	if a.reservation.TryGrowOptional(bytes) || a.pendingCharge+bytes <= maxCharge && a.reservation.TryGrow(bytes) {
		return nil
	}
	a.flush(ctx)
	if err := a.encoders.Wait(); err != nil {
		return err
	}
	return a.reservation.Grow(bytes)
}

// flush starts to encode the pending rows.
func (a *appender) flush(ctx context.Context) {
	rows, charge, weight := a.pending, a.pendingCharge, int64(min(a.pendingBytes, encodingBytes))
	segments := new([]*catalog.Segment)
	a.pending, a.pendingBytes, a.pendingCharge, a.encoded = rowBuffer{}, 0, 0, append(a.encoded, segments)
	_ = a.encoding.Acquire(context.Background(), weight) // It fails only if its context ends.
	a.encoders.Go(func() error {
		defer a.encoding.Release(weight)
		err := vfs.RunWithRecovery(func() (err error) {
			if err = ctx.Err(); err == nil {
				*segments, err = a.writer.encode(a.table, rows)
			}
			return err
		})
		if err == nil {
			err = a.metadata.add(a.table, *segments, charge)
		}
		if err != nil {
			a.failure.Store(&err)
		}
		return err
	})
}
