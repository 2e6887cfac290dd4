package valuerange

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// Analysis derives the ranges of a logical plan's columns. It analyzes each CTE once. The zero value
// is ready to use.
type Analysis struct {
	cteRanges map[*logical.CTE]ColumnRanges
}

// AnalyzeTree returns the ranges of the columns that the nodes of root define.
func (a *Analysis) AnalyzeTree(root logical.Node) ColumnRanges {
	ranges := ColumnRanges{}
	logical.Transform(root, func(n logical.Node) logical.Node {
		a.AnalyzeNode(n, ranges)
		return n
	})
	return ranges
}

// AnalyzeNode adds the columns that n defines to ranges, which must already cover n's inputs.
func (a *Analysis) AnalyzeNode(n logical.Node, ranges ColumnRanges) {
	switch n := n.(type) {
	case *logical.Scan:
		for i, c := range n.Columns {
			if c.T.ID.IsExact() {
				ranges[c.ID] = OfTableColumn(n.Table, n.Indexes[i])
			}
		}
	case *logical.CTEScan:
		cteRanges := a.analyzeCTE(n.Source)
		for i, c := range n.Columns {
			if r, ok := cteRanges[n.Source.Columns[n.Indexes[i]].ID]; ok {
				ranges[c.ID] = r
			}
		}
	case *logical.Series:
		ranges[n.Index.ID] = OfSeriesIndex(n.Count)
	case *logical.Window:
		for _, p := range n.Positions {
			ranges[p.Column.ID] = OfWindowPosition()
		}
	case *logical.Project:
		ranges.addAssignments(n.Assignments)
	case *logical.Aggregate:
		ranges.addAssignments(n.Keys)
	}
}

func (a *Analysis) analyzeCTE(cte *logical.CTE) ColumnRanges {
	if a.cteRanges == nil {
		a.cteRanges = map[*logical.CTE]ColumnRanges{}
	}
	if a.cteRanges[cte] == nil {
		a.cteRanges[cte] = a.AnalyzeTree(cte.Root)
	}
	return a.cteRanges[cte]
}

// ColumnRanges maps a column to its proven range. A column without an entry has no known range.
type ColumnRanges map[expr.ID]column.Range

func (ranges ColumnRanges) addAssignments(assignments []expr.Assignment) {
	for _, a := range assignments {
		if r, ok := ranges.Derive(a.Value); ok {
			ranges[a.Column.ID] = r
		}
	}
}

// Derive returns the range of e. It returns false if the range is unknown or a call in e can fail.
func (ranges ColumnRanges) Derive(e expr.Expr) (column.Range, bool) {
	if !e.Type().ID.IsExact() {
		return column.Range{}, false
	}
	switch e := e.(type) {
	case *expr.Column:
		r, ok := ranges[e.ID]
		return r, ok
	case *expr.Const:
		return OfConstant(e.Value), !e.Value.Null
	case *expr.Call:
		return ranges.deriveCall(e)
	case *expr.Coalesce:
		return ranges.deriveUnion(e.Args)
	case *expr.Case:
		results := []expr.Expr{e.Else}
		for _, b := range e.Branches {
			results = append(results, b.Then)
		}
		r, ok := ranges.deriveUnion(results)
		return r, ok && !expr.CanFail(e)
	default:
		return column.Range{}, false
	}
}

// deriveUnion returns a range that contains all the values and zero, the placeholder for a NULL.
func (ranges ColumnRanges) deriveUnion(values []expr.Expr) (union column.Range, ok bool) {
	for _, value := range values {
		if c, ok := value.(*expr.Const); ok && c.Value.Null {
			continue
		}
		r, ok := ranges.Derive(value)
		if !ok {
			return column.Range{}, false
		}
		union = union.Union(r)
	}
	return union, true
}

func (ranges ColumnRanges) deriveCall(call *expr.Call) (column.Range, bool) {
	args := make([]column.Range, len(call.Args))
	for i, arg := range call.Args {
		var ok bool
		if args[i], ok = ranges.Derive(arg); !ok {
			return column.Range{}, false
		}
	}
	return OfCall(call.Func, args)
}

// CanOverflow reports whether one of the aggregates may fail although its argument does not. With
// nil ranges it uses only the arguments' types.
func CanOverflow(aggregates []expr.Aggregate, ranges ColumnRanges) bool {
	return slices.ContainsFunc(aggregates, ranges.canOverflow)
}

func (ranges ColumnRanges) canOverflow(a expr.Aggregate) bool {
	const safeDigits, safeBits = 24, 80 // a sum of 10^13 such values fits in a numeric
	if a.Op != expr.Sum {
		return false
	}
	if t := StripWideningCast(a.Arg).Type(); t.ID.IsInteger() || t.ID == column.Numeric && t.Digits() <= safeDigits {
		return false
	}
	r, ok := ranges.Derive(a.Arg)
	return !ok || max(r.Min.BitLen(), r.Max.BitLen()) > safeBits
}

// StripWideningCast returns e without the cast that converts an integer to the type of its sum.
func StripWideningCast(e expr.Expr) expr.Expr {
	if call, ok := e.(*expr.Call); ok && call.Func.Name == function.CastName && !call.Func.CanFail && call.Type().ID.IsExact() && call.Type().Scale == 0 {
		return call.Args[0]
	}
	return e
}
