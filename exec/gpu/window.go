package gpu

import (
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/lib"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

// findKeyRuns computes runs over rowCount sorted rows, in scratch memory.
func findKeyRuns(q *Query, runs *codegen.KeyRuns, rowCount int64) error {
	if err := q.program.allocate(q.launcher.scratch, runs.Bitmap, codegen.BitmapBytes(rowCount)); err != nil {
		return err
	}
	if err := q.program.launch(runs.MarkEnds, rowCount); err != nil {
		return err
	}
	prefixSums, runCount, err := lib.RankBitmap(libraryLauncher{q}, q.program.slots.address(runs.Bitmap), rowCount)
	if err != nil {
		return err
	}
	q.program.slots.setAddress(runs.PrefixSums, prefixSums)
	if err := q.program.allocate(q.launcher.scratch, runs.Ends, 4*runCount); err != nil {
		return err
	}
	return q.program.launch(runs.ListEnds, rowCount)
}

// buildSegmentTree allocates tree in arena, and queues the kernels that fill it from the bottom up.
func buildSegmentTree(program *programInstance, arena *pool.Arena, tree *codegen.SegmentTree) error {
	const fanOut = codegen.SegmentTreeFanOut
	rowCount := program.slots.integer(tree.RowCount)
	err := program.allocate(arena, tree.Nodes, rowCount/(fanOut-1)*8*int64(tree.StateWords))
	for level, nodeCount := int64(1), rowCount/fanOut; nodeCount > 0 && err == nil; level, nodeCount = level+1, nodeCount/fanOut {
		program.slots.setInteger(tree.Level, level)
		err = program.launch(tree.BuildLevel, nodeCount)
	}
	return err
}
