package sql

import "github.com/gsqld/gsqld/column"

// CreateTable is CREATE TABLE with column definitions.
type CreateTable struct {
	statement
	Name        Name
	IfNotExists bool
	Columns     []ColumnDef
	Likes       []Like
	// Constraints has those of the columns too.
	Constraints
}

// Like is LIKE among a new table's columns, with what it includes.
type Like struct {
	Source Name
	// After is the number of column definitions before it.
	After                                         int
	Comments, Checks, Defaults, Identity, Indexes bool
}

// ColumnDef defines a table's column.
type ColumnDef struct {
	column.Field
	NotNull bool
	// Default may be nil. DefaultText is for ParseExpr.
	Default     Expr
	DefaultText string
	// Sequence is nil unless the column numbers its rows.
	Sequence *SequenceOptions
	Pos      int
}

// AlterTable is ALTER TABLE.
type AlterTable struct {
	statement
	Name     Name
	IfExists bool
	Actions  []AlterTableAction
}

// AlterTableAction is one action of ALTER TABLE. *Constraints are to be added.
type AlterTableAction interface{ isAlteration() }

func (*AddColumn) isAlteration()      {}
func (*Constraints) isAlteration()    {}
func (*DropConstraint) isAlteration() {}
func (*SetDefault) isAlteration()     {}
func (*SetNotNull) isAlteration()     {}
func (*SetType) isAlteration()        {}
func (*AddIdentity) isAlteration()    {}
func (*DropIdentity) isAlteration()   {}
func (*UseSequence) isAlteration()    {}
func (*Restart) isAlteration()        {}
func (*DropColumn) isAlteration()     {}
func (*RenameColumn) isAlteration()   {}
func (*RenameTable) isAlteration()    {}

// AddColumn is ADD COLUMN.
type AddColumn struct {
	ColumnDef
	Constraints
	IfNotExists bool
}

// DropColumn is DROP COLUMN.
type DropColumn struct {
	Name              string
	IfExists, Cascade bool
}

// DropConstraint is DROP CONSTRAINT.
type DropConstraint struct {
	Name     string
	IfExists bool
}

// SetDefault is SET DEFAULT or, if Default is nil, DROP DEFAULT. It has no Type.
type SetDefault struct{ ColumnDef }

// SetNotNull is SET NOT NULL or DROP NOT NULL.
type SetNotNull struct {
	Column  string
	NotNull bool
}

// SetType is ALTER COLUMN … TYPE. Using may be nil.
type SetType struct {
	column.Field
	Using Expr
}

// AddIdentity is ALTER COLUMN … ADD GENERATED.
type AddIdentity struct {
	Column   string
	Sequence *SequenceOptions
}

// DropIdentity is ALTER COLUMN … DROP IDENTITY.
type DropIdentity struct {
	Column   string
	IfExists bool
}

// UseSequence is SET DEFAULT nextval('…').
type UseSequence struct {
	Column   string
	Sequence Name
}

// Restart is ALTER COLUMN … RESTART. With is nil if no number was written.
type Restart struct {
	Column string
	With   *int64
}

// RenameColumn is RENAME COLUMN.
type RenameColumn struct{ From, To string }

// RenameTable is RENAME TO.
type RenameTable struct{ To string }
