package gpu

import (
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/planner/physical"
)

// A sort of more than cancelCheckRows rows checks for cancellation between its merge passes.
const cancelCheckRows = 1 << 24

// sortSink runs a codegen.SortSink.
type sortSink struct {
	stage         *stageRunner
	layout        *codegen.SortSink
	input, output *rowBuffer
	gather        *pipelineRunner
}

func newSortSink(s *stageRunner, layout *codegen.SortSink) *sortSink {
	gather := newPipelineRunner(s, layout.Gather, &physical.PipelineProfile{})
	return &sortSink{
		stage: s, layout: layout, gather: gather,
		input: newRowBuffer(s, layout.Input, s.pipelines...), output: newRowBuffer(s, layout.Output, gather),
	}
}

func (s *sortSink) run() error {
	if err := s.input.fillFromStage(s.stage); err != nil {
		return err
	}
	q, rowCount := s.stage.query, s.input.rowCount
	keepCount := min(rowCount, s.layout.RowLimit)
	if keepCount > 0 {
		if err := s.sortItems(rowCount, keepCount); err != nil {
			return err
		}
		for _, runs := range s.layout.KeyRuns {
			if err := findKeyRuns(q, runs, rowCount); err != nil {
				return err
			}
		}
	}
	q.program.slots.setInteger(s.layout.Gather.Source.RowCount, max(0, keepCount-s.layout.Offset))
	if err := s.output.fill(func() error { return s.output.appendPipeline(s.gather) }); err != nil {
		return err
	}
	s.input.memory.Release()
	return nil
}

// sortItems leaves the first keepCount of rowCount items sorted in the layout's Items, in scratch memory.
func (s *sortSink) sortItems(rowCount, keepCount int64) error {
	q, layout := s.stage.query, s.layout
	slots, blockThreads := q.program.slots, int64(q.engine.info.BlockThreads)
	for _, slot := range []codegen.AddressSlot{layout.Items, layout.MergedItems} {
		if err := q.program.allocate(q.launcher.scratch, slot, rowCount*codegen.SortItemBytes); err != nil {
			return err
		}
	}
	slots.setInteger(layout.KeepCount, keepCount)
	err := q.program.launch(layout.SortTiles, ceilDiv(rowCount, codegen.SortTileRows)*blockThreads)
	for width := int64(codegen.SortTileRows); width < rowCount && err == nil; width *= 2 {
		slots.setInteger(layout.RunWidth, width)
		tileCount := ceilDiv(rowCount, 2*width) * ceilDiv(min(2*width, keepCount), codegen.SortTileRows)
		err = q.program.launch(layout.Merge, tileCount*blockThreads)
		slots[layout.Items], slots[layout.MergedItems] = slots[layout.MergedItems], slots[layout.Items]
		if err == nil && rowCount > cancelCheckRows {
			err = q.control.synchronize()
		}
	}
	return err
}
