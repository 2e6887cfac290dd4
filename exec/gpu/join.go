package gpu

import (
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

// buildJoinTable allocates table in arena, and queues the kernels that fill it.
func buildJoinTable(program *programInstance, arena *pool.Arena, table *codegen.JoinTable) (err error) {
	allocate := func(slot codegen.AddressSlot, bytes, zeroedBytes int64) {
		if err == nil {
			err = program.allocateZeroed(arena, slot, bytes, zeroedBytes)
		}
	}
	rowCount := program.slots.integer(table.BuildRowCount)
	if table.TracksMatches {
		allocate(table.MatchFlags, rowCount, rowCount)
	}
	if bitmap := table.Bitmap; bitmap != nil {
		allocate(bitmap.Bits, bitmap.Bytes(), bitmap.Bytes())
		program.slots.setAddress(bitmap.Summary, 0)
		if bytes := bitmap.SummaryBytes(rowCount); bytes > 0 {
			allocate(bitmap.Summary, bytes, bytes)
		}
	}
	if table.Strategy == codegen.RankedBitmapJoin {
		allocate(table.Ranks, table.Bitmap.Bytes(), 0)
	}
	if bucketCount := table.CountBuckets(rowCount); bucketCount > 0 {
		program.slots.setInteger(table.BucketCount, bucketCount)
		allocate(table.Heads, 4*bucketCount, 4*bucketCount)
		allocate(table.Links, 4*(rowCount+1), 4)
	}
	for _, builder := range table.Builders {
		if err == nil {
			err = launchPipeline(program, builder, 0, program.slots.integer(builder.Source.RowCount))
		}
	}
	return err
}
