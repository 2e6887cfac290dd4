package cpu

import (
	"context"
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/join"
	"github.com/gsqld/gsqld/planner/physical"
)

// source is a pipeline's input with random access by row number. Its rows are stored in segments, such
// as a table's segments or a stage's batches.
type source struct {
	// segmentEnds[i] is the total row count of segments 0 to i.
	segmentEnds []int64
	// prunedRowCount counts the rows of a table that its zone maps excluded. They are in no segment.
	prunedRowCount int64
	// attach defines the source's columns in a worker's input chunk.
	attach func(chunk *eval.DataChunk) batchLoader
	// rowBytes, if set, returns the average total length of the strings in a row of a segment.
	rowBytes func(segment int) int
}

// batchLoader sets a chunk's columns for its current batch, which starts at row offset of segment.
type batchLoader func(segment int, offset int64)

func (s *source) addSegment(rowCount int) {
	s.segmentEnds = append(s.segmentEnds, s.rowCount()+int64(rowCount))
}

func (s *source) rowCount() int64 {
	if len(s.segmentEnds) == 0 {
		return 0
	}
	return s.segmentEnds[len(s.segmentEnds)-1]
}

// locateRow returns the segment that holds row, the row's offset in it, and the row count from there to its end.
func (s *source) locateRow(row int64) (segment int, offset, remaining int64) {
	segment, _ = slices.BinarySearch(s.segmentEnds, row+1)
	offset = row
	if segment > 0 {
		offset -= s.segmentEnds[segment-1]
	}
	return segment, offset, s.segmentEnds[segment] - row
}

func (e *stageExecutor) openSource(ctx context.Context, pipeline *physical.Pipeline) (*source, error) {
	switch plan := pipeline.Source.(type) {
	case *physical.TableScan:
		return newTableSource(plan, extractPredicates(pipeline.Steps, plan.Columns, plan.Indexes)), nil
	case *physical.Series:
		return newSeriesSource(plan), nil
	case *physical.StageScan:
		return newStageSource(plan, e.inputs[plan.Stage]), nil
	case *physical.MatchScan:
		table, err := e.getJoinTable(ctx, plan.Probe, 0)
		if err != nil {
			return nil, err
		}
		return newMatchSource(plan, table), nil
	default:
		panic(fmt.Sprintf("the CPU engine has no source %T", plan))
	}
}

// newTableSource reads the blocks of a table's splits in place, so that a morsel may be part of a split.
func newTableSource(scan *physical.TableScan, predicates []catalog.RangePredicate) *source {
	s, splits := &source{}, scan.Table.PlanSplits(scan.Indexes, predicates).Splits
	for _, split := range splits {
		s.addSegment(int(split.RowCount))
	}
	s.prunedRowCount = scan.Table.Rows - s.rowCount()
	s.rowBytes = func(segment int) (bytes int) {
		for _, block := range splits[segment].Blocks {
			bytes += block.EstimateStringBytes(1)
		}
		return bytes
	}
	s.attach = func(chunk *eval.DataChunk) batchLoader {
		slots := chunk.DefineAll(scan.Columns)
		var position *eval.Slot
		if scan.Position != nil {
			position = chunk.Define(scan.Position)
		}
		return func(segment int, offset int64) {
			for i, slot := range slots {
				slot.SetBlock(splits[segment].Blocks[i], int(offset))
			}
			if position != nil {
				fillSequence(position, splits[segment].FirstRow+offset)
			}
		}
	}
	return s
}

func newSeriesSource(series *physical.Series) *source {
	return &source{segmentEnds: []int64{max(series.Count, 0)}, attach: func(chunk *eval.DataChunk) batchLoader {
		index := chunk.Define(series.Index)
		return func(_ int, offset int64) { fillSequence(index, offset) }
	}}
}

// fillSequence sets slot to consecutive integers, starting with first.
func fillSequence(slot *eval.Slot, first int64) {
	values := slot.Allocate().Ints
	for i := range values {
		values[i] = first + int64(i)
	}
}

// newStageSource reads batches, the output of scan.Stage.
func newStageSource(scan *physical.StageScan, batches []*column.Batch) *source {
	s := &source{attach: func(chunk *eval.DataChunk) batchLoader {
		slots := chunk.DefineAll(scan.Columns)
		return func(segment int, offset int64) {
			for i, slot := range slots {
				slot.SetSlice(batches[segment].Columns[scan.Indexes[i]], int(offset))
			}
		}
	}}
	for _, batch := range batches {
		s.addSegment(batch.Rows)
	}
	return s
}

// newMatchSource reads the build rows of table, and their match flags.
func newMatchSource(scan *physical.MatchScan, table *join.Table) *source {
	rows := table.Rows()
	return &source{segmentEnds: []int64{int64(rows.Rows)}, attach: func(chunk *eval.DataChunk) batchLoader {
		slots, matchedSlot := chunk.DefineAll(scan.Probe.Build.Columns), chunk.Define(scan.Matched)
		return func(_ int, offset int64) {
			for i, slot := range slots {
				slot.SetSlice(rows.Columns[i], int(offset))
			}
			matched := matchedSlot.Allocate().Ints
			for i := range matched {
				matched[i] = column.BoolInt(table.IsMatched(offset + int64(i)))
			}
		}
	}}
}
