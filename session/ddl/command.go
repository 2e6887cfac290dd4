// Package ddl runs the statements that change the catalog: CREATE, ALTER, DROP, TRUNCATE, COMMENT, GRANT and
// those on roles.
//
// A statement runs in three phases:
//
//  1. Its plan function resolves names with read-only access to the catalog, and adds steps to a plan.
//     Every step is added together with an auth.Requirement.
//  2. Command.Execute checks all requirements at once.
//  3. The steps run. Only a step receives the executor, which has the writable transaction.
//
// So no statement can change anything before the check, or without declaring what it requires. A step must act
// on the objects that phase 1 resolved, and never resolve a name again.
//
// To add a statement, write its plan function and add a case to Find.
package ddl

import (
	"cmp"
	"context"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// StatementContext is what a DDL statement needs of its session.
type StatementContext struct {
	Store    mvcc.Tx
	Names    *namespace.Resolver
	Planner  *query.Planner
	Identity auth.Identity
	// IsSystemRelation reports whether pg_catalog has a relation of that name, which would shadow a stored one.
	IsSystemRelation func(name string) bool
	// Notify sends the client a "NOTICE" or a "WARNING".
	Notify func(severity string, notice *sqlerr.Error)
}

// Command is a DDL statement that is ready for Execute.
type Command struct {
	// Name is the command's name in messages, and its default tag.
	Name  string
	build func(*plan) error
}

func newCommand[T any](name string, tree T, build func(*plan, T) error) *Command {
	return &Command{Name: name, build: func(p *plan) error { return build(p, tree) }}
}

// Find returns the command for tree, or nil if this package has none. CREATE TABLE AS has NewCreateTableAs.
func Find(tree sql.Statement) *Command {
	switch tree := tree.(type) {
	case *sql.CreateTable:
		return newCommand("CREATE TABLE", tree, planCreateTable)
	case *sql.CreateView:
		return newCommand("CREATE VIEW", tree, planCreateView)
	case *sql.AlterTable:
		return newCommand("ALTER TABLE", tree, planAlterTable)
	case *sql.Drop:
		if tree.View {
			return newCommand("DROP VIEW", tree, planDrop)
		}
		return newCommand("DROP TABLE", tree, planDrop)
	case *sql.Truncate:
		return newCommand("TRUNCATE TABLE", tree, planTruncate)
	case *sql.CreateIndex:
		return newCommand("CREATE INDEX", tree, planCreateIndex)
	case *sql.DropIndex:
		return newCommand("DROP INDEX", tree, planDropIndex)
	case *sql.CreateSequence:
		return newCommand("CREATE SEQUENCE", tree, planCreateSequence)
	case *sql.AlterSequenceOwner:
		return newCommand("ALTER SEQUENCE", tree, planSequenceOwnedBy)
	case *sql.DropSequence:
		return newCommand("DROP SEQUENCE", tree, planDropSequence)
	case *sql.CreateSchema:
		return newCommand("CREATE SCHEMA", tree, planCreateSchema)
	case *sql.DropSchema:
		return newCommand("DROP SCHEMA", tree, planDropSchema)
	case *sql.Comment:
		return newCommand("COMMENT", tree, planComment)
	case *sql.CreateRole:
		return newCommand(tree.Command(), tree, planCreateRole)
	case *sql.AlterRole:
		return newCommand(tree.Command(), tree, planAlterRole)
	case *sql.DropRole:
		return newCommand(tree.Command(), tree, planDropRole)
	case *sql.GrantRole:
		return newCommand(tree.Command(), tree, planGrantRole)
	case *sql.Grant:
		return newCommand(tree.Command(), tree, planGrant)
	case *sql.ChangeOwner:
		return newCommand(tree.Command(), tree, planChangeOwner)
	case *sql.ReassignOwned:
		return newCommand(tree.Command(), tree, planReassignOwned)
	case *sql.DropOwned:
		return newCommand(tree.Command(), tree, planDropOwned)
	default:
		return nil
	}
}

// Execute plans, authorizes and runs the command, and returns its tag. After an error the caller must roll back.
func (command *Command) Execute(ctx context.Context, c StatementContext) (string, error) {
	p := &plan{
		names: c.Names, planner: c.Planner, access: c.Planner.Checker.Catalog, identity: c.Identity,
		isSystemRelation: c.IsSystemRelation, notifier: c.Notify,
	}
	planErr := command.build(p)
	// A missing privilege takes precedence over an error that was found after its requirement was declared.
	if err := cmp.Or(c.Planner.Checker.Check(p.requirements...), planErr); err != nil {
		return "", err
	}
	e := &executor{store: c.Store, planner: c.Planner, notifier: c.Notify, tag: command.Name}
	for _, run := range p.steps {
		if err := run(ctx, e); err != nil {
			return "", translateError(err)
		}
	}
	return e.tag, nil
}
