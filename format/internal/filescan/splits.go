package filescan

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
)

// FileScan is one scan of one file.
type FileScan struct {
	Input *files.Input
	// SplitRowCounts has an entry for each split, and at least one.
	SplitRowCounts []int64
	// ReadSplit may be called concurrently for different splits.
	ReadSplit func(ctx context.Context, split Split, emit column.Emit) error
	// Close, if not nil, releases what the splits share.
	Close func()
}

// Split is a split that is being read.
type Split struct {
	// File is open for this split alone. Its Reservation is part of the split's budget.
	File *files.File
	// Index and FirstRow count within the file.
	Index    int
	FirstRow int64
	// SharedBudget is for what the file's splits share. It is the budget of the file's first split, so that
	// no split waits for memory on behalf of an earlier one.
	SharedBudget *buffer.Budget
}

// PlanSplits returns the splits of scans, in order. They share budget through a buffer.ReadAhead.
func PlanSplits(scans []FileScan, budget *buffer.Budget) catalog.ScanPlan {
	splitCount := 0
	for _, scan := range scans {
		splitCount += len(scan.SplitRowCounts)
	}
	readAhead, splits := buffer.NewReadAhead(budget, splitCount), make([]catalog.Split, 0, splitCount)
	var nextRow int64
	for i := range scans {
		scan, firstIndex, fileStartRow := &scans[i], len(splits), nextRow
		for index, rowCount := range scan.SplitRowCounts {
			firstRow := nextRow - fileStartRow
			read := func(ctx context.Context, emit column.Emit) error {
				defer readAhead.FinishSplit(firstIndex + index)
				ctx = buffer.NewContext(ctx, readAhead.ForSplit(ctx, firstIndex+index))
				return scan.Input.Use(ctx, func(f *files.File) error {
					return scan.ReadSplit(ctx, Split{File: f, Index: index, FirstRow: firstRow, SharedBudget: readAhead.ForSplit(ctx, firstIndex)}, emit)
				})
			}
			splits, nextRow = append(splits, catalog.Split{FirstRow: nextRow, RowCount: rowCount, Read: read}), nextRow+rowCount
		}
	}
	return catalog.ScanPlan{Splits: splits, Close: func() {
		for _, scan := range scans {
			if scan.Close != nil {
				scan.Close()
			}
		}
	}}
}
