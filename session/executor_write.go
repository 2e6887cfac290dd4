package session

import (
	"cmp"
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/copy"
	"github.com/gsqld/gsqld/session/ddl"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/sql"
)

// runDDL executes command in sc, or in a new scope if sc is nil.
func (e *executor) runDDL(ctx context.Context, command *ddl.Command, sc *scope, client Client) (string, error) {
	err := e.transactions.beginDDL(command.Name)
	if err == nil && sc == nil {
		sc, err = e.scopes.open()
	}
	if err != nil {
		return "", err
	}
	return command.Execute(ctx, ddl.StatementContext{
		Store: e.transactions.tx.store, Names: &sc.names, Planner: &sc.planner, Identity: sc.settings.Identity, IsSystemRelation: isSystemRelation,
		Notify: func(severity string, notice *sqlerr.Error) { sendNotice(e.settings, client, severity, notice) },
	})
}

// runDML runs an INSERT, UPDATE or DELETE to completion. The result has the rows of its RETURNING list.
func (e *executor) runDML(ctx context.Context, tree sql.DML, args []column.Value) (result, error) {
	write, err := e.prepareWrite(ctx, tree, args)
	if err != nil {
		return result{}, err
	}
	return e.runWrite(ctx, write)
}

// prepareWrite plans a write that will run. It first widens the columns that have too few decimals for the new
// values, and repeats that because ON CONFLICT may compute from a value that the previous probe rounded.
func (e *executor) prepareWrite(ctx context.Context, tree sql.DML, args []column.Value) (*dml.Write, error) {
	var original *catalog.Table
	for {
		sc, err := e.scopes.open()
		if err != nil {
			return nil, err
		}
		sc.planner.Env.Widening.Original = original
		write, err := dml.Plan(&sc.planner, tree, args)
		if err != nil {
			return nil, err
		}
		if err := e.transactions.beginWrite(write.Command()); err != nil {
			return nil, err
		}
		scales, err := write.MeasureScales(ctx, tree, args)
		if err != nil || len(scales) == 0 {
			return write, err
		}
		original = cmp.Or(original, write.Table())
		if err := write.WidenScales(ctx, e.transactions.tx.store, scales); err != nil {
			return nil, err
		}
	}
}

func (e *executor) runWrite(ctx context.Context, write *dml.Write) (result, error) {
	tx := e.transactions.tx
	written, err := write.Execute(ctx, dml.StatementContext{Store: tx.store, Errors: &tx.errors})
	return result{fields: written.Fields, tag: written.Tag, produce: replayBatches(written.Batches), bytes: written.Bytes}, err
}

func (e *executor) runCopy(ctx context.Context, tree *sql.Copy, client Client) (string, error) {
	if tree.From {
		if err := e.transactions.beginWrite("COPY FROM"); err != nil {
			return "", err
		}
	}
	sc, err := e.scopes.open()
	if err != nil {
		return "", err
	}
	tx := e.transactions.tx
	return copy.Execute(ctx, copy.StatementContext{
		Store: tx.store, Errors: &tx.errors, Planner: &sc.planner, ImportDir: e.scopes.getImportDir(), Client: client,
	}, tree)
}
