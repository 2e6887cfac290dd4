package gpu

import (
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/lib"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/planner/physical"
)

const (
	// A row buffer may take speculativeBufferBytes whatever the estimate, because a retry costs more.
	speculativeBufferBytes = 256 << 20
	estimateSafetyFactor   = 4
	// initialRangeRows is the size of the first launch when a row limit may end the scan early.
	initialRangeRows = 1 << 16
)

// rowBuffer sizes and fills a codegen.RowBuffer.
type rowBuffer struct {
	query     *Query
	layout    *codegen.RowBuffer
	memory    *pool.Arena
	pipelines []*pipelineRunner

	rowCount, capacity int64
	// minCapacity is the row count of an earlier attempt that overflowed.
	minCapacity int64
}

// newRowBuffer returns a buffer for the output of pipelines, in memory that belongs to s.
func newRowBuffer(s *stageRunner, layout *codegen.RowBuffer, pipelines ...*pipelineRunner) *rowBuffer {
	return &rowBuffer{query: s.query, layout: layout, memory: s.newArena(), pipelines: pipelines}
}

// fill allocates the buffer and calls produce, which must call appendPipeline. If fill returns
// errRetry, its next call allocates enough for every row.
func (b *rowBuffer) fill(produce func() error) error {
	q := b.query
	if err := q.launcher.stream.Wait(); err != nil {
		return err
	}
	b.memory.Release()
	b.setRowCount(0)
	b.capacity = b.chooseCapacity()
	q.program.slots.setInteger(b.layout.Capacity, b.capacity)
	if err := checkRelationRows(b.capacity); err != nil {
		return err
	}
	if err := q.program.allocateRelation(b.memory, b.layout.Relation, b.capacity); err != nil {
		return err
	}
	if err := produce(); err != nil {
		return err
	}
	if b.rowCount > b.capacity {
		b.minCapacity = b.rowCount
		return errRetry
	}
	return nil
}

// fillFromStage is fill with the pipelines of s.
func (b *rowBuffer) fillFromStage(s *stageRunner) error {
	return b.fill(func() error { return s.forEachPipeline(b.appendPipeline) })
}

func (b *rowBuffer) setRowCount(rowCount int64) {
	b.rowCount = rowCount
	b.query.program.slots.setInteger(b.layout.Relation.RowCount, rowCount)
}

func (b *rowBuffer) chooseCapacity() int64 {
	input := estimateCardinality(b.pipelines)
	if b.layout.Dense {
		return min(input.sourceRows, b.layout.RowLimit)
	}
	limitBytes, rowBytes := b.query.engine.memory.Limit(), b.layout.Relation.RowBytes()
	speculativeRows := min(speculativeBufferBytes, limitBytes/64) / rowBytes
	rowCount := max(input.estimatedRows*estimateSafetyFactor, float64(min(speculativeRows, input.sourceRows)), initialRangeRows)
	return max(b.minCapacity, input.clamp(min(rowCount, float64(limitBytes/codegen.BufferMemoryDivisor/rowBytes))))
}

// appendPipeline runs p over geometrically growing ranges of its source, until the row limit is reached.
func (b *rowBuffer) appendPipeline(p *pipelineRunner) error {
	sourceRows, control := p.sourceRowCount(), &b.query.control
	if b.layout.Dense {
		sourceRows = min(sourceRows, b.capacity-b.rowCount)
		err := p.run(0, sourceRows)
		b.setRowCount(b.rowCount + sourceRows)
		return err
	}
	rangeRows := int64(initialRangeRows)
	if b.layout.RowLimit == codegen.NoRowLimit || p.layout.Discard {
		rangeRows = sourceRows
	}
	for begin := int64(0); begin < sourceRows && b.rowCount < b.layout.RowLimit; rangeRows = min(8*rangeRows, 1<<40) {
		if err := control.setAppendedRows(b.rowCount); err != nil {
			return err
		}
		end := begin + min(rangeRows, sourceRows-begin)
		if err := p.run(begin, end); err != nil {
			return err
		}
		b.setRowCount(control.state.AppendedRows)
		begin = end
	}
	return nil
}

// materializeSink runs a codegen.MaterializeSink.
type materializeSink struct {
	stage  *stageRunner
	buffer *rowBuffer
	offset int64
}

func newMaterializeSink(s *stageRunner, layout *codegen.MaterializeSink) *materializeSink {
	return &materializeSink{stage: s, buffer: newRowBuffer(s, layout.Buffer, s.pipelines...), offset: layout.Offset}
}

func (m *materializeSink) run() error {
	if err := m.buffer.fillFromStage(m.stage); err != nil {
		return err
	}
	slots := m.stage.query.program.slots
	end := min(m.buffer.rowCount, m.buffer.layout.RowLimit)
	skipped := min(m.offset, end)
	for _, c := range m.buffer.layout.Relation.Columns {
		rest := slots.resolveColumn(c).SkipRows(skipped)
		slots.setColumn(c, rest.Values, rest.Nulls)
	}
	m.buffer.setRowCount(end - skipped)
	return nil
}

// compactionSink runs a codegen.CompactionSink.
type compactionSink struct {
	stage  *stageRunner
	layout *codegen.CompactionSink
	memory *pool.Arena
}

func (c *compactionSink) run() error {
	q, p, output := c.stage.query, c.stage.pipelines[0], c.stage.layout.Output
	slots, sourceRows := q.program.slots, p.sourceRowCount()
	c.memory.Release()
	bitmapBytes := codegen.BitmapBytes(sourceRows)
	if err := q.program.allocateZeroed(q.launcher.scratch, c.layout.Bitmap, bitmapBytes, bitmapBytes); err != nil {
		return err
	}
	slots.setAddress(c.layout.PrefixSums, 0)
	if err := p.run(0, sourceRows); err != nil {
		return err
	}
	prefixSums, rowCount, err := lib.RankBitmap(libraryLauncher{q}, slots.address(c.layout.Bitmap), sourceRows)
	if err != nil {
		return err
	}
	slots.setInteger(output.RowCount, rowCount)
	if err := q.program.allocateRelation(c.memory, output, rowCount); err != nil || rowCount == 0 {
		return err
	}
	slots.setAddress(c.layout.PrefixSums, prefixSums)
	*p.profile = physical.PipelineProfile{Time: p.profile.Time} // The second pass counts the same rows again.
	return p.run(0, sourceRows)
}
