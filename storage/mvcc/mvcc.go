// Package mvcc implements transactions by multi-version concurrency control over immutable catalog snapshots.
//
// Readers never wait. A transaction holds two snapshots: its base, and the base with its own changes. A commit is a
// three-way merge of those changes into the latest snapshot, and the first committer wins. Changes to a table's
// rows conflict only if they delete the same row or add the same unique key. Any other change to an object fails
// with SQLSTATE 40001 if another commit has changed that object since the base. Concurrent commits are made durable
// together (group commit), and become visible only after that.
package mvcc

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/storage/segment"
)

// Tx is a transaction. It reads one snapshot and its own changes, and is not safe for concurrent use. A method that
// returns an error changes nothing. It must end with Commit or Rollback. After that no block of its tables, nor a
// string decoded from one, may be read, because its file may be unmapped.
type Tx interface {
	DDL
	RowWriter

	// Snapshot returns the transaction's current state, in constant time.
	Snapshot() *catalog.Snapshot
	// Refresh merges the transaction's changes into the latest snapshot, without publishing them. It fails where
	// Commit would.
	Refresh() error
	// Savepoint returns the current state, which RollbackTo restores any number of times. It needs no release.
	Savepoint() Savepoint
	RollbackTo(Savepoint)
	// Commit publishes the changes atomically. The transaction ends even if it fails.
	Commit() error
	// Rollback ends the transaction. It does nothing after Commit.
	Rollback()
}

// DDL changes definitions. catalog.Editor documents the methods, which return the typed errors of package catalog.
type DDL interface {
	CreateSchema(name string) error
	DropSchema(name string, cascade bool) (cascaded []string, err error)
	CreateTable(name catalog.Name, columns []catalog.Column, keys ...catalog.Key) (*catalog.Table, error)
	CreateView(view catalog.View, replace bool) error
	Drop(kind catalog.ObjectKind, names []catalog.Name, cascade bool) (cascaded []string, err error)
	Rename(name catalog.Name, newName string) error
	// AddColumn gives existing rows the value fill, which must have the column's type.
	AddColumn(name catalog.Name, added catalog.Column, fill column.Value) error
	DropColumn(name catalog.Name, columnName string) error
	RenameColumn(name catalog.Name, oldName, newName string) error
	// Redefine lets modify replace constraints, indexes and column attributes other than the name. It may change a
	// column's type only if the table has no segments. Existing rows are checked against new keys and NOT NULL
	// constraints. The caller enforces CHECK constraints.
	Redefine(ctx context.Context, name catalog.Name, modify func(*catalog.Table) error) error

	SetRoles(roles *rbac.Roles)
	SetACL(address catalog.ObjectAddress, acl rbac.ACL) error
	SetComment(address catalog.ObjectAddress, text string) error
	PutSequence(sequence catalog.StandaloneSequence) error
	DropSequence(name catalog.Name)
}

// RowWriter changes the rows of tables.
type RowWriter interface {
	// Truncate deletes all rows of a table.
	Truncate(name catalog.Name) error
	// Append adds the rows that produce emits, in order, and returns their count. The batches must have the table's
	// columns and types. Unique keys are checked once produce returns, and again by Refresh and Commit.
	Append(ctx context.Context, table *catalog.Table, produce func(column.Emit) error) (int64, error)
	// Replace is Append to deleted.Table, and also deletes the rows that are in deleted once produce returns. The new
	// rows may reuse their keys.
	Replace(ctx context.Context, deleted *segment.DeletionVector, produce func(column.Emit) error) (int64, error)
}

// Savepoint is a state of a transaction.
type Savepoint struct{ base, current *catalog.Snapshot }
