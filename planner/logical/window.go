package logical

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// Window sorts rows, and adds columns that depend on the other rows of a partition: those that are
// equal in the first PartitionKeys keys.
type Window struct {
	Input         Node
	Keys          []expr.SortKey
	PartitionKeys int
	Positions     []expr.Position
	// Lookups may read the positions, and the lookups before them.
	Lookups []Lookup
	// OrdersOutput is set if the query depends on the output order, as it does on a Sort's.
	OrdersOutput bool
}

// LookupKind selects the physical step that a Lookup becomes, which defines its semantics.
type LookupKind uint8

// The kinds, with the fields that each has besides Column.
const (
	LookupProject   LookupKind = iota // Value, which is computed once for the lookups after it
	LookupValue                       // one source, and its row as Value
	LookupBound                       // one source, one range, and a condition on CandidateValue as Value
	LookupAggregate                   // Op of the sources over the ranges
)

// Lookup defines a column of a Window.
type Lookup struct {
	Kind   LookupKind
	Column *expr.Column
	// Sources are read in other rows. They are the input's columns, or positions.
	Sources []*expr.Column
	Value   expr.Expr
	Ranges  []expr.RowRange
	Op      expr.AggregateOp
}

// CandidateValue is a placeholder for the source column's value in the candidate row of a frame-bound search.
type CandidateValue struct{ Source column.Type }

func (t CandidateValue) Type() column.Type                  { return t.Source }
func (t CandidateValue) Children() []expr.Expr              { return nil }
func (t CandidateValue) WithChildren([]expr.Expr) expr.Expr { return t }

// PartitionAggregate is a window aggregate over whole partitions: it appends to each row the aggregates of all rows
// with the same keys. It needs no sort, and a rule rewrites it as an Aggregate and a join.
type PartitionAggregate struct {
	Input      Node
	Keys       []*expr.Column
	Aggregates []expr.Aggregate
}

func (n *Window) Inputs() []Node             { return []Node{n.Input} }
func (n *PartitionAggregate) Inputs() []Node { return []Node{n.Input} }

func (n *Window) Output() []*expr.Column {
	columns := appendColumns(n.Input.Output())
	for _, position := range n.Positions {
		columns = append(columns, position.Column)
	}
	for _, lookup := range n.Lookups {
		columns = append(columns, lookup.Column)
	}
	return columns
}

func (n *PartitionAggregate) Output() []*expr.Column {
	return appendColumns(n.Input.Output(), listAggregateColumns(n.Aggregates)...)
}

// Equal reports whether two lookups of one Window are proven to have equal values.
func (l *Lookup) Equal(other Lookup) bool {
	sameRows := func(a, b expr.RowRange) bool { return expr.Equal(a.Start, b.Start) && expr.Equal(a.End, b.End) }
	return l.Kind == other.Kind && l.Op == other.Op && slices.Equal(l.Sources, other.Sources) &&
		slices.EqualFunc(l.Ranges, other.Ranges, sameRows) && (l.Value == nil || expr.Equal(l.Value, other.Value))
}

func (l *Lookup) mapExpressions(change func(expr.Expr) expr.Expr) {
	l.Sources = expr.MapColumns(l.Sources, change)
	if l.Value != nil {
		l.Value = change(l.Value)
	}
	l.Ranges = updateCopies(l.Ranges, func(r *expr.RowRange) { r.Start, r.End = change(r.Start), change(r.End) })
}
