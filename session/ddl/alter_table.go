package ddl

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

func planAlterTable(p *plan, tree *sql.AlterTable) error {
	name, err := p.names.ResolveExisting(tree.Name)
	if err != nil && tree.IfExists {
		p.notifyMissing("relation", tree.Name.Name)
		return nil
	}
	if err != nil {
		return err
	}
	owner := auth.RequireOwner(toObject(name))
	p.require(owner) // It precedes the errors and requirements of the actions.
	for _, action := range orderActions(tree.Actions) {
		run, err := planAction(p, name, action)
		if err != nil {
			return err
		}
		p.addStep(owner, run)
	}
	return nil
}

// planAction returns the step for one action, and declares what that requires besides ownership of the table.
func planAction(p *plan, name catalog.Name, action sql.AlterTableAction) (step, error) {
	switch action := action.(type) {
	case *sql.UseSequence:
		return planUseSequence(p, name, action)
	case *sql.RenameTable:
		if err := p.checkNotSystem(action.To); err != nil {
			return nil, err
		}
		p.require(auth.RequireCreateIn(name.Schema))
	}
	return func(ctx context.Context, e *executor) error { return applyAction(ctx, e, name, action) }, nil
}

func applyAction(ctx context.Context, e *executor, name catalog.Name, action sql.AlterTableAction) error {
	switch action := action.(type) {
	case *sql.RenameTable:
		return e.store.Rename(name, action.To)
	case *sql.AddColumn:
		return addColumn(ctx, e, name, action)
	case *sql.DropColumn:
		return dropColumn(e, name, action)
	case *sql.RenameColumn:
		return renameColumn(ctx, e, name, action)
	case *sql.Constraints:
		return addConstraints(ctx, e, name, *action)
	case *sql.DropConstraint:
		return e.redefine(ctx, name, func(table *catalog.Table) error { return dropConstraint(e.notifier, table, action) })
	case typeChanges:
		return changeTypes(ctx, e, name, action.changes)
	default:
		return alterColumn(ctx, e, name, action)
	}
}

func addColumn(ctx context.Context, e *executor, name catalog.Name, action *sql.AddColumn) error {
	table := e.findTable(name)
	if action.IfNotExists && table != nil && findField(table.Fields(), action.Name) >= 0 {
		e.notify(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists, skipping`, action.Name, table.Name)
		return nil
	}
	added, err := bindColumn(e.planner.Env, action.ColumnDef)
	if err != nil {
		return err
	}
	fill, err := computeFillValue(ctx, e.planner, table, added)
	if err != nil {
		return err
	}
	if err := e.store.AddColumn(name, added, fill); err != nil {
		return err
	}
	return addConstraints(ctx, e, name, action.Constraints)
}

// computeFillValue returns the value of a new column in the existing rows of table, which may be nil.
func computeFillValue(ctx context.Context, p *query.Planner, table *catalog.Table, added catalog.Column) (column.Value, error) {
	bound, err := bind.Defaults(p.Env, []catalog.Column{added}, 1)
	if err != nil {
		return column.Value{}, err
	}
	if table != nil && bound.Volatile {
		if table.Rows > table.Deleted {
			return column.Value{}, sqlerr.Unsupported("adding a column with a volatile default to a table that has rows")
		}
		return column.Null(added.Type), nil
	}
	vectors, err := p.Evaluate(ctx, bound)
	if err != nil {
		return column.Value{}, err
	}
	return vectors[0].Value(0), nil
}

// dropColumn fails if a view reads the column, unless CASCADE is given.
func dropColumn(e *executor, name catalog.Name, action *sql.DropColumn) error {
	table := e.findTable(name)
	if action.IfExists && table != nil && findField(table.Fields(), action.Name) < 0 {
		e.notify(sqlerr.Success, `column "%s" of relation "%s" does not exist, skipping`, action.Name, table.Name)
		return nil
	}
	views, err := findDependentViews(e, table, action.Name)
	if err == nil {
		err = e.store.DropColumn(name, action.Name)
	}
	switch {
	case err != nil || len(views) == 0:
		return err
	case !action.Cascade:
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop column %s of table %s because other objects depend on it", action.Name, name.Name).
			WithDetail("view %s depends on column %s of table %s", views[0].Name, action.Name, name.Name).
			WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	// As in DROP TABLE, CASCADE needs no privilege on the views.
	cascaded, err := e.store.Drop(catalog.KindView, views, true)
	for _, view := range views {
		cascaded = append(cascaded, view.Name)
	}
	e.notifyDroppedViews(cascaded)
	return err
}

// findDependentViews returns the views that directly reference a column of table, which may be nil.
func findDependentViews(e *executor, table *catalog.Table, columnName string) (views []catalog.Name, _ error) {
	if table == nil || findField(table.Fields(), columnName) < 0 {
		return nil, nil
	}
	err := e.planner.Describe(func(env bind.Env) error {
		for _, relation := range e.store.Snapshot().Relations() {
			if view, ok := relation.(*catalog.View); ok && slices.Contains(view.Uses, table.ID) {
				reads, err := bind.ViewReads(env, view, table, findField(table.Fields(), columnName))
				if err != nil {
					return sqlerr.From(err).WithWhere("view %s", view.Name)
				}
				if reads {
					views = append(views, catalog.Name{Schema: view.Schema, Name: view.Name})
				}
			}
		}
		return nil
	})
	return views, err
}

// renameColumn also rewrites the text of the table's CHECK constraints.
func renameColumn(ctx context.Context, e *executor, name catalog.Name, action *sql.RenameColumn) error {
	before := e.findTable(name)
	if err := e.store.RenameColumn(name, action.From, action.To); err != nil || len(before.Checks) == 0 {
		return err
	}
	return e.redefine(ctx, name, func(table *catalog.Table) (err error) {
		for i := 0; i < len(table.Checks) && err == nil; i++ {
			table.Checks[i], err = rebindCheck(e.planner.Env, before, table.Checks[i], table)
		}
		return err
	})
}
