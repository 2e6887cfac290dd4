package aggregate

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// Groups describes the groups that an ordered-set aggregate is computed over.
type Groups struct {
	// Keys are the columns that identify a row's group, before the rows are aggregated.
	Keys []*expr.Column
	// Windows collects the windows that are evaluated before the rows are aggregated.
	Windows *window.Set
	// HasGroupingSets is set if the query has several grouping sets.
	HasGroupingSets bool
}

// orderedSetCall is a call with WITHIN GROUP. A window sorts each group's values before aggregation, and the
// result is the maximum of an expression that is NULL in all rows but the one at the required position.
type orderedSetCall struct {
	call         *Call
	b            *build.ExprBuilder
	groups       Groups
	interpolates bool
	sortKey      expr.SortKey
	// partition has the group's keys, and whether the value is NULL.
	partition []*expr.Column
}

// Expand returns the result of call, whose Args are the direct arguments followed by the WITHIN GROUP expressions.
func (d OrderedSetDefinition) Expand(call *Call, groups Groups) expr.Expr {
	syntax := call.syntax
	if len(syntax.OrderBy) != 1 || len(syntax.Args) != d.directArgCount {
		panic(binderr.UndefinedFunction(syntax, call.Args...))
	}
	c := orderedSetCall{call: call, b: call.b, groups: groups, interpolates: d.interpolates}
	key := call.b.ToKeyColumn(call.applyFilter(c.coerceSortedValue()), syntax)
	c.sortKey = expr.SortKey{Column: key, Descending: syntax.OrderBy[0].Descending}
	c.partition = append(slices.Clip(groups.Keys), call.b.ToColumn(fold.IsNull(key)))
	return d.expand(c)
}

func (c orderedSetCall) coerceSortedValue() expr.Expr {
	switch value := c.call.Args[len(c.call.Args)-1]; {
	case !c.interpolates || value.Type().ID == column.Interval:
		return c.b.Types.DefaultToText(value)
	case coerce.IsNumeric(value.Type().ID) || value.Type().ID == column.Unknown:
		return c.b.Cast(value, column.Float8)
	default:
		panic(binderr.UndefinedFunction(c.call.syntax, c.call.Args...))
	}
}

// selectValueAt returns the value in the group's row at the zero-based index, in the order of w.
func (c orderedSetCall) selectValueAt(w *window.Window, index expr.Expr) expr.Expr {
	return c.call.accumulate(expr.Max, fold.When(c.b.Call("=", w.RowInPartition(), index), c.sortKey.Column), nil)
}

// expandMode selects the first of the longest runs of equal values.
func (c orderedSetCall) expandMode() expr.Expr {
	w := c.groups.Windows.Add(c.partition, []expr.SortKey{c.sortKey})
	repeats := w.Define("repeats", c.b.Call("-", w.Peers().End, w.Peers().Start))
	return c.selectValueAt(c.groups.Windows.Add(c.partition, []expr.SortKey{{Column: repeats, Descending: true}, c.sortKey}), fold.Int8(0))
}

// expandPercentiles accepts one fraction or an array of them.
func (c orderedSetCall) expandPercentiles() expr.Expr {
	fraction := c.call.Args[0]
	if fold.IsVariable(fraction) && fraction.Type().ID != column.Unknown && (c.groups.HasGroupingSets || fraction.Type().ID.IsArray()) {
		panic(sqlerr.Unsupported("anything but constants and parameters as these fractions").At(c.call.syntax.Position()))
	}
	if k := fraction.Type().ID; !coerce.IsNumeric(k.Element()) && k != column.Unknown {
		panic(binderr.UndefinedFunction(c.call.syntax, c.call.Args...))
	}
	if !fraction.Type().ID.IsArray() {
		return c.buildPercentile(c.b.HoistUnlessConstant(c.b.Cast(fraction, column.Float8)))
	}
	binderr.CheckArrayElement(c.sortKey.Column, c.call.syntax.Position())
	fractions, t := fraction.(*expr.Const).Value, c.sortKey.Column.T.Array()
	result := fold.Const(column.Value{Type: t, Null: fractions.Null})
	if fractions.Cardinality() > 0 {
		result = c.b.Funcs.BuildArray(sliceutil.Map(fractions.Elements(), func(v column.Value) expr.Expr {
			return c.buildPercentile(c.b.Cast(fold.Const(v), column.Float8))
		}))
	}
	return fold.When(c.b.Call(">", c.call.accumulate(expr.Count, c.sortKey.Column, nil), fold.Int8(0)), result)
}

func (c orderedSetCall) buildPercentile(fraction expr.Expr) expr.Expr {
	outOfRange := fold.Or(c.b.Call("<", fraction, fold.Float8(0)), c.b.Call(">", fraction, fold.Float8(1)))
	fraction = fold.RaiseIf(outOfRange, sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value is not between 0 and 1"), fraction)
	w := c.groups.Windows.Add(c.partition, []expr.SortKey{c.sortKey})
	roundToBigint := func(rounding string, v expr.Expr) expr.Expr {
		return c.b.Cast(c.b.Call(rounding, v), column.Int8)
	}
	if !c.interpolates {
		index := c.b.Call("-", roundToBigint("ceil", c.b.Call("*", fraction, w.PartitionRowCount())), fold.Int8(1))
		return c.selectValueAt(w, fold.If(c.b.Call("<", index, fold.Int8(0)), fold.Int8(0), index))
	}
	position := w.Define("place", c.b.Call("*", fraction, c.b.Call("-", w.PartitionRowCount(), fold.Int8(1))))
	low, high := c.selectValueAt(w, roundToBigint("floor", position)), c.selectValueAt(w, roundToBigint("ceil", position))
	remainder := c.b.Call("-", position, c.b.Call("floor", position))
	weight := c.call.accumulate(expr.Max, fold.When(fold.Not(fold.IsNull(c.sortKey.Column)), remainder), nil)
	return fold.If(c.b.Call("=", weight, fold.Float8(0)), low, c.b.Call("+", low, c.b.Call("*", c.b.Call("-", high, low), weight)))
}
