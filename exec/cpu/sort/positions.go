package sort

import (
	"bytes"
	"context"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/expr"
)

// computePositions returns the vector of each of positions, such as row numbers and the bounds of
// partitions and peer groups. The vectors are indexed by unsorted row; permutation has all rows in order.
func computePositions(ctx context.Context, stage *operator.StageContext, positions []expr.Position, keys []sortKey,
	permutation []int32,
) (map[expr.ID]*column.Vector, error) {
	const bytesPerRow = 9 // a bigint and a flag
	vectors, runStartsByKeyCount := map[expr.ID]*column.Vector{}, map[int][]bool{}
	for _, p := range positions {
		err := stage.Memory.Grow(bytesPerRow * int64(len(permutation)))
		if err == nil && runStartsByKeyCount[p.Keys] == nil {
			runStartsByKeyCount[p.Keys], err = findRunStarts(ctx, stage.Scheduler, keys[:p.Keys], permutation)
		}
		if err != nil {
			return nil, err
		}
		v := vecops.NewLargeVector(p.Column.T, len(permutation))
		if err := fillPositions(ctx, stage.Scheduler, v.Ints, p.Kind, runStartsByKeyCount[p.Keys], permutation); err != nil {
			return nil, err
		}
		vectors[p.Column.ID] = v
	}
	return vectors, nil
}

// findRunStarts returns, for each sorted row, whether it differs in keys from the previous row.
func findRunStarts(ctx context.Context, scheduler morsel.Scheduler, keys []sortKey, permutation []int32) ([]bool, error) {
	runStarts := make([]bool, len(permutation))
	return runStarts, scheduler.ForEachMorsel(ctx, max(len(permutation)-1, 0), func(from, to int) {
		for _, key := range keys {
			rowkey.MarkMismatches(runStarts[from+1:], key.values, permutation[from:to], key.values, permutation[from+1:])
		}
	})
}

// fillPositions computes one kind of position into out, by a parallel prefix scan over runStarts.
func fillPositions(ctx context.Context, scheduler morsel.Scheduler, out []int64, kind expr.PositionKind,
	runStarts []bool, permutation []int32,
) error {
	morselRows := scheduler.MorselRows()
	carries := computeCarries(kind, vecops.AsBytes(runStarts), morselRows)
	return scheduler.ForEachMorsel(ctx, len(permutation), func(from, to int) {
		value := carries[from/morselRows]
		if kind == expr.RunEnd {
			for i := to - 1; i >= from; i-- {
				if out[permutation[i]] = int64(value); runStarts[i] {
					value = i
				}
			}
			return
		}
		for i := from; i < to; i++ {
			switch {
			case kind == expr.RunNumber:
				value += vecops.BoolToInt(runStarts[i])
			case kind == expr.Row || runStarts[i]:
				value = i
			}
			out[permutation[i]] = int64(value)
		}
	})
}

// computeCarries returns the scan's initial value for each morsel. The scan of expr.RunEnd runs backwards.
func computeCarries(kind expr.PositionKind, runStarts []byte, morselRows int) []int {
	morsels := slices.Collect(slices.Chunk(runStarts, morselRows))
	carries := make([]int, len(morsels))
	if kind == expr.RunEnd {
		for m, end := len(morsels)-1, len(runStarts); m >= 0; m-- {
			carries[m] = end
			if index := bytes.IndexByte(morsels[m], 1); index >= 0 {
				end = m*morselRows + index
			}
		}
		return carries
	}
	value := 0
	for m, flags := range morsels {
		carries[m] = value
		if runCount := bytes.Count(flags, []byte{1}); kind == expr.RunNumber {
			value += runCount
		} else if runCount > 0 {
			value = m*morselRows + bytes.LastIndexByte(flags, 1)
		}
	}
	return carries
}
