package textscan

import (
	"context"
	"runtime"
	"unsafe"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/ordered"
)

const (
	// The first task is small because the width of its result is not known yet.
	firstTaskRecords, TaskRecords = 64, 8192
	// MaxValueBytes is the most that a value takes in a vector, besides a string's bytes.
	MaxValueBytes = 17
)

// GetBatchRowLimit returns how many rows of columnCount values a batch may have, at most maxRows.
func GetBatchRowLimit(reservation *buffer.Reservation, columnCount, maxRows int) int {
	return max(min(4*GetChunkBytes(reservation)/(MaxValueBytes*max(columnCount, 1)), maxRows), 1)
}

// MapRecords applies work to runs of the remaining records, and passes the results to receive in order. Each
// run is charged to r.Reservation until then. Runs overlap, on all cores, while the budget has spare memory.
func MapRecords[T any](ctx context.Context, r *Reader, work func([]Record) (T, error), receive func(T) error) error {
	var charges []int64 // of the tasks whose results are not received yet
	defer func() {
		for _, bytes := range charges {
			r.Reservation.Shrink(bytes)
		}
		r.Reservation.Shrink(r.bufferBytes)
		r.bufferBytes = 0
	}()
	columnCount := 0
	tasks := func(yield func(ordered.Task[T]) bool) {
		for limit, first := firstTaskRecords, true; ; first = false {
			records, readErr := r.ReadRecords(limit)
			if len(records) == 0 && readErr == nil {
				return
			}
			textBytes := getTextBytes(records)
			bytes := textBytes + int64(len(records)*(int(unsafe.Sizeof(Record{}))+MaxValueBytes*columnCount))
			if !r.Reservation.TryGrowOptional(bytes) {
				if !yield(nil) {
					return
				}
				if err := r.Reservation.Grow(bytes); err != nil {
					yield(func(context.Context, func(T) error) error { return r.WrapLineError(err, r.LineCount) })
					return
				}
			}
			charges = append(charges, bytes)
			more := yield(func(_ context.Context, send func(T) error) error {
				result, err := work(records)
				switch {
				case err != nil:
					return err
				case readErr != nil:
					return readErr
				}
				// A few short strings must not keep the whole text alive, which Batch.Bytes would not show.
				if batch, ok := any(result).(*column.Batch); ok && batch.Bytes() < textBytes {
					*batch = *batch.CloneStrings()
				}
				return send(result)
			})
			if !more || readErr != nil || first && !yield(nil) {
				return
			}
			limit = GetBatchRowLimit(r.Reservation, columnCount, TaskRecords)
		}
	}
	return ordered.Run(ctx, runtime.GOMAXPROCS(0)+1, 1, tasks, func(result T) error {
		if batch, ok := any(result).(*column.Batch); ok {
			columnCount = len(batch.Columns)
		}
		err := receive(result)
		r.Reservation.Shrink(charges[0])
		charges = charges[1:]
		return err
	})
}

func getTextBytes(records []Record) (bytes int64) {
	for _, rec := range records {
		bytes += int64(len(rec.Text))
	}
	return bytes
}
