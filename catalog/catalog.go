// Package catalog defines the typed objects of a database, and the relations that a query can read.
//
// A Snapshot is an immutable set of Objects: schemas, tables, views, standalone sequences, roles, grants and
// comments. An Editor derives a new snapshot for each DDL operation, and maintains these invariants:
//
//   - Every relation and sequence is in an existing schema, and every grant and comment has an existing Target.
//   - The relations and indexes of a schema have distinct names.
//   - The relations that a view uses exist, and do not depend on the view.
//
// FindMergeConflict checks the same invariants after two transactions' changes have been merged. Package
// storage/mvcc does that merge, and package storage/manifest encodes the objects on disk.
package catalog

import (
	"github.com/gsqld/gsqld/column"
)

// Relation is a *Table, a *View or a *VirtualTable.
type Relation interface{ isRelation() }

func (*Table) isRelation()        {}
func (*View) isRelation()         {}
func (*VirtualTable) isRelation() {}

// Resolver resolves the names of a statement in one snapshot.
type Resolver interface {
	// Relation returns nil if there is no such relation. The schema is empty if none was written.
	Relation(schema, name string) Relation
	// TableFunction returns nil if there is no such function.
	TableFunction(name string) TableFunction
}

// View is a named query.
type View struct {
	ID           uint64
	Schema, Name string
	// Query is the text of the SELECT, and Fields are its columns under the view's names for them.
	Query  string
	Fields []column.Field
	// Zone names the time zone in which the query's timestamp literals are interpreted. Empty is UTC.
	Zone string
	// Uses has the IDs of the tables and views that the query names.
	Uses []uint64
	// Sources has an entry for each of those that has been altered since the view was created.
	Sources []ViewSource
}

// VirtualTable is a relation whose rows are produced on the host when it is read.
type VirtualTable struct {
	Name   string
	Fields []column.Field
	// OID is set for a system catalog, whose rows show it as tableoid.
	OID uint32
	// ArgTypes has the types that a table function reads its first arguments as. It is optional.
	// An untyped parameter in such a position is inferred to have that type.
	ArgTypes []column.Type
	// EstimatedRows guides the planner.
	EstimatedRows int64
	// TableSource has the rows. A plan scans it once for each mention of the relation, and only when the plan
	// runs, so reading may have side effects. Its splits have Read functions.
	TableSource
}

// Argument is a constant passed to a table function, as value or as name => value.
type Argument struct {
	Name  string
	Value column.Value
}

// TableFunction returns the relation that a call in FROM stands for. It has no effects. While a
// statement is only described, an argument that depends on a parameter is NULL.
type TableFunction func(args []Argument) (*VirtualTable, error)
