package codegen

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// VectorRows is the number of rows that a thread reads with one vector load. A table's chunks must be
// padded to a multiple of it.
const VectorRows = 8

// A table scan loads row vectors and applies the pushed-down predicates in unrolled code. The rows that
// pass are queued for the residual steps, which are compiled only once. Residual steps that are short
// and that most rows reach are unrolled too.
const (
	maxUnrolledNodes       = 96 // expression nodes
	minUnrolledSelectivity = 0.2
)

// scanPredicate is a pushed-down predicate on the table's own columns. It is safe to evaluate for any
// row, even one that an earlier predicate has rejected.
type scanPredicate struct {
	columns     []*expr.Column
	selectivity float64
	// emit returns the predicate as a condition. isRejected is true for a row that is rejected already,
	// which can save a random access.
	emit func(exprs exprCompiler, isRejected string) string
}

// scanBuilder generates the loops of a table scan.
type scanBuilder struct {
	pipeline *pipelineBuilder
	columns  map[expr.ID]*Column
}

// generateTableScan opens the loops over a table, and returns the steps that were not pushed down.
func generateTableScan(s *stageBuilder, scan *physical.TableScan, steps []physical.Step) (*pipelineBuilder, []physical.Step) {
	table := s.generator.newTableRelation(scan.Table, scan.Indexes)
	p := s.generator.newPipeline(table, scan.Table.Rows)
	p.layout.ScansTable, p.kernel.copiesStrings = true, s.generator.hasEvictableStrings(table)
	b := scanBuilder{pipeline: p, columns: map[expr.ID]*Column{}}
	for i, c := range scan.Columns {
		b.columns[c.ID] = table.Columns[i]
	}
	predicates, residual := b.pushDownPredicates(s, steps)
	p.dropsRows = len(predicates) > 0
	if !table.hasStringView() && shouldUnroll(s.stage.Sink, predicates, residual) {
		b.openUnrolledLoop(scan.Columns, predicates)
	} else {
		if len(predicates) > 0 {
			b.openQueuedLoop(predicates)
		} else {
			p.openRowLoop()
		}
		p.exprs.defineStoredColumns(scan.Columns, table.Columns, p.rowIndex.code, alwaysTrue)
	}
	if scan.Position != nil {
		p.exprs.defineColumn(scan.Position, p.rowIndex)
	}
	return p, residual
}

// pushDownPredicates moves into the scan each filter that it can evaluate, and the bitmap of each join
// whose key it can evaluate. Nothing moves past a tracked probe, which must see every row that reaches it.
func (b scanBuilder) pushDownPredicates(s *stageBuilder, steps []physical.Step) (predicates []scanPredicate, residual []physical.Step) {
	var bitmaps []scanPredicate
	for i, step := range steps {
		switch step := step.(type) {
		case *physical.Filter:
			if columns, ok := b.findPushableColumns(step.Condition); ok {
				emit := func(exprs exprCompiler, _ string) string { return exprs.compile(step.Condition).isTrue() }
				predicates = append(predicates, scanPredicate{columns, step.Selectivity, emit})
				continue
			}
		case *physical.Probe:
			table := joinTableFor(s, step)
			predicate, pushed := b.pushDownBitmap(table)
			if pushed {
				bitmaps = append(bitmaps, predicate)
			}
			if step.TrackMatches {
				return append(predicates, bitmaps...), append(residual, steps[i:]...)
			} else if pushed && table.layout.Strategy == BitmapJoin { // The predicate is the whole join.
				continue
			}
		}
		residual = append(residual, step)
	}
	return append(predicates, bitmaps...), residual
}

// pushDownBitmap returns a predicate that tests the bitmap of table, if the scan can apply one.
func (b scanBuilder) pushDownBitmap(table *joinTableBuilder) (scanPredicate, bool) {
	kind, bitmap := table.probe.Kind, table.layout.Bitmap
	rejectsRows := kind == physical.Inner || kind == physical.Semi || kind == physical.Anti && table.layout.Strategy == BitmapJoin
	if bitmap == nil || !rejectsRows || table.layout.Partitioned {
		return scanPredicate{}, false
	}
	key := table.probe.Keys[bitmap.domain.keyIndex].Probe
	columns, ok := b.findPushableColumns(key)
	if !ok {
		return scanPredicate{}, false
	}
	b.pipeline.pushedBitmaps = append(b.pipeline.pushedBitmaps, table)
	return scanPredicate{columns, table.probe.Selectivity, func(exprs exprCompiler, isRejected string) string {
		v := exprs.compile(key)
		v.isNull = or(v.isNull, isRejected)
		if kind == physical.Anti {
			return not(bitmap.emitContains(exprs.kernel, v))
		}
		return bitmap.emitContains(exprs.kernel, v)
	}}, true
}

// findPushableColumns returns the columns that e reads, and whether the scan can evaluate e.
func (b scanBuilder) findPushableColumns(e expr.Expr) (columns []*expr.Column, ok bool) {
	ok = !expr.CanFail(e) && !expr.IsVolatile(e) && countNodes(e) <= maxUnrolledNodes
	expr.Walk(e, func(e expr.Expr) {
		if c, isColumn := e.(*expr.Column); isColumn {
			ok = ok && b.columns[c.ID] != nil && !b.columns[c.ID].IsStringView()
			columns = append(columns, c)
		}
	})
	return columns, ok
}

func countNodes(e expr.Expr) (nodeCount int) {
	expr.Walk(e, func(expr.Expr) { nodeCount++ })
	return nodeCount
}

