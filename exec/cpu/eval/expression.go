package eval

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// Evaluator returns an expression's values for the current rows of the chunk that it was compiled
// for, which must have at least one row. The vector is read-only, and valid until the chunk's next batch.
type Evaluator func() (*column.Vector, error)

// Compile returns an Evaluator of e for the rows of chunk.
func Compile(chunk *DataChunk, e expr.Expr) Evaluator { return compiler{chunk: chunk}.compile(e) }

// EvaluateAll sets results[i] to the result of evaluators[i], and stops at the first error.
func EvaluateAll(results []*column.Vector, evaluators []Evaluator) (err error) {
	for i := 0; i < len(evaluators) && err == nil; i++ {
		results[i], err = evaluators[i]()
	}
	return err
}

// Memoize returns an Evaluator that calls evaluate at most once per batch of chunk.
func Memoize(chunk *DataChunk, evaluate Evaluator) Evaluator {
	var values *column.Vector
	var epoch uint64
	return func() (_ *column.Vector, err error) {
		if epoch != chunk.epoch {
			if values, err = evaluate(); err != nil {
				return nil, err
			}
			epoch = chunk.epoch
		}
		return values, nil
	}
}

// Restrict returns an Evaluator for the rows of derived, given evaluate, which was compiled for the
// parent of derived and has the result type t.
func Restrict(derived *DataChunk, evaluate Evaluator, t column.Type) Evaluator {
	out := &column.Vector{Type: t}
	return func() (*column.Vector, error) {
		values, err := evaluate()
		if err != nil || derived.parent.rowIndexes == nil {
			return values, err
		}
		column.Gather(out, values, derived.parent.rowIndexes)
		return out, nil
	}
}

// compiler compiles expressions for one chunk.
type compiler struct {
	chunk *DataChunk
	// skipDictionary is true inside a predicate that is already evaluated per dictionary entry where possible.
	skipDictionary bool
}

// derive returns a compiler for a chunk that will hold a selection of the rows of c.chunk.
func (c compiler) derive() compiler {
	return compiler{chunk: c.chunk.Derive(), skipDictionary: c.skipDictionary}
}

func (c compiler) compileAll(list []expr.Expr) []Evaluator {
	evaluators := make([]Evaluator, len(list))
	for i, e := range list {
		evaluators[i] = c.compile(e)
	}
	return evaluators
}

func (c compiler) compile(e expr.Expr) Evaluator {
	if operand := c.findDictionaryOperand(e); operand != nil {
		return compileDictionaryEvaluator(c.chunk, e, operand)
	}
	switch e := e.(type) {
	case *expr.Column:
		slot := c.chunk.Slot(e)
		return func() (*column.Vector, error) { return slot.Vector(), nil }
	case *expr.Const:
		return c.compileConstant(e.Value)
	case *expr.Call:
		return c.compileCommonCall(e)
	case *expr.And:
		return c.compileConnective(e.Args, 0)
	case *expr.Or:
		return c.compileConnective(e.Args, 1)
	case *expr.Case:
		return c.compileCase(e)
	case *expr.Coalesce:
		return c.compileCoalesce(e)
	case *expr.Not:
		return c.compileUnaryPredicate(e.Arg, evaluateNot)
	case *expr.IsNull:
		return c.compileUnaryPredicate(e.Arg, evaluateIsNull)
	case *expr.In:
		return c.compileUnaryPredicate(e.Arg, func(out, v *column.Vector) { evaluateIn(out, v, e.Values) })
	case *expr.NotDistinct:
		return c.compileNotDistinct(e)
	default:
		panic(fmt.Sprintf("the CPU engine cannot evaluate a %T", e))
	}
}

// compileConstant broadcasts value once, and again only for a batch that is larger than its buffer.
func (c compiler) compileConstant(value column.Value) Evaluator {
	c.chunk.worker.BatchSize.LimitForRowBytes(len(value.Str))
	scalar, broadcast, out := column.VectorOf(value.Type, value), &column.Vector{Type: value.Type}, &column.Vector{}
	return func() (*column.Vector, error) {
		rowCount := c.chunk.rowCount
		if rowCount > broadcast.Len() {
			column.Gather(broadcast, scalar, make([]int32, max(rowCount, 2*broadcast.Len())))
		}
		*out = *broadcast.Slice(0, rowCount)
		return out, nil
	}
}
