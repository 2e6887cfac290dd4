package codegen

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// These constants match lib/sort.cuh.
const (
	// SortTileRows is the length of the sorted runs that SortSink.SortTiles produces.
	SortTileRows = 1024
	// SortItemBytes is the size of an item: a key prefix and a row index.
	SortItemBytes = 16
)

// SortSink materializes the stage's pipelines in Input, merge-sorts an item for each row, and gathers
// the rows in that order into Output.
type SortSink struct {
	Input *RowBuffer
	// SortTiles writes sorted runs to Items. Merge merges pairs of runs that start RunWidth items apart
	// from Items into MergedItems. Both keep only the first KeepCount items of a run.
	SortTiles, Merge    *Kernel
	Items, MergedItems  AddressSlot
	KeepCount, RunWidth IntegerSlot
	// The output is the sorted rows [Offset, RowLimit).
	Offset, RowLimit int64
	// KeyRuns are computed after the sort and before Gather.
	KeyRuns []*KeyRuns
	// Gather's source has no columns, and one row for each output row.
	Gather *Pipeline
	Output *RowBuffer
}

type sortKey struct {
	column                 *Column
	descending, nullsFirst bool
}

func generateSort(s *stageBuilder, sink *physical.Sort) (*Relation, Sink) {
	columns := slices.DeleteFunc(slices.Clone(s.stage.Columns), func(c *expr.Column) bool { return indexOfPosition(sink.Positions, c) >= 0 })
	for _, key := range sink.Keys {
		if indexOfColumn(columns, key.Column) < 0 {
			columns = append(columns, key.Column)
		}
	}
	for _, p := range sinkInputs(s.pipelines) {
		p.outputs = p.exprs.compileAll(columns)
	}
	input := generateRowBuffer(s.generator, s.pipelines, NoRowLimit)
	keys := make([]sortKey, len(sink.Keys))
	for i, key := range sink.Keys {
		keys[i] = sortKey{input.Relation.Columns[indexOfColumn(columns, key.Column)], key.Descending, key.NullsFirst}
	}
	return generateSortSink(s, input, keys, sink.Limit, sink.Positions)
}

func indexOfPosition(positions []expr.Position, c *expr.Column) int {
	return slices.IndexFunc(positions, func(p expr.Position) bool { return p.Column.ID == c.ID })
}

// generateSortSink sorts input, whose leading columns are those of the stage that positions do not define.
func generateSortSink(s *stageBuilder, input *RowBuffer, keys []sortKey, window physical.LimitOffset, positions []expr.Position) (*Relation, Sink) {
	g := s.generator
	sink := &SortSink{
		Input: input, Items: g.slots.newAddress("sort items"), MergedItems: g.slots.newAddress("merged sort items"),
		KeepCount: g.slots.newInteger("sort keep count", 0), RunWidth: g.slots.newInteger("sort run width", 0),
		Offset: window.Offset, RowLimit: rowLimit(window),
	}
	generateSortKernels(g, sink, keys)
	sink.Merge.Lazy = !slices.ContainsFunc(s.layout.Pipelines, func(p *Pipeline) bool { return p.EstimatedRows > SortTileRows })

	gather := g.newPipeline(g.newRelation(0), MaxRelationRows)
	gather.openRowLoop()
	k, columns := gather.kernel, input.Relation.Columns
	items := k.src.declareConst("SortItem*", "global<SortItem>(%s)", k.params.bindAddress(sink.Items))
	sortedIndex := k.src.declareConst("i64", "%s + %s", k.params.bindLiteral(uint64(window.Offset)), gather.rowIndex.code)
	for _, c := range s.stage.Columns {
		if i := indexOfPosition(positions, c); i >= 0 {
			gather.outputs = append(gather.outputs, emitPosition(g, k, sink, keys, positions[i], sortedIndex))
		} else {
			gather.outputs = append(gather.outputs, columns[0].load(k, k.src.declareConst("u32", "%s[%s].row", items, sortedIndex)))
			columns = columns[1:]
		}
	}
	sink.Gather, sink.Output = gather.layout, generateRowBuffer(g, []*pipelineBuilder{gather}, NoRowLimit)
	return sink.Output.Relation, sink
}

