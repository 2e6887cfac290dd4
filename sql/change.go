package sql

// DML is a statement that writes rows: an *Insert, an *Update or a *Delete.
type DML interface {
	Statement
	// Returns gives the RETURNING list, which is empty if there is none.
	Returns() []Target
}

type change struct {
	statement
	Table TableRef
	// Returning is the RETURNING list.
	Returning []Target
}

func (c *change) Returns() []Target { return c.Returning }

// Insert is INSERT. Columns is empty if none were listed, and Query is nil for DEFAULT VALUES.
type Insert struct {
	change
	With    []CTE
	Columns []Ident
	Query   *Query
	// Overrides is OVERRIDING SYSTEM VALUE.
	Overrides bool
	// OnConflict may be nil.
	OnConflict *OnConflict
}

// OnConflict is ON CONFLICT. Set is empty for DO NOTHING, and Where may be nil.
type OnConflict struct {
	Columns    []Ident
	Constraint string
	Set        []Assignment
	Where      Expr
}

// HasTarget reports whether the clause names a key.
func (c *OnConflict) HasTarget() bool { return len(c.Columns) > 0 || c.Constraint != "" }

// RowSelection chooses the rows of an UPDATE or a DELETE. From is FROM or USING, and Where may be nil.
type RowSelection struct {
	With  []CTE
	From  []From
	Where Expr
}

// Update is UPDATE.
type Update struct {
	change
	RowSelection
	Set []Assignment
}

// Assignment is one column of a SET clause, whose Value may be a *Default. An assignment to several
// columns has Columns instead, with Query for SET (a, b) = (SELECT …) or Row for SET (a, b) = ROW(…).
type Assignment struct {
	Column Ident
	Value  Expr

	Columns []Ident
	Query   *Query
	Row     *Row
}

// Delete is DELETE.
type Delete struct {
	change
	RowSelection
}
