package ddl

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/sql"
)

// typeChanges is one action that stands for all of a statement's ALTER COLUMN TYPE, which share one table rewrite.
type typeChanges struct {
	sql.AlterTableAction
	changes []*sql.SetType
}

// orderActions reorders a statement that changes types: first the drops of defaults and constraints that could
// conflict with a new type, then one typeChanges, then the rest.
func orderActions(actions []sql.AlterTableAction) []sql.AlterTableAction {
	var drops, rest []sql.AlterTableAction
	var changes []*sql.SetType
	for _, action := range actions {
		var isDrop bool
		switch action := action.(type) {
		case *sql.SetType:
			changes = append(changes, action)
			continue
		case *sql.SetDefault:
			isDrop = action.Default == nil
		case *sql.SetNotNull:
			isDrop = !action.NotNull
		case *sql.DropConstraint, *sql.DropIdentity:
			isDrop = true
		}
		if isDrop {
			drops = append(drops, action)
		} else {
			rest = append(rest, action)
		}
	}
	if len(changes) == 0 {
		return actions
	}
	return append(append(drops, typeChanges{changes: changes}), rest...)
}

// changeTypes rewrites a table with new column types, and validates its CHECK constraints again.
func changeTypes(ctx context.Context, e *executor, name catalog.Name, changes []*sql.SetType) error {
	old := e.findTable(name)
	if old == nil {
		return newNotTableError(name.Name)
	}
	err := dml.RewriteTable(ctx, e.planner, e.store, old, changes, func(table *catalog.Table) error { return setColumnTypes(e, table, changes) })
	if err != nil {
		return err
	}
	table := e.findTable(name)
	return dml.ValidateChecks(ctx, e.planner, table, table.Checks)
}

// setColumnTypes changes the definition of an empty table.
func setColumnTypes(e *executor, table *catalog.Table, changes []*sql.SetType) (err error) {
	for _, change := range changes {
		switch views, err := findDependentViews(e, table, change.Name); {
		case err != nil:
			return err
		case len(views) > 0:
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
				WithDetail(`rule _RETURN on view %s depends on column "%s"`, views[0].Name, change.Name)
		}
	}
	for _, change := range changes {
		c := &table.Columns[findField(table.Fields(), change.Name)]
		switch {
		case c.Sequence == nil || change.Type.ID.IsInteger():
		case c.Sequence.Identity:
			return newIdentityTypeError()
		default:
			return sqlerr.Unsupported("a serial column of type %s", change.Type).WithHint("Drop its default first.")
		}
		if *c, err = bind.WithType(e.planner.Env, *c, change.Type); err != nil {
			return err
		}
	}
	for _, check := range table.Checks {
		if _, err := rebindCheck(e.planner.Env, table, check, table); err != nil {
			return err
		}
	}
	return nil
}
