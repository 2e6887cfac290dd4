// Package sql parses PostgreSQL's dialect into a small abstract syntax tree (AST). It calls PostgreSQL's own
// parser and translates the parse tree; syntax that the AST cannot represent is error 0A000, never ignored.
// Limits on size and depth are checked before parsing. Only this package and sql/mysql import a parser.
//
// Names in the tree are already folded to lower case unless they were quoted. A Pos is a 1-based byte offset
// in the text given to Parse, or 0 if it is not known.
package sql

import "strings"

// Statement is a *Query, or a pointer to one of the statement types in this package.
type Statement interface{ isStatement() }

type statement struct{}

func (statement) isStatement() {}

// TemporarySchema stands for the session's own temporary schema.
const TemporarySchema = "pg_temp"

// Name names a relation. Schema is empty if none was written. TEMPORARY makes it TemporarySchema.
type Name struct {
	Schema, Name string
	Pos          int
}

func (n Name) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Quote returns a name in double quotes.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteWithColumns writes an alias with its list of columns.
func QuoteWithColumns(name string, columns []string) string {
	quoted := make([]string, len(columns))
	for i, c := range columns {
		quoted[i] = Quote(c)
	}
	return Quote(name) + " (" + strings.Join(quoted, ", ") + ")"
}

// Ident is a column's name in a list.
type Ident struct {
	Name string
	Pos  int
}

// CreateTableAs is CREATE TABLE … AS. Columns renames the query's first columns.
type CreateTableAs struct {
	statement
	Name        Name
	IfNotExists bool
	Columns     []string
	Query       *Query
	WithNoData  bool
}

// CreateView is CREATE [OR REPLACE] VIEW. Columns renames the query's first columns.
type CreateView struct {
	statement
	Name    Name
	Replace bool
	Columns []string
	Query   *Query
	// Text parses to Query. It starts at TextPos.
	Text    string
	TextPos int
}

// Drop is DROP TABLE or DROP VIEW.
type Drop struct {
	statement
	View     bool
	Names    []Name
	IfExists bool
	Cascade  bool
}

// CreateSchema is CREATE SCHEMA.
type CreateSchema struct {
	statement
	Name        string
	IfNotExists bool
}

// DropSchema is DROP SCHEMA.
type DropSchema struct {
	statement
	Names             []string
	IfExists, Cascade bool
}

// Truncate is TRUNCATE. Its options concern sequences and foreign keys, of which there are none.
type Truncate struct {
	statement
	RestartIdentity bool
	Tables          []Name
}

// Lock is LOCK TABLE … IN ACCESS SHARE MODE.
type Lock struct {
	statement
	Tables []Name
}

// Copy is COPY. It names Table, or has a Query to copy from.
type Copy struct {
	statement
	Table   Name
	Columns []Ident
	Query   *Query
	From    bool
	// Client is set for STDIN and STDOUT. Otherwise File is the path.
	Client bool
	File   string
	// Options are under their names in the newer syntax: the older CSV is format = csv.
	Options []Option
}

// Option is one entry of a statement's option list. Whoever runs the statement checks it.
type Option struct {
	Name string
	// Value is the argument as text. It is "*" for a star, and "true" if there is no argument.
	Value string
	// List is the argument if that is a list of names.
	List []string
	Pos  int
}

// Explain is EXPLAIN of a *Query, a Change or a *CreateTableAs.
type Explain struct {
	statement
	Statement     Statement
	Analyze, JSON bool
}

// Set is SET. SET TIME ZONE has the Name "timezone", and SET NAMES "client_encoding".
type Set struct {
	statement
	// Name is in lower case.
	Name string
	// Value is the arguments as text, joined by ", ", and for search_path quoted where need be.
	// It is empty if Default is set.
	Value   string
	Default bool
	Local   bool
}

// Show is SHOW. Name is in lower case, and "all" for SHOW ALL.
type Show struct {
	statement
	Name string
}

// Reset is RESET. Name is in lower case, and "all" for RESET ALL.
type Reset struct {
	statement
	Name string
}

// TransactionModes are the modes that a statement gives. The others stay as they are.
type TransactionModes struct {
	// Isolation is "repeatable read", "read committed", "read uncommitted" or "".
	Isolation           string
	ReadOnly, ReadWrite bool
}

// Begin is BEGIN, or START TRANSACTION if Start is set.
type Begin struct {
	statement
	Start bool
	Modes TransactionModes
}

// SetTransaction is SET TRANSACTION, or SET SESSION CHARACTERISTICS if Session is set.
type SetTransaction struct {
	statement
	Session bool
	Modes   TransactionModes
}

// Commit is COMMIT or END.
type Commit struct{ statement }

// Rollback is ROLLBACK or ABORT.
type Rollback struct{ statement }

// Savepoint is SAVEPOINT.
type Savepoint struct {
	statement
	Name string
}

// Release is RELEASE SAVEPOINT.
type Release struct {
	statement
	Name string
}

// RollbackTo is ROLLBACK TO SAVEPOINT.
type RollbackTo struct {
	statement
	Name string
}

// Deallocate is DEALLOCATE. Name is empty for ALL.
type Deallocate struct {
	statement
	Name string
}

// Discard is DISCARD. Target is "ALL", "PLANS", "SEQUENCES" or "TEMP".
type Discard struct {
	statement
	Target string
}

// Analyze is ANALYZE. Tables is empty for all of them.
type Analyze struct {
	statement
	Tables []Name
}
