package sql

import (
	"math"

	"github.com/gsqld/gsqld/column"
)

// Prepare is PREPARE of a *Query or a Change. Text is the whole statement.
type Prepare struct {
	statement
	Name      string
	Types     []column.Type
	Statement Statement
	Text      string
}

// Execute is EXECUTE.
type Execute struct {
	statement
	Name string
	Args []Expr
}

// Declare is DECLARE CURSOR. Text is the whole statement.
type Declare struct {
	statement
	Name         string
	Scroll, Hold bool
	Query        *Query
	Text         string
}

// Direction is how a Fetch reads its Count.
type Direction uint8

// The directions. The last two reach a single row.
const (
	Forward Direction = iota
	Absolute
	Relative
)

// AllRows is the Count of FETCH ALL.
const AllRows = math.MaxInt64

// Fetch is FETCH, or MOVE if Move is set. BACKWARD is Forward by a negative Count.
type Fetch struct {
	statement
	Cursor    string
	Direction Direction
	Count     int64
	Move      bool
}

// Close is CLOSE. Cursor is empty for ALL.
type Close struct {
	statement
	Cursor string
}

// Unlisten is UNLISTEN.
type Unlisten struct{ statement }

// Comment is COMMENT ON. An empty Text removes the comment.
type Comment struct {
	statement
	// Kind is "DATABASE", "SCHEMA", "TABLE", "VIEW" or "COLUMN".
	Kind string
	// Name is the relation. For a database or a schema it has no Schema.
	Name   Name
	Column string
	Text   string
}
