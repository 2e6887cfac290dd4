package codegen

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/physical"
)

// NoRowLimit is the RowLimit of a buffer that needs every row.
const NoRowLimit = math.MaxInt64

// RowBuffer is a relation to which pipelines append their output rows.
type RowBuffer struct {
	Relation *Relation
	// Dense is set if each source row gives exactly one row, which is written at the relation's row
	// count plus its source index. Otherwise rows are appended in no order, at a counter in Control, and
	// those beyond Capacity are counted but not written.
	Dense    bool
	Capacity IntegerSlot
	// RowLimit is the number of rows after which the pipelines may stop.
	RowLimit int64
}

// MaterializeSink keeps the rows of Buffer from Offset up to its RowLimit.
type MaterializeSink struct {
	Buffer *RowBuffer
	Offset int64
}

// CompactionSink materializes the rows of the stage's only pipeline in source order, by running it
// twice. While PrefixSums is null, the kernel sets a bit in Bitmap for each source row that passes.
// Otherwise it writes each such row at its rank in Bitmap.
type CompactionSink struct{ Bitmap, PrefixSums AddressSlot }

// rowLimit returns the index after the last row that w keeps.
func rowLimit(w physical.LimitOffset) int64 {
	if w.Count == physical.NoLimit || w.Count > NoRowLimit-w.Offset {
		return NoRowLimit
	}
	return w.Offset + w.Count
}

func isDense(pipelines []*pipelineBuilder) bool {
	return !slices.ContainsFunc(pipelines, func(p *pipelineBuilder) bool { return p.dropsRows || p.layout.Discard })
}

// generateRowBuffer finishes pipelines with code that appends their outputs to a new buffer.
func generateRowBuffer(g *generator, pipelines []*pipelineBuilder, limit int64) *RowBuffer {
	buffer := &RowBuffer{
		Relation: g.newRelation(0, outputProperties(pipelines)...), Dense: isDense(pipelines),
		Capacity: g.slots.newInteger("buffer capacity", 0), RowLimit: limit,
	}
	for _, p := range pipelines {
		switch k := p.kernel; {
		case p.layout.Discard:
		case buffer.Dense:
			index := k.src.declareConst("i64", "%s + %s", k.params.bindInteger(buffer.Relation.RowCount), p.rowIndex.code)
			buffer.Relation.storeRow(k, index, p.outputs)
		default:
			index := k.src.declareVariable("const i64", "take_ticket(&ctx->appended_rows)")
			k.src.openBlock("if (%s < %s)", index, k.params.bindInteger(buffer.Capacity))
			buffer.Relation.storeRow(k, index, p.outputs)
		}
		p.finish()
	}
	return buffer
}

func generateMaterialize(s *stageBuilder, sink *physical.Materialize) (*Relation, Sink) {
	for _, p := range sinkInputs(s.pipelines) {
		p.outputs = p.exprs.compileAll(s.stage.Columns)
	}
	if !sink.Ordered || s.buildSideOf != nil || isDense(s.pipelines) || len(s.stage.Columns) == 0 {
		buffer := generateRowBuffer(s.generator, s.pipelines, rowLimit(sink.Limit))
		return buffer.Relation, &MaterializeSink{Buffer: buffer, Offset: sink.Limit.Offset}
	}
	// Threads finish in no order, so the source order must be restored.
	p := s.pipelines[0]
	if len(s.pipelines) == 1 && sink.Limit == physical.Unlimited() && !p.layout.FansOut && !p.kernel.volatile && p.maxRows <= MaxRelationRows {
		return generateCompaction(s.generator, p)
	}
	return generateSourceOrderSort(s, sink.Limit)
}

func generateCompaction(g *generator, p *pipelineBuilder) (*Relation, Sink) {
	k, output := p.kernel, g.newRelation(0, outputProperties([]*pipelineBuilder{p})...)
	sink := &CompactionSink{Bitmap: g.slots.newAddress("selection bitmap"), PrefixSums: g.slots.newAddress("prefix sums")}
	prefixSums, bitmap := k.params.bindAddress(sink.PrefixSums), k.params.bindAddress(sink.Bitmap)
	k.src.emitBlock("if (!"+prefixSums+")", func() { k.src.emit("set_bit(%s, %s);", bitmap, p.rowIndex.code) })
	k.src.openBlock("else")
	output.storeRow(k, k.src.declareConst("i64", "bitmap_rank(%s, %s, %s)", bitmap, prefixSums, p.rowIndex.code), p.outputs)
	p.finish()
	return output, sink
}

// generateSourceOrderSort appends the indexes of its pipeline, source row and copies to each row, and
// sorts by those.
func generateSourceOrderSort(s *stageBuilder, window physical.LimitOffset) (*Relation, Sink) {
	pipelines, copyCount := sinkInputs(s.pipelines), 0
	for _, p := range pipelines {
		copyCount = max(copyCount, len(p.copyIndexes))
	}
	for i, p := range pipelines {
		if len(pipelines) > 1 {
			p.outputs = append(p.outputs, defineLiteral(p.kernel, column.IntValue(column.Int8, int64(i))))
		}
		zero := defineLiteral(p.kernel, column.IntValue(column.Int8, 0))
		p.outputs = slices.Concat(p.outputs, []value{p.rowIndex}, p.copyIndexes, slices.Repeat([]value{zero}, copyCount-len(p.copyIndexes)))
	}
	limit := rowLimit(window)
	if s.partitionedJoin != nil { // The first rows may be in any partition.
		limit = NoRowLimit
	}
	input := generateRowBuffer(s.generator, s.pipelines, limit)
	var keys []sortKey
	for _, key := range input.Relation.Columns[len(s.stage.Columns):] {
		keys = append(keys, sortKey{column: key})
	}
	return generateSortSink(s, input, keys, window, nil)
}
