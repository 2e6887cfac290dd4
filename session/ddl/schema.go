package ddl

import (
	"context"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/sql"
)

func planCreateSchema(p *plan, tree *sql.CreateSchema) error {
	switch {
	case strings.HasPrefix(tree.Name, "pg_"):
		return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, tree.Name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	case tree.IfNotExists && p.names.HasSchema(tree.Name):
		p.notify(sqlerr.DuplicateSchema, `schema "%s" already exists, skipping`, tree.Name)
		return nil
	case pgcatalog.IsSystemSchema(tree.Name):
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, tree.Name)
	}
	p.addStep(auth.RequirePrivilege(auth.Object{}, rbac.Create), func(_ context.Context, e *executor) error {
		if err := e.store.CreateSchema(tree.Name); err != nil {
			return err
		}
		return e.setInitialOwner(auth.Object{Schema: tree.Name})
	})
	return nil
}

func planDropSchema(p *plan, tree *sql.DropSchema) error {
	for i, name := range tree.Names {
		switch {
		case strings.HasPrefix(name, "pg_"), pgcatalog.IsSystemSchema(name):
			return sqlerr.New(sqlerr.InsufficientPrivilege, "cannot drop system schema %s", name)
		case !p.names.HasSchema(name) && tree.IfExists:
			p.notifyMissing("schema", name)
		case !p.names.HasSchema(name):
			return namespace.NewUndefinedSchemaError(name)
		case !slices.Contains(tree.Names[:i], name):
			p.addStep(auth.RequireOwner(auth.Object{Schema: name}), func(_ context.Context, e *executor) error {
				cascaded, err := e.store.DropSchema(name, tree.Cascade)
				if len(cascaded) > 0 {
					e.notify(sqlerr.Success, "drop cascades to %s", strings.Join(cascaded, ", "))
				}
				return err
			})
		}
	}
	return nil
}
