package eval

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// selector returns the selection vector of the rows of its chunk for which a predicate is true. The
// result is valid until the next call. A selector need not distinguish false from NULL, so it is
// faster than an Evaluator.
type selector func() ([]int32, error)

// ConjunctionFilter applies conjuncts in order, each to the rows that passed the previous ones.
type ConjunctionFilter struct {
	selectors []selector
	// chunks[i] holds the rows that passed selectors[i].
	chunks []*DataChunk
	output *DataChunk
}

// NewConjunctionFilter returns a filter of the rows of input by the conjunction of conditions.
func NewConjunctionFilter(input *DataChunk, conditions ...expr.Expr) *ConjunctionFilter {
	return compiler{chunk: input}.compileConjunction(conditions)
}

func (c compiler) compileConjunction(conditions []expr.Expr) *ConjunctionFilter {
	f := &ConjunctionFilter{}
	for rest := appendConjuncts(nil, conditions); len(rest) > 0; {
		if operand, allowed, n := mergeLeadingRanges(rest); n > 0 {
			f.selectors, rest = append(f.selectors, newRangeSelector(c.chunk.Slot(operand), allowed)), rest[n:]
		} else {
			f.selectors, rest = append(f.selectors, c.compileSelector(rest[0])), rest[1:]
		}
		c = c.derive()
		f.chunks = append(f.chunks, c.chunk)
	}
	f.output = c.chunk
	return f
}

// appendConjuncts appends conditions to list, flattening nested ANDs.
func appendConjuncts(list, conditions []expr.Expr) []expr.Expr {
	for _, condition := range conditions {
		if and, ok := condition.(*expr.And); ok {
			list = appendConjuncts(list, and.Args)
		} else {
			list = append(list, condition)
		}
	}
	return list
}

// Output returns the chunk of the rows that pass. It is the input chunk if there are no conditions.
func (f *ConjunctionFilter) Output() *DataChunk { return f.output }

// Apply filters the current batch and reports whether any row passes. Only then is Output valid.
func (f *ConjunctionFilter) Apply() (bool, error) {
	for i, selectRows := range f.selectors {
		selection, err := selectRows()
		if err != nil || len(selection) == 0 {
			return false, err
		}
		f.chunks[i].SetSelection(selection)
	}
	return true, nil
}

// Compact reduces values, which has one element per input row, in place to those of the rows that passed.
func (f *ConjunctionFilter) Compact(values []int32) []int32 {
	for _, chunk := range f.chunks {
		if selection := chunk.parent.rowIndexes; selection != nil {
			values = column.GatherSlice(values, values, selection)
		}
	}
	return values
}

func (c compiler) compileSelector(condition expr.Expr) selector {
	if operand := c.findDictionaryOperand(condition); operand != nil {
		return compileDictionarySelector(c.chunk, condition, operand)
	}
	if operand, allowed := ExtractRange(condition); operand != nil {
		return newRangeSelector(c.chunk.Slot(operand), allowed)
	}
	switch e := condition.(type) {
	case *expr.And:
		return c.compileAndSelector(e.Args)
	case *expr.Or:
		return c.compileOrSelector(e.Args)
	default:
		return c.compileBooleanSelector(e)
	}
}

func (c compiler) compileAndSelector(conditions []expr.Expr) selector {
	filter := c.compileConjunction(conditions)
	if len(filter.selectors) == 1 {
		return filter.selectors[0]
	}
	var selection []int32
	return func() ([]int32, error) {
		if passed, err := filter.Apply(); !passed {
			return nil, err
		}
		selection = vecops.SelectAll(selection, c.chunk.rowCount)
		return filter.Compact(selection), nil
	}
}

func (c compiler) compileOrSelector(conditions []expr.Expr) selector {
	remaining, selectors := c.derive(), make([]selector, len(conditions))
	for i, condition := range conditions {
		selectors[i] = remaining.compileSelector(condition)
	}
	undecided := &undecidedRows{chunk: remaining.chunk}
	var passed []bool
	var selection []int32
	return func() ([]int32, error) {
		passed = sliceutil.ResizeZeroed(passed, c.chunk.rowCount)
		undecided.reset()
		for _, selectRows := range selectors {
			matches, err := selectRows()
			if err != nil {
				return nil, err
			}
			for _, match := range matches {
				passed[undecided.selection[match]] = true
			}
			if !undecided.remove(matches) {
				break
			}
		}
		selection = vecops.SelectFlags(selection, passed, true)
		return selection, nil
	}
}

// compileBooleanSelector evaluates condition to a boolean vector, and selects its true values.
func (c compiler) compileBooleanSelector(condition expr.Expr) selector {
	evaluate := c.compile(condition)
	var buffer []int32
	return func() ([]int32, error) {
		v, err := evaluate()
		if err != nil {
			return nil, err
		}
		buffer = sliceutil.Resize(buffer, c.chunk.rowCount)
		return vecops.RemoveNulls(vecops.SelectBetween(buffer, v.Ints, nil, 1, 1), v), nil
	}
}
