package ddl

import (
	"context"
	"maps"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/sql"
)

// addConstraints adds constraints to a table, and validates its rows against them.
func addConstraints(ctx context.Context, e *executor, name catalog.Name, added sql.Constraints) error {
	if len(added.Keys)+len(added.Checks) == 0 {
		return nil
	}
	env := e.planner.Env
	err := e.redefine(ctx, name, func(table *catalog.Table) error {
		for _, definition := range added.Keys {
			key, err := bindKey(definition, table.Fields())
			if err != nil {
				return err
			}
			table.Keys = append(table.Keys, key)
		}
		for _, definition := range added.Checks {
			check, err := rebindCheck(env, table, catalog.Check{Name: definition.Name, Text: definition.Text, Zone: env.Functions.Zone.String()}, table)
			if err != nil {
				return err
			}
			table.Checks = append(table.Checks, check)
		}
		return nil
	})
	if err != nil {
		return err
	}
	table := e.findTable(name)
	return dml.ValidateChecks(ctx, e.planner, table, table.Checks[len(table.Checks)-len(added.Checks):])
}

func bindKey(definition sql.Key, fields []column.Field) (catalog.Key, error) {
	key := catalog.Key{Name: definition.Name, Primary: definition.Primary}
	for _, name := range definition.Columns {
		index := findField(fields, name)
		switch {
		case index < 0:
			return key, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name).At(definition.Pos)
		case slices.Contains(key.Columns, index):
			return key, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in a key`, name).At(definition.Pos)
		}
		key.Columns = append(key.Columns, index)
	}
	return key, nil
}

// rebindCheck binds check against the table version before, and rewrites its column references to the
// unqualified names that those columns have in after.
func rebindCheck(env bind.Env, before *catalog.Table, check catalog.Check, after *catalog.Table) (catalog.Check, error) {
	references, err := bind.CheckColumns(env, before, check)
	if err != nil {
		failure := *sqlerr.From(err)
		failure.Position = 0 // The position is in the constraint's text, not the statement's.
		return check, &failure
	}
	names := map[int]string{}
	for position, index := range references {
		names[position] = after.Columns[index].Name
	}
	check.Columns = slices.Compact(slices.Sorted(maps.Values(references)))
	check.Text, err = sql.RenameColumns(check.Text, names)
	return check, err
}

func dropConstraint(n notifier, table *catalog.Table, action *sql.DropConstraint) error {
	countBefore := len(table.Keys) + len(table.Checks)
	table.Keys = slices.DeleteFunc(table.Keys, func(key catalog.Key) bool { return key.Name == action.Name && !key.IndexOnly })
	table.Checks = slices.DeleteFunc(table.Checks, func(check catalog.Check) bool { return check.Name == action.Name })
	const missing = `constraint "%s" of relation "%s" does not exist`
	switch {
	case len(table.Keys)+len(table.Checks) < countBefore:
	case action.IfExists:
		n.notify(sqlerr.Success, missing+", skipping", action.Name, table.Name)
	default:
		return sqlerr.New(sqlerr.UndefinedObject, missing, action.Name, table.Name)
	}
	return nil
}
