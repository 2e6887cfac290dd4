package ddl

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

func planCreateTable(p *plan, tree *sql.CreateTable) error {
	name, err := p.resolveNew(tree.Name)
	if err != nil {
		return err
	}
	if tree.IfNotExists && p.names.Snapshot().Relation(name) != nil {
		p.notifyExists(name.Name)
		return nil
	}
	columns := make([]catalog.Column, len(tree.Columns))
	for i, definition := range tree.Columns {
		if columns[i], err = bindColumn(p.planner.Env, definition); err != nil {
			return err
		}
	}
	columns, sources, err := expandLikeClauses(p, columns, tree.Likes)
	if err != nil {
		return err
	}
	p.addStep(auth.RequireCreateIn(name.Schema), func(ctx context.Context, e *executor) error {
		if _, err := e.createTable(name, columns); err != nil {
			return err
		}
		if err := addConstraints(ctx, e, name, tree.Constraints); err != nil {
			return err
		}
		for _, source := range sources {
			if err := copyLikeOptions(ctx, e, name, source); err != nil {
				return err
			}
		}
		return nil
	})
	if len(tree.Keys)+len(tree.Checks)+len(sources) > 0 { // These alter the new table.
		p.require(auth.RequireSchemaUsage(toObject(name)))
	}
	return nil
}

// bindColumn converts a column definition to a catalog column, and validates its default.
func bindColumn(env bind.Env, definition sql.ColumnDef) (catalog.Column, error) {
	c := catalog.Column{Field: definition.Field, NotNull: definition.NotNull}
	if sequence := definition.Sequence; sequence != nil {
		if !c.Type.ID.IsInteger() {
			return c, newIdentityTypeError()
		}
		c.Sequence = &catalog.Sequence{
			Start: sequence.Start, First: sequence.Start, Step: sequence.Increment, Identity: sequence.Identity, Always: sequence.Always, Name: sequence.Name,
		}
	}
	if definition.Default == nil {
		return c, nil
	}
	c.Default, c.Zone = definition.DefaultText, env.Functions.Zone.String()
	return c, bind.CheckDefault(env, definition)
}

func newIdentityTypeError() error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
}

// NewCreateTableAs returns the command that stores source, which is the plan of tree.Query. The caller plans
// it, so that EXPLAIN can show it, and must pass the same Planner to Execute.
func NewCreateTableAs(tree *sql.CreateTableAs, source *query.Query) *Command {
	return &Command{Name: "CREATE TABLE AS", build: func(p *plan) error { return planCreateTableAs(p, tree, source) }}
}

func planCreateTableAs(p *plan, tree *sql.CreateTableAs, source *query.Query) error {
	name, err := p.resolveNew(tree.Name)
	switch {
	case err != nil:
		return err
	case tree.IfNotExists && p.names.Snapshot().Relation(name) != nil:
		p.notifyExists(name.Name)
		return nil
	case len(tree.Columns) > len(source.Fields):
		return sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	p.addStep(auth.RequireCreateIn(name.Schema), func(ctx context.Context, e *executor) error {
		table, err := e.createTable(name, toColumns(renameFields(source.Fields, tree.Columns)))
		if err != nil || tree.WithNoData {
			return err
		}
		rowCount, err := dml.Append(ctx, e.planner, e.store, source, table)
		e.tag = query.FormatTag("SELECT", rowCount)
		return err
	})
	return nil
}

// renameFields returns a query's fields as those of a new relation. names replaces the first names.
func renameFields(fields []column.Field, names []string) []column.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Origin = column.Origin{}
	}
	for i, name := range names {
		fields[i].Name = name
	}
	return fields
}

func toColumns(fields []column.Field) []catalog.Column {
	columns := make([]catalog.Column, len(fields))
	for i, field := range fields {
		columns[i].Field = field
	}
	return columns
}
