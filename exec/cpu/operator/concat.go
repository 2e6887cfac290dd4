package operator

import (
	"context"
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

// maxRowCount is the largest input whose row indexes, plus one, fit in an int32.
const maxRowCount = math.MaxInt32 - 1

// CheckRowCount returns an error if rowCount exceeds maxRowCount.
func CheckRowCount(rowCount int) error {
	if rowCount > maxRowCount {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "too many rows to join, group or sort: the limit is %d", maxRowCount)
	}
	return nil
}

// ConcatScan returns the columns that scan reads from batches as one batch, charged until the stage ends.
func ConcatScan(ctx context.Context, stage *StageContext, scan *physical.StageScan, batches []*column.Batch) (*column.Batch, error) {
	account := stage.Memory.NewAccount()
	return Concat(ctx, stage.Scheduler, &account, batches, scan.Indexes, ColumnTypes(scan.Columns))
}

// Concat concatenates batches in parallel. Column i of the result has types[i], and is column
// indexes[i] of each batch. The copy is charged to account; a single batch is not copied.
func Concat(ctx context.Context, scheduler morsel.Scheduler, account *accounting.Account,
	batches []*column.Batch, indexes []int, types []column.Type,
) (*column.Batch, error) {
	offsets := make([]int, len(batches)+1)
	for i, batch := range batches {
		offsets[i+1] = offsets[i] + batch.Rows
	}
	rowCount, columns := offsets[len(batches)], make([]*column.Vector, len(types))
	if err := CheckRowCount(rowCount); err != nil {
		return nil, err
	}
	result := &column.Batch{Rows: rowCount, Columns: columns}
	if len(batches) == 1 {
		for c, index := range indexes {
			columns[c] = batches[0].Columns[index]
		}
		return result, nil
	}
	var copyBytes int64
	for _, t := range types {
		copyBytes += int64(rowCount) * vecops.ElementBytes(t)
	}
	if err := account.Grow(copyBytes); err != nil {
		return nil, err
	}
	err := scheduler.ForEach(ctx, len(columns), rowCount, func(_ context.Context, c int) error {
		columns[c] = vecops.NewLargeVector(types[c], rowCount)
		for _, batch := range batches {
			if vecops.HasNull(batch.Columns[indexes[c]]) {
				columns[c].Nulls = make([]bool, rowCount)
				break
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, scheduler.ForEach(ctx, len(batches), rowCount, func(_ context.Context, i int) error {
		for c, v := range columns {
			target, source := v.Slice(offsets[i], offsets[i+1]), batches[i].Columns[indexes[c]]
			copy(target.Ints, source.Ints)
			copy(target.Floats, source.Floats)
			copy(target.Int128s, source.Int128s)
			copy(target.Strings, source.Strings)
			copy(target.Nulls, source.Nulls)
		}
		return nil
	})
}
