package sql

// Constraints are those of a table or of a column, other than NOT NULL.
type Constraints struct {
	Keys   []Key
	Checks []Check
}

// Key is PRIMARY KEY or UNIQUE. Name is empty if none was written, as for a Check.
type Key struct {
	Name    string
	Primary bool
	Columns []string
	Pos     int
}

// Check is CHECK. Text is for ParseExpr.
type Check struct{ Name, Text string }

// SequenceOptions is what makes a column serial, or an identity column.
type SequenceOptions struct {
	Identity, Always bool
	Start, Increment int64
	// Name is that of its sequence, if one was written.
	Name string
}

// CreateSequence is CREATE SEQUENCE.
type CreateSequence struct {
	statement
	Name        Name
	IfNotExists bool
	Options     SequenceOptions
}

// AlterSequenceOwner is ALTER SEQUENCE … OWNED BY.
type AlterSequenceOwner struct {
	statement
	Name, Table Name
	Column      string
}

// DropSequence is DROP SEQUENCE.
type DropSequence struct {
	statement
	Names    []Name
	IfExists bool
}

// CreateIndex is CREATE INDEX on columns. Its Key is never Primary.
type CreateIndex struct {
	statement
	Key
	Table               Name
	Unique, IfNotExists bool
}

// DropIndex is DROP INDEX.
type DropIndex struct {
	statement
	Names    []Name
	IfExists bool
}
