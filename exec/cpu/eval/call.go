package eval

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/expr"
)

// commonCall is a call that is evaluated once per batch, however often it occurs.
type commonCall struct {
	call     *expr.Call
	evaluate Evaluator
}

// maxCommonCalls keeps common subexpression elimination linear in the size of an expression.
const maxCommonCalls = 64

func (c compiler) compileCommonCall(e *expr.Call) Evaluator {
	chunk := c.chunk
	for _, common := range chunk.commonCalls {
		if expr.Equal(common.call, e) {
			return common.evaluate
		}
	}
	evaluate := c.compileCall(e)
	if len(chunk.commonCalls) < maxCommonCalls {
		evaluate = Memoize(chunk, evaluate)
		chunk.commonCalls = append(chunk.commonCalls, commonCall{e, evaluate})
	}
	return evaluate
}

// functionCall applies a function to the rows of a chunk, and handles NULL arguments for it.
type functionCall struct {
	function *function.Function
	runner   subBatchRunner
	args     []*column.Vector
	out      column.Vector

	// If an argument has NULLs, the body runs on dense copies of nonNullRows.
	nulls       []bool
	nonNullRows []int32
	denseArgs   []*column.Vector
	denseOut    column.Vector
}

func (c compiler) compileCall(e *expr.Call) Evaluator {
	operands := c.compileAll(e.Args)
	call := &functionCall{function: e.Func, args: make([]*column.Vector, len(operands))}
	call.runner = newSubBatchRunner(e.Func, c.chunk.worker)
	call.out.Type, call.denseOut.Type = e.Func.Result, e.Func.Result
	return func() (*column.Vector, error) {
		if err := EvaluateAll(call.args, operands); err != nil {
			return nil, err
		}
		return &call.out, call.apply(c.chunk.rowCount)
	}
}

func (c *functionCall) apply(rowCount int) error {
	if c.function.BinaryCoercible {
		c.out = *c.args[0]
		c.out.Type = c.function.Result
		return nil
	}
	c.out.Reset(rowCount)
	if c.function.NonStrict || !c.findNulls() {
		return c.runner.run(c.args, &c.out)
	}
	c.out.Nulls = append(c.out.Nulls, c.nulls...)
	if c.function.SkipsNull {
		for _, arg := range c.args {
			c.copyNonNull(arg)
		}
	}
	if c.nonNullRows = vecops.SelectFlags(c.nonNullRows, c.nulls, false); len(c.nonNullRows) == 0 {
		return nil
	}
	for i, arg := range c.args {
		if i == len(c.denseArgs) {
			c.denseArgs = append(c.denseArgs, &column.Vector{Type: arg.Type})
		}
		column.Gather(c.denseArgs[i], arg, c.nonNullRows)
		c.denseArgs[i].Nulls = c.denseArgs[i].Nulls[:0]
	}
	c.denseOut.Reset(len(c.nonNullRows))
	if err := c.runner.run(c.denseArgs, &c.denseOut); err != nil {
		return err
	}
	column.Scatter(&c.out, &c.denseOut, c.nonNullRows)
	return nil
}

// findNulls reports whether any argument has a NULL and, if so, flags those rows in c.nulls.
func (c *functionCall) findNulls() (found bool) {
	for _, arg := range c.args {
		if !vecops.HasNull(arg) {
			continue
		}
		if !found {
			c.nulls, found = append(c.nulls[:0], arg.Nulls...), true
			continue
		}
		for i, null := range arg.Nulls {
			c.nulls[i] = vecops.BoolToInt(c.nulls[i])|vecops.BoolToInt(null) != 0
		}
	}
	return found
}

// copyNonNull copies the non-NULL values of arg to the result.
func (c *functionCall) copyNonNull(arg *column.Vector) {
	if len(arg.Nulls) == 0 {
		c.nonNullRows = vecops.SelectAll(c.nonNullRows, arg.Len())
	} else {
		c.nonNullRows = vecops.SelectFlags(c.nonNullRows, arg.Nulls, false)
	}
	column.Gather(&c.denseOut, arg, c.nonNullRows)
	column.Scatter(&c.out, &c.denseOut, c.nonNullRows)
}
