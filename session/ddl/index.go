package ddl

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/sql"
)

// planCreateIndex stores a unique index as a key. Any other index is only recorded, because scans use none.
func planCreateIndex(p *plan, tree *sql.CreateIndex) error {
	tableName, err := p.names.ResolveExisting(tree.Table)
	if err != nil {
		return err
	}
	p.addStep(auth.RequireOwner(toObject(tableName)), func(ctx context.Context, e *executor) error {
		name := catalog.Name{Schema: tableName.Schema, Name: tree.Name}
		if tree.IfNotExists && (e.store.Snapshot().Relation(name) != nil || findIndexedTable(e.store.Snapshot(), name) != nil) {
			e.notifyExists(tree.Name)
			return nil
		}
		return e.redefine(ctx, tableName, func(table *catalog.Table) error {
			key, err := bindKey(tree.Key, table.Fields())
			if key.IndexOnly = true; tree.Unique {
				table.Keys = append(table.Keys, key)
			} else {
				table.Indexes = append(table.Indexes, catalog.Index{Name: key.Name, Columns: key.Columns})
			}
			return err
		})
	})
	return nil
}

// findIndexedTable returns the table that has an index or a key of that name, or nil.
func findIndexedTable(snapshot *catalog.Snapshot, index catalog.Name) *catalog.Table {
	for table := range snapshot.Tables() {
		if table.Schema == index.Schema && slices.Contains(table.IndexNames(), index.Name) {
			return table
		}
	}
	return nil
}

func planDropIndex(p *plan, tree *sql.DropIndex) error {
	for _, name := range tree.Names {
		switch table, err := resolveIndex(p.names, name); {
		case err != nil:
			return err
		case table != nil:
			tableName := catalog.Name{Schema: table.Schema, Name: table.Name}
			p.addStep(auth.RequireOwner(toObject(tableName)), func(ctx context.Context, e *executor) error {
				return e.redefine(ctx, tableName, func(table *catalog.Table) error { return dropIndex(table, name.Name) })
			})
		case tree.IfExists:
			p.notifyMissing("index", name.Name)
		default:
			return sqlerr.New(sqlerr.UndefinedObject, `index "%s" does not exist`, name.Name)
		}
	}
	return nil
}

// resolveIndex returns the table of the index that name refers to, or nil if there is no such index.
func resolveIndex(names *namespace.Resolver, name sql.Name) (*catalog.Table, error) {
	for _, qualified := range names.ListCandidates(name) {
		if names.Snapshot().Relation(qualified) != nil {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not an index`, name.Name)
		}
		if table := findIndexedTable(names.Snapshot(), qualified); table != nil {
			return table, nil
		}
	}
	return nil, nil
}

func dropIndex(table *catalog.Table, name string) error {
	table.Indexes = slices.DeleteFunc(table.Indexes, func(index catalog.Index) bool { return index.Name == name })
	table.Keys = slices.DeleteFunc(table.Keys, func(key catalog.Key) bool { return key.Name == name && key.IndexOnly })
	if slices.Contains(table.IndexNames(), name) {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop index %[1]s because constraint %[1]s on table %s requires it", name, table.Name)
	}
	return nil
}
