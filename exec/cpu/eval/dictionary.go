package eval

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// SoleStringColumn returns the string column that alone determines the value of e, or nil.
func SoleStringColumn(e expr.Expr) (sole *expr.Column) {
	hasOtherInput := expr.Any(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Column:
			if sole == nil {
				sole = e
			}
			return e.ID != sole.ID || e.T.Physical() != column.PhysicalString
		case *expr.Call:
			return e.Func.Volatile
		default:
			return false
		}
	})
	if hasOtherInput {
		return nil
	}
	return sole
}

// findDictionaryOperand returns the column on whose dictionary entries the predicate e can be evaluated, or nil.
func (c compiler) findDictionaryOperand(e expr.Expr) *expr.Column {
	if c.skipDictionary || e.Type().ID != column.Bool {
		return nil
	}
	return SoleStringColumn(e)
}

// DictionaryReader reads a string column as dictionary codes.
type DictionaryReader struct {
	slot  *Slot
	codes []int32
}

// NewDictionaryReader returns a reader of slot.
func NewDictionaryReader(slot *Slot) DictionaryReader { return DictionaryReader{slot: slot} }

// Block returns the block of the current rows, or nil unless it has a small dictionary.
func (r *DictionaryReader) Block() *encoding.Block {
	if block := r.slot.getDefiningSlot().block; block != nil && block.HasSmallDictionary() {
		return block
	}
	return nil
}

// ReadCodes returns the codes of the current rows, in a reused buffer. Block must not be nil.
func (r *DictionaryReader) ReadCodes() []int32 {
	origin, mapping := r.slot.traceSource(true)
	r.codes = sliceutil.Resize(r.codes, r.slot.chunk.rowCount)
	origin.block.GatherCodes(r.codes, origin.blockStart, mapping.rowIndexes)
	return r.codes
}

// dictionaryPredicate evaluates a predicate on one string column once per dictionary entry.
type dictionaryPredicate struct {
	reader    DictionaryReader
	predicate expr.Expr
	operand   *expr.Column

	block *encoding.Block
	// rowsUntilBreakEven is the dictionary size minus the rows of block seen so far. The dictionary is
	// evaluated once that costs no more than the evaluation per row has.
	rowsUntilBreakEven int
	// results is the truth table of block's dictionary, or nil.
	results *column.Vector
	// computeTable is compiled on first use.
	computeTable truthTableFunc
}

func newDictionaryPredicate(chunk *DataChunk, predicate expr.Expr, operand *expr.Column) *dictionaryPredicate {
	return &dictionaryPredicate{reader: NewDictionaryReader(chunk.Slot(operand)), predicate: predicate, operand: operand}
}

// getResults returns the predicate's value for each code, or nil if the current batch must be evaluated per row.
func (p *dictionaryPredicate) getResults() *column.Vector {
	if block := p.reader.Block(); block != p.block {
		if p.block, p.results, p.rowsUntilBreakEven = block, nil, 0; block != nil {
			p.rowsUntilBreakEven = block.StoredStringCount()
		}
	}
	if p.rowsUntilBreakEven > 0 {
		if p.rowsUntilBreakEven -= p.reader.slot.chunk.rowCount; p.rowsUntilBreakEven <= 0 {
			if p.computeTable == nil {
				p.computeTable = compileTruthTable(p.reader.slot.chunk.worker, p.predicate, p.operand)
			}
			p.results = p.computeTable(p.block.DecodeDictionary(p.operand.T))
		}
	}
	return p.results
}

func compileDictionaryEvaluator(chunk *DataChunk, e expr.Expr, operand *expr.Column) Evaluator {
	evaluatePerRow := compiler{chunk: chunk, skipDictionary: true}.compile(e)
	predicate, out := newDictionaryPredicate(chunk, e, operand), newBooleanVector()
	return func() (*column.Vector, error) {
		results := predicate.getResults()
		if results == nil {
			return evaluatePerRow()
		}
		column.Gather(out, results, predicate.reader.ReadCodes())
		return out, nil
	}
}

func compileDictionarySelector(chunk *DataChunk, e expr.Expr, operand *expr.Column) selector {
	selectPerRow := compiler{chunk: chunk, skipDictionary: true}.compileSelector(e)
	predicate := newDictionaryPredicate(chunk, e, operand)
	return func() ([]int32, error) {
		results := predicate.getResults()
		if results == nil {
			return selectPerRow()
		}
		// The selection vector overwrites the codes.
		selection, passes, n := predicate.reader.ReadCodes(), results.Ints, 0
		for i, code := range selection {
			selection[n] = int32(i)
			n += int(passes[code])
		}
		return selection[:n], nil
	}
}
