package bind

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/aggregate"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// windowArgumentClause is the clause name of a window's keys and of a window function's arguments.
const windowArgumentClause = "a window function's arguments or a window definition"

// windowBinder binds the window specifications of one SELECT.
type windowBinder struct {
	// input binds the windows' keys and the functions' arguments.
	input *exprBinder
	set   *window.Set
	// named is the WINDOW clause, each entry with what it inherits from another.
	named []sql.Window
	// specs has the keys that have been bound, so that a volatile one is evaluated once.
	specs []boundWindowSpec
}

type boundWindowSpec struct {
	keys   *sql.Window
	window *window.Window
}

// newWindowBinder binds definitions, the WINDOW clause of the query whose columns from can see.
func newWindowBinder(from *exprBinder, groups *groupBinder, definitions []*sql.Window) *windowBinder {
	w := &windowBinder{input: from.forClause(windowArgumentClause)}
	w.set, w.input.scope.groups = window.NewSet(w.input.builder), groups
	for _, definition := range definitions {
		if slices.ContainsFunc(w.named, func(earlier sql.Window) bool { return earlier.Name == definition.Name }) {
			panic(binderr.At(definition.Position(), sqlerr.WindowingError, "window %q is already defined", definition.Name))
		}
		w.named = append(w.named, w.inherit(*definition))
		w.bindWindow(w.named[len(w.named)-1])
	}
	return w
}

// inherit returns spec with what it inherits from a named window.
func (w *windowBinder) inherit(spec sql.Window) sql.Window {
	if spec.Base == "" {
		return spec
	}
	index := slices.IndexFunc(w.named, func(named sql.Window) bool { return named.Name == spec.Base })
	if index < 0 {
		panic(binderr.At(spec.Position(), sqlerr.UndefinedObject, "window %q does not exist", spec.Base))
	}
	switch base := w.named[index]; {
	case spec.Bare:
		return base
	case spec.PartitionBy != nil:
		panic(binderr.At(spec.Position(), sqlerr.WindowingError, "cannot override PARTITION BY clause of window %q", spec.Base))
	case spec.OrderBy != nil && base.OrderBy != nil:
		panic(binderr.At(spec.Position(), sqlerr.WindowingError, "cannot override ORDER BY clause of window %q", spec.Base))
	case base.Frame != nil:
		panic(binderr.At(spec.Position(), sqlerr.WindowingError, "cannot copy window %q because it has a frame clause", spec.Base))
	default:
		spec.PartitionBy, spec.OrderBy = base.PartitionBy, slices.Concat(base.OrderBy, spec.OrderBy)
		return spec
	}
}

// bindWindow binds the PARTITION BY and ORDER BY of syntax.
func (w *windowBinder) bindWindow(syntax sql.Window) *window.Window {
	keys, input := &sql.Window{PartitionBy: syntax.PartitionBy, OrderBy: syntax.OrderBy}, w.input
	if index := slices.IndexFunc(w.specs, func(other boundWindowSpec) bool { return sql.Equal(other.keys, keys) }); index >= 0 {
		return w.specs[index].window
	}
	bindKey := func(e sql.Expr) *expr.Column {
		return input.builder.ToKeyColumn(input.builder.Types.DefaultToText(input.bind(e)), e)
	}
	bound := w.set.Add(sliceutil.Map(keys.PartitionBy, bindKey), sliceutil.Map(keys.OrderBy, func(item sql.OrderItem) expr.SortKey {
		return expr.SortKey{Column: bindKey(item.Expr), Descending: item.Descending, NullsFirst: item.NullsFirst}
	}))
	w.specs = append(w.specs, boundWindowSpec{keys, bound})
	return bound
}

// bindFrame binds the window and the frame that over specifies.
func (w *windowBinder) bindFrame(over sql.Window) *window.Frame {
	spec := w.inherit(over)
	bound := w.bindWindow(spec)
	return bound.NewFrame(spec, func(unit sql.FrameUnit, offset sql.Expr) column.Value { return w.bindFrameOffset(bound, unit, offset) })
}

// bindFrameOffset returns the value of the offset e of a frame of bound.
func (w *windowBinder) bindFrameOffset(bound *window.Window, unit sql.FrameUnit, e sql.Expr) column.Value {
	exprs := w.input.forClause(string(unit))
	value := exprs.bindConstant(e, func() expr.Expr {
		if unit == sql.Range {
			return bound.CoerceRangeOffset(exprs.bind(e), binderr.StartOf(e))
		}
		return exprs.bindAs(e, exprs.scope.clause, column.Int8, function.Assignment)
	})
	switch {
	case value.Null && exprs.builder.Types.IsDescribing(): // a parameter without a value
	case value.Null:
		panic(binderr.At(binderr.StartOf(e), sqlerr.NullValueNotAllowed, "frame offset must not be null"))
	case column.Compare(value, column.Value{Type: value.Type}) < 0 || math.IsNaN(value.Float):
		panic(binderr.At(binderr.StartOf(e), sqlerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function"))
	}
	return value
}

// bindWindowCall binds a call with OVER.
func (b callBinder) bindWindowCall(call *sql.Call) expr.Expr {
	pos := call.Position()
	definition, isWindow := window.Find(call.Name)
	aggregateDefinition, isAggregate := aggregate.Find(call.Name)
	switch {
	case !isWindow && !isAggregate:
		b.bindCall(&sql.Call{Pos: call.Pos, Name: call.Name, Args: call.Args}) // This raises 42883 if there is no such function.
		panic(binderr.At(pos, sqlerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", call.Name))
	case b.scope.clause == aggregateArgumentClause:
		panic(binderr.At(pos, sqlerr.GroupingError, "aggregate function calls cannot contain window function calls"))
	case b.exprs.windows == nil:
		panic(binderr.At(pos, sqlerr.WindowingError, "window functions are not allowed in %s", b.scope.clause))
	case call.Distinct, aggregateDefinition.Distinct:
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "DISTINCT is not implemented for window functions"))
	case call.OrderBy != nil:
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions"))
	case call.Filter != nil && !isAggregate:
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions"))
	}
	frame, input := b.exprs.windows.bindFrame(*call.Over), b.exprs.windows.input
	if !isWindow {
		return input.newCallBinder().bindAggregate(call, frame)
	}
	return definition.Expand(frame, call, sliceutil.Map(call.Args, input.bind))
}
