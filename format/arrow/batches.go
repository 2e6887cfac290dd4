package arrow

import (
	"context"
	"errors"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// A decoded batch has at most maxBatchRows rows and maxBatchValues values. Unless it has one row, its
	// strings have at most maxBatchStringBytes.
	maxBatchRows, maxBatchValues, maxBatchStringBytes = 1 << 14, 1 << 18, 8 << 20
	// decodingBytesPerValue is the size of a vector element and of the copy that it is decoded from.
	decodingBytesPerValue = 34
	// maxValueBytes is PostgreSQL's limit on the size of a string.
	maxValueBytes = 1 << 30
)

// errBatchTooLarge makes emitBatches retry with fewer rows.
var errBatchTooLarge = errors.New("the batch exceeds maxBatchStringBytes")

// decodeMemory accounts for the values that are decoded from one record batch.
type decodeMemory struct {
	// batch holds the batch that is being decoded, and dictionaries is released after the last.
	batch, dictionaries         *buffer.Reservation
	stringBytes, maxStringBytes int64
}

// checkStrings adds size bytes, the strings of rowCount rows, to the batch.
func (m *decodeMemory) checkStrings(size int64, rowCount int) error {
	if m.stringBytes += size; m.stringBytes > m.maxStringBytes && rowCount > 1 {
		return errBatchTooLarge
	}
	if size > maxValueBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "%d consecutive strings have %d bytes, more than the limit of %d", rowCount, size, maxValueBytes)
	}
	return nil
}

// reserveStrings is checkStrings for strings that are about to be allocated.
func (m *decodeMemory) reserveStrings(size int64, rowCount int) error {
	if err := m.checkStrings(size, rowCount); err != nil {
		return err
	}
	return m.batch.Grow(size)
}

// emitBatches decodes the projected arrays, which have rowCount rows, in batches of bounded size.
func (im *importer) emitBatches(ctx context.Context, arrays []*arrayReader, rowCount int64, projection []int, emit column.Emit) error {
	m := &decodeMemory{batch: im.budget.NewReservation(), dictionaries: im.budget.NewReservation(), maxStringBytes: maxBatchStringBytes}
	previousBatch := im.budget.NewReservation() // A consumer refers to its last batch until it gets the next.
	defer m.batch.Release()
	defer previousBatch.Release()
	defer m.dictionaries.Release()
	for _, array := range arrays {
		array.memory = m
	}
	maxRows := int64(min(maxBatchRows, maxBatchValues/max(len(projection), 1)+1))
	for from, step := int64(0), maxRows; from < rowCount; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		m.batch.Release()
		m.stringBytes, step = 0, min(step, rowCount-from)
		if err := m.batch.Grow(step * int64(len(projection)) * decodingBytesPerValue); err != nil {
			return err
		}
		batch, err := im.decodeBatch(arrays, from, step, projection)
		if errors.Is(err, errBatchTooLarge) {
			step /= 2
			continue
		}
		if err == nil {
			err = emit(batch)
		}
		if err != nil {
			return err
		}
		m.batch, previousBatch = previousBatch, m.batch
		if from += step; m.stringBytes <= maxBatchStringBytes/2 {
			step = min(2*step, maxRows)
		}
	}
	return nil
}

func (im *importer) decodeBatch(arrays []*arrayReader, from, rowCount int64, projection []int) (*column.Batch, error) {
	batch := &column.Batch{Rows: int(rowCount)}
	for _, i := range projection {
		v, err := arrays[i].decodeVector(im.decoders[i], from, rowCount)
		if errors.Is(err, errBatchTooLarge) {
			return nil, err
		}
		if err != nil {
			failure := sqlerr.From(err)
			if failure.Where != "" { // It names the value.
				return nil, failure.WithWhere("column %q: %s", im.fields[i].Name, failure.Where)
			}
			return nil, failure.WithWhere("column %q", im.fields[i].Name)
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch, nil
}
