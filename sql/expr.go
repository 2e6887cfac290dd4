package sql

import "github.com/gsqld/gsqld/column"

// Expr is a pointer to one of the expression types in this file.
type Expr interface{ Position() int }

// Pos is where an expression stands: at its operator if it has one, or else at its start.
type Pos int

// Position returns the 1-based byte offset, or 0.
func (p Pos) Position() int { return int(p) }

// Literal is a constant as it was written. Kind is Unknown for a string or NULL, Numeric for any
// number, or Bool.
type Literal struct {
	Pos
	Kind column.TypeID
	Text string
	Null bool
}

// Param is $Number.
type Param struct {
	Pos
	Number int
}

// Default is DEFAULT in the VALUES of an INSERT.
type Default struct{ Pos }

// ColumnRef is name, table.name or schema.table.name. With Star set, it has no Name.
type ColumnRef struct {
	Pos
	Schema, Table, Name string
	Star                bool
}

// Operator applies an operator's symbol. Left is nil for a prefix operator. LIKE is "~~".
type Operator struct {
	Pos
	Symbol      string
	Left, Right Expr
}

// BoolExpr is AND, or else OR, of two or more operands.
type BoolExpr struct {
	Pos
	And  bool
	Args []Expr
}

// Not is NOT.
type Not struct {
	Pos
	Arg Expr
}

// Predicate is what IS tests for.
type Predicate string

// The predicates.
const (
	IsNull    Predicate = "NULL"
	IsTrue    Predicate = "TRUE"
	IsFalse   Predicate = "FALSE"
	IsUnknown Predicate = "UNKNOWN"
)

// Is is IS [NOT] NULL, TRUE, FALSE or UNKNOWN.
type Is struct {
	Pos
	Arg       Expr
	Predicate Predicate
	Negated   bool
}

// Distinct is IS [NOT] DISTINCT FROM.
type Distinct struct {
	Pos
	Left, Right Expr
	Negated     bool
}

// Between is [NOT] BETWEEN [SYMMETRIC].
type Between struct {
	Pos
	Arg, Low, High     Expr
	Negated, Symmetric bool
}

// Quantified compares Left with ANY or ALL of a Query's rows, of an Array's elements or, if both are
// nil, of a List. IN is = ANY and NOT IN is <> ALL.
type Quantified struct {
	Pos
	Symbol string
	All    bool
	Left   Expr
	List   []Expr
	Array  Expr
	Query  *Query
}

// Array is ARRAY[…].
type Array struct {
	Pos
	Elements []Expr
}

// Subscript is Arg[Low], or the slice Arg[Low:High], either of whose bounds may be nil.
type Subscript struct {
	Pos
	Arg, Low, High Expr
	Slice          bool
	// Chained says that it follows another subscript without parentheses, as for a second dimension.
	Chained bool
}

// FieldOf is (Arg).Name, or (Arg).* if Star is set.
type FieldOf struct {
	Pos
	Arg  Expr
	Name string
	Star bool
}

// Row is ROW(…), or a list in parentheses.
type Row struct {
	Pos
	Fields []Expr
}

// Subquery is a scalar subquery, EXISTS or ARRAY.
type Subquery struct {
	Pos
	Query         *Query
	Exists, Array bool
}

// Case is CASE. Arg and Else may be nil.
type Case struct {
	Pos
	Arg   Expr
	Whens []When
	Else  Expr
}

// When is one WHEN … THEN ….
type When struct{ Condition, Result Expr }

// Cast is x::type, CAST or a literal after a type's name.
type Cast struct {
	Pos
	Arg  Expr
	Type column.Type
}

// Call is a call of a function or an aggregate. Those with a syntax of their own, such as COALESCE,
// EXTRACT and CURRENT_DATE, are calls too, named in lower case.
type Call struct {
	Pos
	Name string
	Args []Expr
	// ArgNames is empty, or has for each argument its name or "".
	ArgNames []string
	// Star, Distinct and Filter belong to aggregates. Filter may be nil.
	Star, Distinct bool
	Filter         Expr
	// OrderBy is an aggregate's, which stands after the arguments or in WITHIN GROUP.
	OrderBy     []OrderItem
	WithinGroup bool
	// Over is set for a window function.
	Over *Window
}
