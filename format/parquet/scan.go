package parquet

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/filescan"
	"github.com/gsqld/gsqld/internal/ordered"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// maxBatchBytes bounds a batch's fixed-width values, and separately its strings. A small budget lowers it.
	maxBatchBytes = 16 << 20
	// maxReadAheadBatches bounds what is decoded before the consumer needs it, however large a row group is.
	maxReadAheadBatches = 64
)

// getSlotBytes returns the size of a vector element of type t with its NULL flag.
func getSlotBytes(t column.Type) int64 {
	if physicalType := t.Physical(); physicalType == column.PhysicalInt64 || physicalType == column.PhysicalFloat64 {
		return 9
	}
	return 17
}

// rowGroupReader assembles the batches of one row group, ahead of their consumer. It decodes the columns
// in parallel.
type rowGroupReader struct {
	file       *files.File
	metadata   *rowGroupMetadata
	groupIndex int
	projection []columnReader
	memory     *scanMemory
	batchRows  int
	batchBytes int64
	// columnStringBytes bounds the strings of one column of a batch that has more than one row.
	columnStringBytes int

	// nextRow is the index in the row group of the first row of the batch that is being assembled.
	nextRow int64
	chunks  []chunkReader
}

// scanResult is a batch and the bytes to release after it has been consumed.
type scanResult struct {
	batch         *column.Batch
	releasedBytes int64
}

func readRowGroup(ctx context.Context, split filescan.Split, footer *fileFooter, projection []columnReader, emit column.Emit) error {
	stringColumnCount := 0
	for _, c := range projection {
		if c.unsupportedError != nil {
			return c.unsupportedError
		}
		if c.Type.Physical() == column.PhysicalString {
			stringColumnCount++
		}
	}
	if len(footer.RowGroups) == 0 {
		return nil
	}
	budget := split.File.Reservation.Budget()
	r := &rowGroupReader{file: split.File, metadata: &footer.RowGroups[split.Index], groupIndex: split.Index, projection: projection, memory: newScanMemory(budget)}
	defer r.memory.reservation.Release()
	r.batchBytes = min(maxBatchBytes, getBudgetLimit(budget)/64)
	r.batchRows = min(max(int(r.batchBytes)/16/max(len(projection), 1), 256), 1<<16)
	r.columnStringBytes = int(r.batchBytes) / max(stringColumnCount, 1)
	// A consumer refers to its last batch until it gets the next, so each is released one batch late.
	var previousBytes int64
	tasks := slices.Values([]ordered.Task[scanResult]{r.sendBatches})
	return ordered.Run(ctx, 1, maxReadAheadBatches, tasks, func(result scanResult) error {
		if err := emit(result.batch); err != nil {
			return err
		}
		r.memory.release(previousBytes)
		previousBytes = result.releasedBytes
		r.memory.consumeRows(result.batch.Rows)
		return nil
	})
}

func (r *rowGroupReader) sendBatches(ctx context.Context, send func(scanResult) error) error {
	reserve := func(bytes int64) error { return r.memory.reserve(ctx, r.nextRow, bytes) }
	r.chunks = make([]chunkReader, len(r.projection))
	for i := range r.chunks {
		r.chunks[i] = chunkReader{columnReader: &r.projection[i], group: r, pageMemory: pageMemory{reserve: reserve, release: r.memory.release}}
	}
	for remaining := r.metadata.RowCount; remaining > 0; {
		rowCount, err := r.bufferRows(int(min(remaining, int64(r.batchRows))))
		if err != nil {
			return err
		}
		result := scanResult{batch: &column.Batch{Rows: rowCount, Columns: make([]*column.Vector, len(r.chunks))}}
		for i := range r.chunks {
			result.releasedBytes += int64(rowCount) * getSlotBytes(r.chunks[i].Type)
		}
		if err := reserve(result.releasedBytes); err != nil {
			return err
		}
		err = r.forEachChunk(func(i int) error {
			result.batch.Columns[i] = r.chunks[i].takeRows(rowCount)
			return nil
		})
		if err != nil {
			return err
		}
		r.nextRow, remaining = r.nextRow+int64(rowCount), remaining-int64(rowCount)
		for i := range r.chunks {
			result.releasedBytes += r.chunks[i].takeReleasableBytes(remaining == 0)
		}
		if err := send(result); err != nil {
			return err
		}
	}
	return nil
}

// bufferRows decodes pages of every column, and returns the row count of the next batch: from 1 to maxRows.
func (r *rowGroupReader) bufferRows(maxRows int) (int, error) {
	rowCounts := make([]int, len(r.chunks))
	err := r.forEachChunk(func(i int) (err error) {
		rowCounts[i], err = r.chunks[i].bufferRows(maxRows)
		return err
	})
	return slices.Min(append(rowCounts, maxRows)), err
}

func (r *rowGroupReader) forEachChunk(work func(index int) error) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range r.chunks {
		workers.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			return work(i)
		})
	}
	return workers.Wait()
}
