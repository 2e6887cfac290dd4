package ddl

import (
	"context"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/sql"
)

func planDrop(p *plan, tree *sql.Drop) error {
	kind := catalog.KindTable
	if tree.View {
		kind = catalog.KindView
	}
	var names []catalog.Name
	for _, name := range tree.Names {
		switch qualified, err := p.names.ResolveExisting(name); {
		case err == nil:
			names = append(names, qualified)
		case tree.IfExists:
			p.notifyMissing(string(kind), name)
		default:
			return err
		}
	}
	if len(names) == 0 {
		return nil
	}
	// One step drops them all, because they may depend on each other.
	p.addStep(auth.RequireOwnerOrSchemaOwner(toObject(names[0])), func(_ context.Context, e *executor) error {
		cascaded, err := e.store.Drop(kind, names, tree.Cascade)
		e.notifyDroppedViews(cascaded)
		return err
	})
	for _, name := range names[1:] {
		p.require(auth.RequireOwnerOrSchemaOwner(toObject(name)))
	}
	return nil
}

func planTruncate(p *plan, tree *sql.Truncate) error {
	for _, table := range tree.Tables {
		name, err := p.names.ResolveExisting(table)
		if err != nil {
			return err
		}
		p.addStep(auth.RequirePrivilege(toObject(name), rbac.Truncate), func(_ context.Context, e *executor) error {
			return e.store.Truncate(name)
		})
		if tree.RestartIdentity {
			p.addStep(auth.RequireOwner(toObject(name)), func(ctx context.Context, e *executor) error {
				return e.redefine(ctx, name, restartSequences)
			})
		}
	}
	return nil
}

func restartSequences(table *catalog.Table) error {
	for i, c := range table.Columns {
		if c.Sequence != nil {
			table.Columns[i].Sequence = c.Sequence.CloneRestarted(c.Sequence.Start)
		}
	}
	return nil
}
