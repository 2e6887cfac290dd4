package dml

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// TableStore is the part of a transaction that RewriteTable uses.
type TableStore interface {
	RowStore
	Snapshot() *catalog.Snapshot
	Truncate(catalog.Name) error
	Redefine(ctx context.Context, name catalog.Name, modify func(*catalog.Table) error) error
}

// RewriteTable truncates a table, calls modify to give its columns the types in changes, and refills it with the
// converted rows of old, its previous version. It checks no privilege on the table.
func RewriteTable(ctx context.Context, p *query.Planner, store TableStore, old *catalog.Table, changes []*sql.SetType, modify func(*catalog.Table) error) error {
	bound, err := bind.Retyped(p.Env, old, changes)
	if err != nil {
		return err
	}
	convertedRows, err := p.Plan(bound)
	if err != nil {
		return err
	}
	name := catalog.Name{Schema: old.Schema, Name: old.Name}
	if err := store.Truncate(name); err != nil {
		return err
	}
	if err := store.Redefine(buffer.NewContext(ctx, p.Runtime.Memory), name, modify); err != nil {
		return err
	}
	_, err = Append(ctx, p, store, convertedRows, store.Snapshot().Relation(name).(*catalog.Table))
	return err
}