func generateSortKernels(g *generator, sink *SortSink, keys []sortKey) {
	k, rowCount := g.newKernel(), sink.Input.Relation.RowCount
	var tieBreakers []sortKey
	prefix := k.src.emitLambda("u32 row", "Word", func() (code string) {
		code, tieBreakers = emitKeyPrefix(k, keys, "row")
		return code
	})
	k.src.emit("sort_tiles(global<SortItem>(%s), %s, %s, %s, %s);", k.params.bindAddress(sink.Items), k.params.bindInteger(rowCount),
		k.params.bindInteger(sink.KeepCount), prefix, emitRowComparator(k, tieBreakers))
	sink.SortTiles = k.finish()

	k = g.newKernel()
	k.src.emit("merge_runs(global<SortItem>(%s), global<SortItem>(%s), %s, %s, %s, %s);",
		k.params.bindAddress(sink.Items), k.params.bindAddress(sink.MergedItems), k.params.bindInteger(rowCount),
		k.params.bindInteger(sink.KeepCount), k.params.bindInteger(sink.RunWidth), emitRowComparator(k, tieBreakers))
	sink.Merge = k.finish()
}

// emitKeyPrefix packs the normalized leading keys of a row into a word. It also returns the keys that
// must be compared when two prefixes are equal.
func emitKeyPrefix(k *kernelBuilder, keys []sortKey, rowIndex string) (prefix string, tieBreakers []sortKey) {
	prefix, freeBits := "0", 64
	for i, key := range keys {
		if freeBits < 2 {
			return prefix, keys[i:]
		}
		v := key.column.load(k, rowIndex)
		normalized, bitCount, lossless := formatNormalizedKey(k, v)
		if v.Nullable {
			freeBits--
			prefix += fmt.Sprintf(" | (Word)(%s != %t) << %d", v.isNull, key.nullsFirst, freeBits)
		}
		if key.descending {
			normalized = fmt.Sprintf("(%s ^ ~0ULL >> %d)", normalized, 64-bitCount)
		}
		usedBits := min(bitCount, freeBits)
		freeBits -= usedBits
		prefix += fmt.Sprintf(" | (%s ? 0 : %s >> %d << %d)", v.isNull, normalized, bitCount-usedBits, freeBits)
		if usedBits < bitCount || !lossless {
			return prefix, keys[i:]
		}
	}
	return prefix, nil
}

// formatNormalizedKey returns a word whose low bitCount bits preserve the order of v. lossless is set
// if distinct values give distinct words.
func formatNormalizedKey(k *kernelBuilder, v value) (code string, bitCount int, lossless bool) {
	domainSize, bounded := v.domainSize()
	bitCount = max(1, bits.Len64(domainSize-1))
	switch {
	case v.Dictionary != nil:
		return fmt.Sprintf("(Word)global<i16>(%s)[%s]", k.params.bindAddress(v.Dictionary.Ranks), v.code), bitCount, true
	case bounded:
		return fmt.Sprintf("((Word)(i64)%s - %s)", v.code, k.params.bindLiteral(v.Range.Min.Lo)), bitCount, true
	case v.isInteger():
		return fmt.Sprintf("normalize_i128(%s)", v.code), 64, v.Width() <= 8
	case v.IsStringView():
		return fmt.Sprintf("normalize_string(%s)", v.code), 64, false
	case v.Type.ID == column.Interval:
		return fmt.Sprintf("normalize_i128(span_length(%s))", v.code), 64, false
	default:
		return fmt.Sprintf("normalize_float_key(%s)", v.code), 64, true
	}
}

// emitRowComparator emits a lambda that orders two row indexes by keys, and returns its name.
func emitRowComparator(k *kernelBuilder, keys []sortKey) string {
	return k.src.emitLambda("u32 x, u32 y", "i32", func() string {
		for _, key := range keys {
			x, y := key.column.load(k, "x"), key.column.load(k, "y")
			if x.Nullable {
				k.src.emit("if (%s != %s) return %[1]s == %[3]t ? -1 : 1;", x.isNull, y.isNull, key.nullsFirst)
			}
			if key.descending {
				x, y = y, x
			}
			k.src.emitIf(not(x.isNull), func() {
				k.src.emit("if (i32 order = %s(%s, %s)) return order;", comparatorName(x.ColumnProperties), x.decode(k).code, y.decode(k).code)
			})
		}
		return "0"
	})
}
