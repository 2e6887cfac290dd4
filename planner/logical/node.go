// Package logical holds the logical plan: the relational tree that the binder builds and the rules
// rewrite. Nodes are immutable. Each column is defined by exactly one node of a tree, and operators
// refer to columns by ID, so a rule can move an operator without renumbering anything.
//
// The properties derived here, such as NotNullColumns, IsUnique and Ordering, are proven for the snapshot. A
// result may depend on them.
package logical

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// Query is a tree with its result columns, in order. A column may occur more than once.
type Query struct {
	Root   Node
	Output []*expr.Column
	// Columns allocated the tree's column IDs. The rules allocate from it too.
	Columns *expr.ColumnAllocator
}

// Node is a pointer to one of the operator types in this file, window.go or recursion.go.
type Node interface {
	// Output returns the columns of the node's rows.
	Output() []*expr.Column
	Inputs() []Node
}

// Scan reads a table. Columns[i] is the table's column Indexes[i].
type Scan struct {
	Table   *catalog.Table
	Columns []*expr.Column
	Indexes []int
	// Position, if set, is a bigint that numbers the table's stored rows from 0.
	Position *expr.Column
}

// VirtualScan reads rows generated on the host, including constant VALUES. Columns[i] is the relation's
// field Indexes[i].
type VirtualScan struct {
	Relation *catalog.VirtualTable
	Columns  []*expr.Column
	Indexes  []int
}

// Series is Count rows, which the bigint Index numbers from 0. A SELECT without FROM reads one.
type Series struct {
	Count int64
	Index *expr.Column
}

// Filter keeps the rows where every condition is true. Each condition guards the later ones.
type Filter struct {
	Input      Node
	Conditions []expr.Expr
}

// Project is a projection that appends columns to its input's. An assignment may read earlier ones.
type Project struct {
	Input       Node
	Assignments []expr.Assignment
}

// Expand repeats each row Count times, numbering the copies from 0 in the bigint Index. A count that
// is NULL or less than 1 drops the row.
type Expand struct {
	Input Node
	Count expr.Expr
	Index *expr.Column
}

// JoinKind is the type of a join.
type JoinKind uint8

// The join kinds. The binder produces the first three, and converts RIGHT JOIN to Left.
const (
	Inner  JoinKind = iota
	Left            // also left rows without a match, with NULLs
	Full            // also the rows of either side without a match
	Single          // as Left, but a second match is error 21000
	Semi            // left rows that have a match, and their columns only
	Anti            // left rows that have none
	Mark            // each left row, with the boolean Mark saying whether it has a match
)

// Join matches the pairs of rows for which every condition is true. With Lateral set it is a dependent
// join: Right may read Left's columns.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Conditions  []expr.Expr
	Mark        *expr.Column
	Lateral     bool
	// BuildLeft makes Left the build side of the hash join, instead of Right.
	BuildLeft bool
}

// Aggregate gives a row for each distinct combination of keys, or exactly one if it has no keys.
type Aggregate struct {
	Input      Node
	Keys       []expr.Assignment
	Aggregates []expr.Aggregate
}

// Sort orders rows. A filter, projection, Expand or Limit above it preserves that order.
type Sort struct {
	Input Node
	Keys  []expr.SortKey
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = -1

// Limit skips Offset rows and keeps the next Count.
type Limit struct {
	Input         Node
	Offset, Count int64
}

// UnionAll gives the rows of every branch.
type UnionAll struct {
	Branches []Branch
	Columns  []*expr.Column
}

// Branch is a tree with the columns that are taken from it. They have the types of the columns that
// they feed.
type Branch struct {
	Root    Node
	Columns []*expr.Column
}

// CTE is a materialized common table expression (CTE) or common subexpression: a tree that is
// evaluated once, however many scans read it. It is uncorrelated.
type CTE struct {
	Name string
	Branch

	// notNull memoizes NotNullColumns(Root), which would take exponential time on a chain of CTEs.
	notNull *expr.Set
}

// CTEScan reads a CTE. Columns[i] is its column Indexes[i].
type CTEScan struct {
	Source  *CTE
	Columns []*expr.Column
	Indexes []int
}

// SubqueryKind is the way in which a subquery's rows become a value.
type SubqueryKind uint8

// The kinds.
const (
	// Scalar is Value in the only row, or NULL if there is none.
	Scalar SubqueryKind = iota
	// Exists is whether there is a row.
	Exists
	// Any is the OR of Value over all rows: x IN (SELECT y …) has the Value x = y.
	Any
)

// Subquery is an expression over a tree. Both Root and Value may read outer columns.
type Subquery struct {
	Kind  SubqueryKind
	Root  Node
	Value expr.Expr
}

func (s *Subquery) Type() column.Type {
	if s.Kind == Scalar {
		return s.Value.Type()
	}
	return column.Bool.Type()
}

// Children returns nil, because Value is evaluated over the subquery's rows, not the outer row.
func (s *Subquery) Children() []expr.Expr              { return nil }
func (s *Subquery) WithChildren([]expr.Expr) expr.Expr { return s }
