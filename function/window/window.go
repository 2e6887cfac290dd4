package window

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// Window is one partitioning and ordering of the rows, with all that is computed in that order.
type Window struct {
	Node logical.Window
	// b builds expressions over the window's input rows.
	b *build.ExprBuilder
	// partitionAggregates are the aggregates over whole partitions, which need no order.
	partitionAggregates []expr.Aggregate
}

// New returns a window that adds its columns to node.
func New(b *build.ExprBuilder, node logical.Window) *Window { return &Window{Node: node, b: b} }

// addPosition returns a row number that counts from the first row of the input. A rewrite may split the
// partitions, so only differences within a partition are meaningful.
func (w *Window) addPosition(kind expr.PositionKind, keyCount int) *expr.Column {
	for _, p := range w.Node.Positions {
		if p.Kind == kind && p.Keys == keyCount {
			return p.Column
		}
	}
	name := "row"
	if kind != expr.Row {
		run := "peers"
		if keyCount == w.Node.PartitionKeys {
			run = "partition"
		}
		name = run + [...]string{expr.RunStart: "_start", expr.RunEnd: "_end", expr.RunNumber: "_number"}[kind]
	}
	c := w.b.Plan.NewBigintColumn(name)
	w.Node.Positions = append(w.Node.Positions, expr.Position{Column: c, Kind: kind, Keys: keyCount})
	return c
}

// Run returns the adjacent rows that equal the current row in the first keyCount sort keys.
func (w *Window) Run(keyCount int) expr.RowRange {
	return expr.RowRange{Start: w.addPosition(expr.RunStart, keyCount), End: w.addPosition(expr.RunEnd, keyCount)}
}

// Row returns the position of the current row.
func (w *Window) Row() expr.Expr { return w.addPosition(expr.Row, 0) }

// Partition returns the rows of the current partition.
func (w *Window) Partition() expr.RowRange { return w.Run(w.Node.PartitionKeys) }

// Peers returns the current row's peers, which equal it in all sort keys.
func (w *Window) Peers() expr.RowRange { return w.Run(len(w.Node.Keys)) }

func (w *Window) peerGroup() *expr.Column { return w.addPosition(expr.RunNumber, len(w.Node.Keys)) }

// RowInPartition returns the zero-based index of the current row in its partition.
func (w *Window) RowInPartition() expr.Expr { return w.b.Call("-", w.Row(), w.Partition().Start) }

// PartitionRowCount returns the number of rows in the current partition.
func (w *Window) PartitionRowCount() expr.Expr {
	return w.b.Call("-", w.Partition().End, w.Partition().Start)
}

// addLookup returns the column of the lookup next, reusing that of an equal one.
func (w *Window) addLookup(name string, t column.Type, next logical.Lookup) *expr.Column {
	for _, existing := range w.Node.Lookups {
		if existing.Equal(next) {
			return existing.Column
		}
	}
	next.Column = w.b.Plan.Columns.New(name, t)
	w.Node.Lookups = append(w.Node.Lookups, next)
	return next.Column
}

// Define returns a column that holds value, an expression over the window's positions.
func (w *Window) Define(name string, value expr.Expr) *expr.Column {
	if c, ok := value.(*expr.Column); ok {
		return c
	}
	return w.addLookup(name, value.Type(), logical.Lookup{Kind: logical.LookupProject, Value: value})
}

// fetchValue returns the value of source at the position row, or NULL if row is NULL.
func (w *Window) fetchValue(source *expr.Column, row expr.Expr) expr.Expr {
	return w.addLookup(source.Name, source.T, logical.Lookup{Kind: logical.LookupValue, Sources: []*expr.Column{source}, Value: row})
}

// searchPartition returns the first row of the partition whose source satisfies predicate, or else the partition's end.
func (w *Window) searchPartition(source *expr.Column, predicate func(candidate expr.Expr) expr.Expr) expr.Expr {
	return w.addLookup("bound", column.Int8.Type(), logical.Lookup{
		Kind: logical.LookupBound, Sources: []*expr.Column{source}, Ranges: []expr.RowRange{w.Partition()},
		Value: predicate(logical.CandidateValue{Source: source.T}),
	})
}
