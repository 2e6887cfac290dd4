package window

import (
	"cmp"
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/number"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// maxOffset exceeds any row count, and can be added to one without overflow.
const maxOffset = 1 << 40

// Frame is the window frame of one call: the rows that the call reads for each current row.
type Frame struct {
	b      *build.ExprBuilder
	window *Window
	syntax sql.Frame
	// offsets has the offsets of the start and the end, indexed by frameSide.
	offsets [2]column.Value
}

// frameSide is the start or the end of a frame.
type frameSide int

const (
	frameStart frameSide = iota
	frameEnd
)

// NewFrame returns the frame of the window specification syntax. bindOffset returns the constant value of an
// offset, which for RANGE it converts with CoerceRangeOffset.
func (w *Window) NewFrame(syntax sql.Window, bindOffset func(sql.FrameUnit, sql.Expr) column.Value) *Frame {
	f := &Frame{b: w.b, window: w, syntax: *cmp.Or(syntax.Frame, &sql.Frame{Unit: sql.Range, Start: sql.Bound{Unbounded: true}})}
	if f.syntax.Unit == sql.Groups && len(syntax.OrderBy) == 0 {
		panic(binderr.At(syntax.Position(), sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause"))
	}
	for side, offset := range []sql.Expr{f.syntax.Start.Offset, f.syntax.End.Offset} {
		switch {
		case offset == nil:
		case f.syntax.Unit == sql.Range && len(syntax.OrderBy) != 1:
			panic(binderr.At(syntax.Position(), sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column"))
		default:
			f.offsets[side] = bindOffset(f.syntax.Unit, offset)
		}
	}
	return f
}

func (w *Window) getOrderKey() expr.SortKey { return w.Node.Keys[len(w.Node.Keys)-1] }

// CoerceRangeOffset converts the offset of a RANGE frame to the type that measures distances between sort keys.
func (w *Window) CoerceRangeOffset(offset expr.Expr, pos int) expr.Expr {
	key := w.getOrderKey().Column.Type().ID
	distanceKind := key
	switch {
	case key.IsInteger():
		distanceKind, offset = column.Int8, w.b.Types.DefaultTo(offset, key)
	case key.Physical() == column.PhysicalFloat64:
		distanceKind = column.Float8
	case key == column.Numeric:
	case slices.Contains([]column.TypeID{column.Date, column.Time, column.Timestamp, column.TimestampTZ, column.Interval}, key):
		distanceKind = column.Interval
	default:
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s", key))
	}
	offset = w.b.Types.DefaultTo(offset, distanceKind)
	if _, err := w.b.Types.Convert(offset, distanceKind.Type(), function.Implicit); err != nil {
		panic(binderr.At(pos, sqlerr.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s", key, offset.Type().ID))
	}
	return w.b.Cast(offset, distanceKind)
}

func (side frameSide) selectBound(rows expr.RowRange) expr.Expr {
	return [...]expr.Expr{rows.Start, rows.End}[side]
}

// getComparison returns the operator by which the first row at or beyond the side compares with a limit.
func (side frameSide) getComparison(descending bool) string {
	if descending {
		return [...]string{"<=", "<"}[side]
	}
	return [...]string{">=", ">"}[side]
}

// buildBound returns the frame's first row, or the row after its last.
func (f *Frame) buildBound(side frameSide) expr.Expr {
	bound, steps := [...]sql.Bound{f.syntax.Start, f.syntax.End}[side], min(f.offsets[side].Int, maxOffset)
	if bound.Preceding {
		steps = -steps
	}
	switch {
	case bound.Unbounded:
		return side.selectBound(f.window.Partition())
	case f.syntax.Unit == sql.Rows:
		clamp := [...]string{"greatest", "least"}[side]
		return f.b.Call(clamp, f.b.Call("+", f.window.Row(), fold.Int8(steps+int64(side))), side.selectBound(f.window.Partition()))
	case bound.Offset == nil:
		return side.selectBound(f.window.Peers())
	case f.syntax.Unit == sql.Groups:
		limit := f.b.Call("+", f.window.peerGroup(), fold.Int8(steps))
		return f.window.searchPartition(f.window.peerGroup(), func(candidate expr.Expr) expr.Expr {
			return f.b.Call(side.getComparison(false), candidate, limit)
		})
	default:
		return f.buildRangeBound(side, bound.Preceding)
	}
}

// buildRangeBound searches by value. A row whose key is NULL has only its peers in range.
func (f *Frame) buildRangeBound(side frameSide, preceding bool) expr.Expr {
	key := f.window.getOrderKey()
	limit := f.window.Define("limit", f.applyOffset(f.widenKey(key.Column), side, preceding != key.Descending))
	found := f.window.searchPartition(key.Column, func(candidate expr.Expr) expr.Expr {
		return fold.Coalesce(f.b.Call(side.getComparison(key.Descending), f.widenKey(candidate), limit), expr.Bool(!key.NullsFirst))
	})
	return fold.If(fold.IsNull(key.Column), side.selectBound(f.window.Peers()), found)
}

// widenKey returns key in a type where adding an offset neither overflows nor wraps around midnight.
func (f *Frame) widenKey(key expr.Expr) expr.Expr {
	switch key.Type().ID {
	case column.Int8:
		return f.b.Cast(key, column.Numeric)
	case column.Float4:
		return f.b.Cast(key, column.Float8)
	case column.Time:
		micros := &function.Function{Name: function.CastName, Args: []column.Type{key.Type()}, Result: column.Int8.Type(), BinaryCoercible: true}
		return fold.Call(micros, key)
	default:
		return key
	}
}

// applyOffset adds the offset of side to key, or subtracts it.
func (f *Frame) applyOffset(key expr.Expr, side frameSide, subtract bool) expr.Expr {
	offset, operator, sign := f.offsets[side], "+", 1.0
	if subtract {
		operator, sign = "-", -1
	}
	switch {
	case key.Type().ID == column.Float8:
		// An infinite offset from the other infinity reaches every number.
		unbounded := math.Inf(-1)
		if (side == frameEnd) != f.window.getOrderKey().Descending {
			unbounded = math.Inf(1)
		}
		return fold.Call(number.NewFrameOffsetAdd(), key, fold.Float8(sign*offset.Float), fold.Float8(unbounded))
	case f.window.getOrderKey().Column.Type().ID == column.Time:
		offset = column.IntValue(column.Int8, min(column.UnpackInterval(offset.Int128).Micros, maxOffset))
	case key.Type().ID.IsInteger():
		offset.Int = min(offset.Int, maxOffset)
	}
	return f.b.Call(operator, key, fold.Const(offset))
}

// buildRanges returns the frame's rows as one range or, with EXCLUDE, as the ranges around the excluded rows.
func (f *Frame) buildRanges() []expr.RowRange {
	all := expr.RowRange{Start: f.window.Define("frame_start", f.buildBound(frameStart)), End: f.window.Define("frame_end", f.buildBound(frameEnd))}
	if f.syntax.Exclude == sql.ExcludeNone {
		return []expr.RowRange{all}
	}
	current := expr.RowRange{Start: f.window.Row(), End: f.b.Call("+", f.window.Row(), fold.Int8(1))}
	excluded := current
	if f.syntax.Exclude != sql.ExcludeCurrentRow {
		excluded = f.window.Peers()
	}
	from := func(row expr.Expr) expr.Expr { return f.b.Call("greatest", all.Start, row) }
	upTo := func(row expr.Expr) expr.Expr { return f.b.Call("least", all.End, row) }
	ranges := []expr.RowRange{{Start: all.Start, End: upTo(excluded.Start)}, {Start: from(excluded.End), End: all.End}}
	if f.syntax.Exclude == sql.ExcludeTies {
		return slices.Insert(ranges, 1, expr.RowRange{Start: from(current.Start), End: upTo(current.End)})
	}
	return ranges
}

func (f *Frame) countRows(rows expr.RowRange) expr.Expr {
	return f.b.Call("greatest", f.b.Call("-", rows.End, rows.Start), fold.Int8(0))
}

// coversPartition reports whether every row's frame is its whole partition.
func (f *Frame) coversPartition() bool {
	allPeers := f.syntax.Unit == sql.Range && len(f.window.Node.Keys) == f.window.Node.PartitionKeys
	return f.syntax.Exclude == sql.ExcludeNone && (allPeers || f.syntax.Start.Unbounded && f.syntax.End.Unbounded)
}

// Accumulate returns the result, of type t, of the aggregate a over the frame.
func (f *Frame) Accumulate(a expr.Aggregate, t column.Type) expr.Expr {
	if f.coversPartition() && (!a.Op.IsOrdered() || len(f.window.Node.Keys) == f.window.Node.PartitionKeys) {
		return f.b.Plan.AddAggregate(&f.window.partitionAggregates, a, t)
	}
	if a.Arg == nil {
		return f.b.Funcs.Reduce("+", 0, sliceutil.Map(f.buildRanges(), f.countRows))
	}
	return f.window.addLookup(a.Op.String(), t, logical.Lookup{
		Kind: logical.LookupAggregate, Op: a.Op, Sources: sliceutil.Map(a.Arguments(), f.b.ToColumn), Ranges: f.buildRanges(),
	})
}
