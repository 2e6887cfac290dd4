package ddl

import (
	"context"
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/sql"
)

func planComment(p *plan, tree *sql.Comment) error {
	object, err := resolveCommentTarget(p.names, tree)
	if err != nil {
		return err
	}
	p.addStep(auth.RequireOwner(object), func(_ context.Context, e *executor) error {
		address := catalog.ObjectAddress{Schema: object.Schema, Relation: object.Relation, Column: tree.Column}
		return e.store.SetComment(address, tree.Text)
	})
	return nil
}

// resolveCommentTarget returns the commented object, or the relation of a commented column.
func resolveCommentTarget(names *namespace.Resolver, tree *sql.Comment) (auth.Object, error) {
	switch {
	case tree.Kind == "DATABASE":
		return auth.Object{}, namespace.CheckDatabase(tree.Name.Name)
	case tree.Kind == "SCHEMA" && !names.HasSchema(tree.Name.Name):
		return auth.Object{}, namespace.NewUndefinedSchemaError(tree.Name.Name)
	case tree.Kind == "SCHEMA":
		return auth.Object{Schema: names.ResolveSchema(tree.Name.Name)}, nil
	}
	name, err := names.ResolveExisting(tree.Name)
	if err != nil {
		return auth.Object{}, err
	}
	if _, isView := names.Snapshot().Relation(name).(*catalog.View); tree.Kind != "COLUMN" && isView != (tree.Kind == "VIEW") {
		return auth.Object{}, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, name.Name, strings.ToLower(tree.Kind))
	}
	return toObject(name), nil
}
