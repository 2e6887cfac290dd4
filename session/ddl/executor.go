package ddl

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// executor gives the steps of an authorized statement write access to the catalog. It checks no privileges.
type executor struct {
	notifier
	store   mvcc.Tx
	planner *query.Planner
	// tag is the statement's command tag. A step may replace it.
	tag string
}

// findTable returns nil if name is not that of a table.
func (e *executor) findTable(name catalog.Name) *catalog.Table {
	table, _ := e.store.Snapshot().Relation(name).(*catalog.Table)
	return table
}

// redefine calls Tx.Redefine within the statement's memory budget, because a new key is validated against all rows.
func (e *executor) redefine(ctx context.Context, name catalog.Name, modify func(*catalog.Table) error) error {
	budget := e.planner.Runtime.Memory
	ctx = buffer.NewContext(ctx, budget)
	return budget.Admission().RunOnce(ctx, func() error { return e.store.Redefine(ctx, name, modify) })
}

// redefineColumn is redefine for one column.
func (e *executor) redefineColumn(ctx context.Context, name catalog.Name, columnName string, modify func(*catalog.Table, int) error) error {
	return e.redefine(ctx, name, func(table *catalog.Table) error {
		index := findField(table.Fields(), columnName)
		if index < 0 {
			return newUndefinedColumnError(columnName, table.Name)
		}
		return modify(table, index)
	})
}

// ensureSchema creates the session's temporary schema when the first object is created in it.
func (e *executor) ensureSchema(schema string) error {
	if schema != e.planner.Checker.TemporarySchema || slices.Contains(e.store.Snapshot().Schemas(), schema) {
		return nil
	}
	return e.store.CreateSchema(schema)
}

// createTable creates an empty table that the current role owns.
func (e *executor) createTable(name catalog.Name, columns []catalog.Column) (*catalog.Table, error) {
	if err := e.ensureSchema(name.Schema); err != nil {
		return nil, err
	}
	table, err := e.store.CreateTable(name, columns)
	if err != nil {
		return nil, err
	}
	return table, e.setInitialOwner(toObject(name))
}

// setInitialOwner makes the current role the owner of a new object.
func (e *executor) setInitialOwner(object auth.Object) error {
	if roleID := e.planner.Checker.RoleID; roleID != rbac.BootstrapSuperuser {
		return e.setACL(object, rbac.ACL{Owner: roleID})
	}
	return nil
}

func (e *executor) setACL(object auth.Object, acl rbac.ACL) error {
	return e.store.SetACL(catalog.ObjectAddress{Schema: object.Schema, Relation: object.Relation}, acl)
}

func newSetACLStep(object auth.Object, acl rbac.ACL) step {
	return func(_ context.Context, e *executor) error { return e.setACL(object, acl) }
}

func newSetRolesStep(roles *rbac.Roles) step {
	return func(_ context.Context, e *executor) error {
		e.store.SetRoles(roles)
		return nil
	}
}
