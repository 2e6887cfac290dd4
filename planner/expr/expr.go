// Package expr holds typed scalar expressions. They are immutable, so subexpressions may be shared.
package expr

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// Expr is a pointer to one of the types in this file, or a *logical.Subquery before unnesting.
type Expr interface {
	Type() column.Type
	// Children returns the operands, in the order of evaluation.
	Children() []Expr
	// WithChildren returns a copy with other operands.
	WithChildren(children []Expr) Expr
}

// ID identifies a column throughout a statement's plan.
type ID int32

// Column is a column of a plan, and the expression that references it. Its identity is its ID.
type Column struct {
	ID ID
	// Name is used only by EXPLAIN.
	Name string
	T    column.Type
}

// Const is a literal, a parameter's value or a folded expression.
type Const struct{ Value column.Value }

// Call applies a function to arguments of exactly its parameter types. The operands of a comparison
// have the same physical type and scale, so those of "=" can be join keys.
type Call struct {
	Func *function.Function
	Args []Expr
}

// And is SQL's AND. An operand is not evaluated for a row where an earlier one is false.
type And struct{ Args []Expr }

// Or is SQL's OR. An operand is not evaluated for a row where an earlier one is true.
type Or struct{ Args []Expr }

// Not is SQL's NOT.
type Not struct{ Arg Expr }

// IsNull is SQL's IS NULL.
type IsNull struct{ Arg Expr }

// NotDistinct is IS NOT DISTINCT FROM, on operands of the same physical type and scale.
type NotDistinct struct{ Left, Right Expr }

// Case gives the Then of the first true When. Nothing later is evaluated for that row. Else is never
// nil, and has the type of every Then.
type Case struct {
	Branches []Branch
	Else     Expr
}

// Branch is one WHEN … THEN ….
type Branch struct{ When, Then Expr }

// Coalesce gives the first operand that is not NULL. Nothing later is evaluated for that row.
type Coalesce struct{ Args []Expr }

// In tests whether Arg is in Values, a non-empty, sorted list of distinct non-NULL constants of its
// type.
type In struct {
	Arg    Expr
	Values *column.Vector
}

// Assignment defines a column.
type Assignment struct {
	Column *Column
	Value  Expr
}

// AggregateOp is a primitive aggregate that the engines implement. Other aggregates are expressions
// over these.
type AggregateOp uint8

// The operations. All but List skip NULLs, and all but Count give NULL for no values.
const (
	// Count gives a bigint. Without an argument it counts rows.
	Count AggregateOp = iota
	// Sum adds bigints, numerics, doubles or intervals, giving the same kind and scale. Only the
	// total can overflow.
	Sum
	Min
	Max
	// BitOr and BitXor combine integers.
	BitOr
	BitXor
	// Comoment is the sum of (x - mean of x) * (y - mean of y), for the doubles Arg and SecondArg, which
	// are NULL in the same rows. It is NaN if a value is infinite or NaN.
	Comoment
	// Concat joins strings in the order of their rows. SecondArg, which is never NULL, goes before each but
	// the first.
	Concat
	// List makes an array of values in the order of their rows. It keeps NULLs, and takes the rows for
	// which SecondArg is true.
	List
)

func (op AggregateOp) String() string {
	return [...]string{
		Count: "count", Sum: "sum", Min: "min", Max: "max", BitOr: "bit_or", BitXor: "bit_xor",
		Comoment: "comoment", Concat: "string_agg", List: "array_agg",
	}[op]
}

// IsMergeable reports whether op is decomposable: partial results can be merged into that of the whole
// group.
func (op AggregateOp) IsMergeable() bool { return op != Comoment && !op.IsOrdered() }

// IsOrdered reports whether the result depends on the order of the rows.
func (op AggregateOp) IsOrdered() bool { return op == Concat || op == List }

// Aggregate defines a column by accumulating an expression over a group.
type Aggregate struct {
	Column *Column
	Op     AggregateOp
	Arg    Expr
	// SecondArg is the second argument of Comoment, Concat or List.
	SecondArg Expr
	// Distinct, if set, takes one row for each combination of these columns, which are all that the
	// arguments read. Neither it nor the Order in which rows are taken is set in a physical plan.
	Distinct []*Column
	Order    []SortKey
}

// Arguments returns those of Arg and SecondArg that are set.
func (a Aggregate) Arguments() []Expr {
	switch {
	case a.SecondArg != nil:
		return []Expr{a.Arg, a.SecondArg}
	case a.Arg != nil:
		return []Expr{a.Arg}
	default:
		return nil
	}
}

// SplitPhases splits a into a partial aggregate and a final one that merges the partial results into a's
// column. A merged count is NULL if there are no partial results.
func (a Aggregate) SplitPhases(columns *ColumnAllocator) (partial, merged Aggregate) {
	partial, merged = a, a
	partial.Column = columns.New(a.Column.Name, a.Column.T)
	if merged.Arg = partial.Column; a.Op == Count {
		merged.Op = Sum
	}
	return partial, merged
}

// Map returns a with change applied to its arguments and to its Distinct and Order columns.
func (a Aggregate) Map(change func(Expr) Expr) Aggregate {
	if a.Arg != nil {
		a.Arg = change(a.Arg)
	}
	if a.SecondArg != nil {
		a.SecondArg = change(a.SecondArg)
	}
	a.Distinct, a.Order = MapColumns(a.Distinct, change), MapKeys(a.Order, change)
	return a
}

// SortKey is one column of an ordering.
type SortKey struct {
	Column     *Column
	Descending bool
	NullsFirst bool
}

// MapColumns applies change, which must return a column, to each of columns.
func MapColumns(columns []*Column, change func(Expr) Expr) []*Column {
	columns = slices.Clone(columns)
	for i, c := range columns {
		columns[i] = change(c).(*Column)
	}
	return columns
}

// MapKeys applies change, which must return a column, to the column of each key.
func MapKeys(keys []SortKey, change func(Expr) Expr) []SortKey {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Column = change(keys[i].Column).(*Column)
	}
	return keys
}

// ColumnAllocator allocates the column IDs of one statement.
type ColumnAllocator struct{ last ID }

// New returns a column with a new ID.
func (c *ColumnAllocator) New(name string, t column.Type) *Column {
	c.last++
	return &Column{ID: c.last, Name: name, T: t}
}