// shouldUnroll reports whether the residual steps and the sink are worth unrolling.
func shouldUnroll(sink physical.Sink, predicates []scanPredicate, residual []physical.Step) bool {
	aggregate, ok := sink.(*physical.Aggregate)
	if !ok {
		return false
	}
	nodeCount, selectivity := len(aggregate.Aggregates), 1.0
	for _, step := range residual {
		project, ok := step.(*physical.Project)
		if !ok {
			return false
		}
		nodeCount += countNodes(project.Value)
	}
	for _, e := range aggregateInputs(aggregate) {
		nodeCount += countNodes(e)
	}
	for _, predicate := range predicates {
		selectivity *= predicate.selectivity
	}
	return nodeCount <= maxUnrolledNodes && selectivity >= minUnrolledSelectivity
}

// openUnrolledLoop opens a loop in which the rest of the pipeline is unrolled over each row vector.
func (b scanBuilder) openUnrolledLoop(columns []*expr.Column, predicates []scanPredicate) {
	p, src := b.pipeline, b.pipeline.kernel.src
	b.declareVectorIterator()
	src.openBlock("while (vectors.has_next(poller))")
	b.emitNextVector()
	b.loadVectors(p.exprs, columns) // Nearly every vector needs all columns, so no load waits for a predicate.
	b.applyPredicates(predicates)
	b.openVectorLoop(p.exprs, columns)
	src.openBlock("if (selected >> i & 1)")
	p.rowIndex.code = src.declareConst("Row", "first + i")
}

// openQueuedLoop opens a loop over the rows that pass the predicates, compacted through a queue per warp.
func (b scanBuilder) openQueuedLoop(predicates []scanPredicate) {
	src := b.pipeline.kernel.src
	b.declareVectorIterator()
	src.emitPrologue("SHARED Row queued[BLOCK / 32 * QUEUE_ROWS];")
	src.emitPrologue("WarpQueue<Row> queue(queued);")
	src.openBlock("for (Row next;;)")
	src.emitBlock("while (queue.size < 32 && vectors.has_next(poller))", func() {
		b.emitNextVector()
		b.applyPredicates(predicates)
		src.emit("queue.push(first, selected);")
	})
	src.emit("if (!queue.size) break;")
	src.openBlock("if (queue.pop(next))")
	b.pipeline.rowIndex.code = src.declareConst("Row", "next")
}

func (b scanBuilder) declareVectorIterator() {
	k, layout := b.pipeline.kernel, b.pipeline.layout
	k.src.emitPrologue("RowVectorIterator<Row> vectors(%s, %s);", k.params.bindInteger(layout.Begin), k.params.bindInteger(layout.End))
	layout.RowsPerThread = VectorRows
}

// emitNextVector declares the selection mask of the next row vector, with a bit set for each of its rows.
func (b scanBuilder) emitNextVector() {
	b.pipeline.kernel.src.emit("Row first;")
	b.pipeline.kernel.src.emit("u32 selected = vectors.advance(first);")
}

// applyPredicates clears the mask bits of the rows that fail. An empty mask skips all further loads.
func (b scanBuilder) applyPredicates(predicates []scanPredicate) {
	src := b.pipeline.kernel.src
	for isRejected := alwaysFalse; len(predicates) > 0; isRejected = "!(selected >> i & 1)" {
		// Predicates that need no further column share the loop of the first.
		count := 1
		for count < len(predicates) && containsAllColumns(predicates[0].columns, predicates[count].columns) {
			count++
		}
		depth, exprs, rejectedMask := src.depth(), newExprCompiler(b.pipeline.kernel), src.declareVariable("u32", "0")
		b.openVectorLoop(exprs, predicates[0].columns)
		var conditions []string
		for _, predicate := range predicates[:count] {
			conditions = append(conditions, src.declareConst("bool", "%s", predicate.emit(exprs, or(isRejected, not(and(conditions...))))))
		}
		src.emit("if (%s) %s |= 1 << i;", not(and(conditions...)), rejectedMask)
		src.closeBlocks(depth)
		src.emit("selected &= ~%s;", rejectedMask)
		predicates = predicates[count:]
	}
}

func containsAllColumns(columns, subset []*expr.Column) bool {
	return !slices.ContainsFunc(subset, func(c *expr.Column) bool { return indexOfColumn(columns, c) < 0 })
}

// openVectorLoop loads a vector of each column, and opens an unrolled loop over its rows.
func (b scanBuilder) openVectorLoop(exprs exprCompiler, columns []*expr.Column) {
	b.loadVectors(exprs, columns)
	exprs.kernel.src.openBlock("UNROLL for (int i = 0; i < VECTOR_ROWS; i++)")
}

// loadVectors loads a vector of each column, and defines the column in exprs as its element i.
func (b scanBuilder) loadVectors(exprs exprCompiler, columns []*expr.Column) {
	k := exprs.kernel
	k.src.openBlock("if (selected)")
	for _, c := range columns {
		stored := b.columns[c.ID]
		values := k.src.declareConst("auto", "load_vector<%s>(%s, first)", stored.storageType(), k.params.bindAddress(stored.Values))
		isNull := alwaysFalse
		if stored.Nullable {
			isNull = fmt.Sprintf("(%s.values[i] != 0)", k.src.declareConst("auto", "load_vector<u8>(%s, first)", k.params.bindAddress(stored.Nulls)))
		}
		exprs.loaders[c.ID] = func() value { return defineValue(k, stored.ColumnProperties, isNull, "%s.values[i]", values) }
	}
}
