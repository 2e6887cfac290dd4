// Package window defines the window functions, and builds the windows and frames that they and aggregates with
// OVER are evaluated in. A definition expands a call into an expression over the primitives of logical.Window:
// positions in the sorted rows, the value at a position, binary search, and aggregation over a range.
//
// To add a window function, add an entry to definitions. It needs no change to the binder or to either engine.
package window

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// Definition describes a function that can only be called with OVER.
type Definition struct {
	minArgs, maxArgs int
	expand           func(*windowCall) expr.Expr
}

var definitions = map[string]Definition{
	"row_number":   {0, 0, expandRowNumber},
	"rank":         {0, 0, expandRank},
	"dense_rank":   {0, 0, expandDenseRank},
	"percent_rank": {0, 0, expandPercentRank},
	"cume_dist":    {0, 0, expandCumeDist},
	"ntile":        {1, 1, expandNtile},
	"lag":          {1, 3, func(c *windowCall) expr.Expr { return expandLeadLag(c, "-") }},
	"lead":         {1, 3, func(c *windowCall) expr.Expr { return expandLeadLag(c, "+") }},
	"first_value":  {1, 1, expandFirstValue},
	"last_value":   {1, 1, expandLastValue},
	"nth_value":    {2, 2, expandNthValue},
}

// Find returns the definition of the window function name, and whether there is one.
func Find(name string) (Definition, bool) {
	definition, found := definitions[name]
	return definition, found
}

// ListNames returns the names of all window functions, sorted.
func ListNames() []string { return slices.Sorted(maps.Keys(definitions)) }

// Expand returns the result of a call with the bound arguments args over frame.
func (d Definition) Expand(frame *Frame, syntax *sql.Call, args []expr.Expr) expr.Expr {
	if len(args) < d.minArgs || len(args) > d.maxArgs || syntax.ArgNames != nil {
		panic(binderr.UndefinedFunction(syntax, args...))
	}
	return d.expand(&windowCall{b: frame.b, window: frame.window, frame: frame, syntax: syntax, args: args})
}

// windowCall is a call of a window function.
type windowCall struct {
	b      *build.ExprBuilder
	window *Window
	frame  *Frame
	syntax *sql.Call
	args   []expr.Expr
}

// getIntegerArg returns the integer argument at index as a bigint constant or column.
func (c *windowCall) getIntegerArg(index int) expr.Expr {
	n, err := c.b.Types.Convert(c.args[index], column.Int4.Type(), function.Implicit)
	if err != nil {
		panic(binderr.UndefinedFunction(c.syntax, c.args...))
	}
	return c.b.HoistUnlessConstant(c.b.Cast(n, column.Int8))
}

// requirePositive returns n, guarded by an error with the given code.
func (c *windowCall) requirePositive(n expr.Expr, code sqlerr.Code) expr.Expr {
	return fold.RaiseIf(c.b.Call("<=", n, fold.Int8(0)), sqlerr.New(code, "argument of %s must be greater than zero", c.syntax.Name), n)
}

func expandRowNumber(c *windowCall) expr.Expr {
	first := c.window.Partition().Start
	return c.b.Call("+", c.b.Call("-", c.window.Row(), first), fold.Int8(1))
}

func expandRank(c *windowCall) expr.Expr {
	first := c.window.Partition().Start
	return c.b.Call("+", c.b.Call("-", c.window.Peers().Start, first), fold.Int8(1))
}

func expandDenseRank(c *windowCall) expr.Expr {
	first, group := c.window.Partition().Start, c.window.peerGroup()
	return c.b.Call("+", c.b.Call("-", group, c.window.fetchValue(group, first)), fold.Int8(1))
}

func expandPercentRank(c *windowCall) expr.Expr {
	first := c.window.Partition().Start
	return c.buildRatio(c.b.Call("-", c.window.Peers().Start, first), c.b.Call("-", c.window.PartitionRowCount(), fold.Int8(1)))
}

func expandCumeDist(c *windowCall) expr.Expr {
	first := c.window.Partition().Start
	return c.buildRatio(c.b.Call("-", c.window.Peers().End, first), c.window.PartitionRowCount())
}

