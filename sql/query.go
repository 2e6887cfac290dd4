package sql

// Query is a SELECT, VALUES or set operation, with the clauses that any of them may have.
type Query struct {
	statement
	With    []CTE
	Body    Body
	OrderBy []OrderItem
	// Limit and Offset may be nil.
	Limit, Offset Expr
	// WithTies also keeps the rows that tie with the last one under OrderBy.
	WithTies bool
}

// CTE is one query of a WITH clause. Columns renames its first columns.
type CTE struct {
	Name    string
	Columns []string
	Query   *Query
	// Recursive is set for every query of a WITH RECURSIVE.
	Recursive bool
	// ReferenceCount is the number of references to the CTE in FROM clauses within its scope.
	ReferenceCount int
	Pos            int
}

// OrderItem is one key of ORDER BY, with the default NULL ordering filled in.
type OrderItem struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

// Body is a *Select, a *Values or a *SetOperation.
type Body interface{ isBody() }

func (*Select) isBody()       {}
func (*Values) isBody()       {}
func (*SetOperation) isBody() {}

// Select is SELECT, up to HAVING. Where and Having may be nil.
type Select struct {
	Distinct   bool
	DistinctOn []Expr
	Targets    []Target
	From       []From
	Where      Expr
	GroupBy    []Expr
	// DistinctSets drops the grouping sets that repeat another.
	DistinctSets bool
	// Grouped is set by any GROUP BY, even one without keys.
	Grouped bool
	Having  Expr
	Windows []*Window
}

// SetKind says which grouping sets are made of some items.
type SetKind uint8

// The kinds.
const (
	List   SetKind = iota // all items together, as in (a, b) and ()
	Rollup                // every prefix of the items
	Cube                  // every subset of the items
	Sets                  // each item by itself
)

// GroupingSet stands only in GROUP BY, or among another's Items.
type GroupingSet struct {
	Pos
	Kind  SetKind
	Items []Expr
}

// Target is an entry of a select list. Alias may be empty.
type Target struct {
	Expr  Expr
	Alias string
}

// Values is a VALUES list, of one row at least.
type Values struct{ Rows [][]Expr }

// SetOperator is the keyword of a set operation.
type SetOperator string

// The set operators.
const (
	Union     SetOperator = "UNION"
	Intersect SetOperator = "INTERSECT"
	Except    SetOperator = "EXCEPT"
)

// SetOperation combines the rows of two queries.
type SetOperation struct {
	Operator    SetOperator
	All         bool
	Left, Right *Query
}

// From is a *TableRef, a *Derived, a *FunctionRef or a *Join.
type From interface{ isFrom() }

func (*TableRef) isFrom()     {}
func (*DerivedTable) isFrom() {}
func (*FunctionRef) isFrom()  {}
func (*Join) isFrom()         {}

// Alias renames a FROM item and its first columns. Name is empty if there is no alias.
type Alias struct {
	Name    string
	Columns []string
}

// TableRef names a relation or a CTE.
type TableRef struct {
	Name  Name
	Alias Alias
	// Sample is the percentage of TABLESAMPLE, or nil.
	Sample Expr
}

// DerivedTable is a subquery in FROM.
type DerivedTable struct {
	Query   *Query
	Lateral bool
	Alias   Alias
}

// FunctionRef is a call in FROM, or several side by side. It is always lateral.
type FunctionRef struct {
	Calls      []Expr
	Ordinality bool
	Alias      Alias
}

// JoinKind says which sides of a join keep their rows that have no match.
type JoinKind uint8

// The kinds. A cross join is an InnerJoin without a condition.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// Join has at most one of Natural, Using and On.
type Join struct {
	Kind        JoinKind
	Left, Right From
	Natural     bool
	Using       []string
	// UsingAlias names the merged columns, as in USING (x) AS j.
	UsingAlias string
	On         Expr
	Alias      Alias
}
