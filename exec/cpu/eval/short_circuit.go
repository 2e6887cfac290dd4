package eval

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// undecidedRows is the rows for which AND, OR, CASE or COALESCE has no result yet. The operands are
// compiled for chunk, and so are never evaluated for a decided row.
type undecidedRows struct {
	chunk *DataChunk
	// selection holds rows of the parent of chunk.
	selection []int32
}

// reset makes every row of the parent's current batch undecided.
func (u *undecidedRows) reset() {
	u.selection = vecops.SelectAll(u.selection, u.chunk.parent.source.rowCount)
	u.chunk.SetSelection(u.selection)
}

// truncate keeps the first n elements of u.selection, which the caller has compacted, and reports whether any remain.
func (u *undecidedRows) truncate(n int) bool {
	if n < len(u.selection) {
		u.selection = u.selection[:n]
		u.chunk.SetSelection(u.selection)
	}
	return n > 0
}

// remove removes decided, which are rows of u.chunk, and reports whether any rows remain.
func (u *undecidedRows) remove(decided []int32) bool {
	selection, n := u.selection, 0
	if len(decided) == 0 || len(decided) == len(selection) {
		return len(decided) == 0
	}
	for _, i := range decided {
		selection[i] = column.NoRow
	}
	for _, row := range selection {
		selection[n] = row
		n += vecops.BoolToInt(row != column.NoRow)
	}
	return u.truncate(n)
}

// compileConnective compiles AND, whose shortCircuit value is 0, or OR, whose shortCircuit value is 1.
func (c compiler) compileConnective(args []expr.Expr, shortCircuit int64) Evaluator {
	remaining := c.derive()
	operands, undecided, out := remaining.compileAll(args), &undecidedRows{chunk: remaining.chunk}, newBooleanVector()
	return func() (*column.Vector, error) {
		out.Reset(c.chunk.rowCount)
		for i := range out.Ints {
			out.Ints[i] = shortCircuit ^ 1
		}
		undecided.reset()
		for _, operand := range operands {
			v, err := operand()
			if err != nil {
				return nil, err
			}
			if !undecided.truncate(combineOperand(out, v, undecided.selection, shortCircuit)) {
				break
			}
		}
		return out, nil
	}
}

// combineOperand merges v, one operand's values for the rows in selection, into a connective's result.
// It moves the rows that remain undecided to the front of selection, and returns their count.
func combineOperand(out, v *column.Vector, selection []int32, shortCircuit int64) (undecidedCount int) {
	if len(v.Nulls) == 0 && len(out.Nulls) == 0 {
		for i, row := range selection {
			out.Ints[row], selection[undecidedCount] = v.Ints[i], row
			undecidedCount += vecops.BoolToInt(v.Ints[i] != shortCircuit)
		}
		return undecidedCount
	}
	if len(out.Nulls) == 0 {
		out.Nulls = sliceutil.ResizeZeroed(out.Nulls, len(out.Ints))
	}
	for i, row := range selection {
		if v.IsNull(i) {
			out.Nulls[row] = true
		} else if v.Ints[i] == shortCircuit {
			out.Ints[row], out.Nulls[row] = shortCircuit, false
			continue
		}
		selection[undecidedCount] = row
		undecidedCount++
	}
	return undecidedCount
}

func (c compiler) compileCase(e *expr.Case) Evaluator {
	remaining, matched := c.derive(), c.derive()
	whens, thens := make([]selector, len(e.Branches)), make([]Evaluator, len(e.Branches))
	for i, branch := range e.Branches {
		whens[i], thens[i] = remaining.compileSelector(branch.When), matched.compile(branch.Then)
	}
	otherwise, undecided, out := remaining.compile(e.Else), &undecidedRows{chunk: remaining.chunk}, &column.Vector{Type: e.Type()}
	var branchRows []int32
	scatterResult := func(evaluate Evaluator, selection []int32) error {
		v, err := evaluate()
		if err == nil {
			column.Scatter(out, v, selection)
		}
		return err
	}
	return func() (*column.Vector, error) {
		out.Reset(c.chunk.rowCount)
		undecided.reset()
		for i, when := range whens {
			matches, err := when()
			if err != nil {
				return nil, err
			}
			if branchRows = column.GatherSlice(branchRows, undecided.selection, matches); len(branchRows) > 0 {
				matched.chunk.SetSelection(branchRows)
				if err := scatterResult(thens[i], branchRows); err != nil {
					return nil, err
				}
			}
			if !undecided.remove(matches) {
				return out, nil
			}
		}
		return out, scatterResult(otherwise, undecided.selection)
	}
}

func (c compiler) compileCoalesce(e *expr.Coalesce) Evaluator {
	remaining := c.derive()
	operands, undecided, out := remaining.compileAll(e.Args), &undecidedRows{chunk: remaining.chunk}, &column.Vector{Type: e.Type()}
	return func() (*column.Vector, error) {
		out.Reset(c.chunk.rowCount)
		undecided.reset()
		for _, operand := range operands {
			v, err := operand()
			if err != nil {
				return nil, err
			}
			column.Scatter(out, v, undecided.selection)
			nullCount := 0
			for i, null := range v.Nulls {
				undecided.selection[nullCount] = undecided.selection[i]
				nullCount += vecops.BoolToInt(null)
			}
			if !undecided.truncate(nullCount) {
				break
			}
		}
		return out, nil
	}
}