// buildRatio returns count / max(total, 1) in double precision.
func (c *windowCall) buildRatio(count, total expr.Expr) expr.Expr {
	return c.b.Call("/", c.b.Cast(count, column.Float8), c.b.Cast(c.b.Call("greatest", total, fold.Int8(1)), column.Float8))
}

// expandNtile gives the first buckets one row more than the rest. The bucket count is that of the partition's first row.
func expandNtile(c *windowCall) expr.Expr {
	buckets := c.getIntegerArg(0)
	if source, isColumn := buckets.(*expr.Column); isColumn {
		buckets = c.window.fetchValue(source, c.window.Partition().Start)
	}
	buckets = c.requirePositive(buckets, sqlerr.InvalidArgumentForNtile)
	size := c.window.Define("size", c.b.Call("/", c.window.PartitionRowCount(), buckets))
	largerCount := c.window.Define("larger", c.b.Call("%", c.window.PartitionRowCount(), buckets))
	row := c.window.RowInPartition()
	largerBucket := c.b.Call("/", row, c.b.Call("+", size, fold.Int8(1)))
	bucket := fold.If(c.b.Call("<", largerBucket, largerCount), largerBucket, c.b.Call("/", c.b.Call("-", row, largerCount), size))
	return c.b.Cast(c.b.Call("+", bucket, fold.Int8(1)), column.Int4)
}

// expandLeadLag reads the row whose position is the current one plus or minus the offset, as operator says.
func expandLeadLag(c *windowCall, operator string) expr.Expr {
	offset := fold.Int8(1)
	if len(c.args) > 1 {
		offset = c.getIntegerArg(1)
	}
	values := slices.Concat(c.args[:1], c.args[min(2, len(c.args)):])
	if _, compatible := coerce.FindCommonType(values); !compatible {
		panic(binderr.UndefinedFunction(c.syntax, c.args...))
	}
	values = c.b.Types.Unify(c.syntax.Name, values, nil)
	target := c.b.Call(operator, c.window.Row(), offset)
	inside := fold.And(c.b.Call(">=", target, c.window.Partition().Start), c.b.Call("<", target, c.window.Partition().End))
	value := c.window.fetchValue(c.b.ToColumn(values[0]), fold.When(inside, target))
	if len(values) == 1 {
		return value
	}
	return fold.If(fold.Not(inside), values[1], value)
}

func expandFirstValue(c *windowCall) expr.Expr {
	return c.fetchFromFrame(c.frame.buildRanges(), fold.Int8(0))
}

func expandNthValue(c *windowCall) expr.Expr {
	ranges := c.frame.buildRanges()
	n := c.requirePositive(c.getIntegerArg(1), sqlerr.InvalidArgumentForNthValue)
	return c.fetchFromFrame(ranges, c.b.Call("-", n, fold.Int8(1)))
}

func expandLastValue(c *windowCall) expr.Expr {
	row := &expr.Case{Else: fold.NullOf(column.Int8)}
	for _, rows := range slices.Backward(c.frame.buildRanges()) {
		lastRow := c.b.Call("-", rows.End, fold.Int8(1))
		row.Branches = append(row.Branches, expr.Branch{When: c.b.Call("<", rows.Start, rows.End), Then: lastRow})
	}
	return c.fetchArgument(row)
}

// fetchFromFrame returns the first argument's value at the zero-based index in the rows of ranges.
func (c *windowCall) fetchFromFrame(ranges []expr.RowRange, index expr.Expr) expr.Expr {
	row := &expr.Case{Else: fold.NullOf(column.Int8)}
	for _, rows := range ranges {
		target := c.b.Call("+", rows.Start, index)
		row.Branches = append(row.Branches, expr.Branch{When: c.b.Call("<", target, rows.End), Then: target})
		index = c.b.Call("-", index, c.frame.countRows(rows))
	}
	return c.fetchArgument(row)
}

// fetchArgument returns the first argument's value at the position row.
func (c *windowCall) fetchArgument(row expr.Expr) expr.Expr {
	return c.window.fetchValue(c.b.ToColumn(c.b.Types.DefaultToText(c.args[0])), row)
}
