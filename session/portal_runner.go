package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// portalRunner implements the protocol's Bind and Execute for one portal.
type portalRunner struct {
	executor *executor
	portal   *Portal
}

// bind completes a portal that has its arguments.
func (r portalRunner) bind(ctx context.Context) error {
	switch r.portal.Statement.tree.(type) {
	case *sql.Execute, *sql.Fetch:
		if err := r.resolveTarget(ctx); err != nil {
			return err
		}
	}
	if _, isQuery := r.portal.Statement.tree.(*sql.Query); isQuery {
		// A query takes its snapshot now, however much later its rows are fetched.
		if err := r.open(ctx, nil); err != nil {
			return err
		}
	}
	r.portal.bytes += r.portal.Statement.bytes + estimateBytes(r.portal.args)
	return nil
}

// resolveTarget looks up what an EXECUTE or a FETCH names, which may have been replaced since it was prepared.
func (r portalRunner) resolveTarget(ctx context.Context) (err error) {
	resolved := *r.portal.Statement
	if resolved.Fields, err = r.executor.describer.describe(resolved.tree, nil); err != nil {
		return err
	}
	if execute, isExecute := resolved.tree.(*sql.Execute); isExecute {
		resolved.bytes += r.executor.objects.statements[execute.Name].bytes
	}
	resolved.tree, r.portal.args, err = r.executor.expandExecute(ctx, resolved.tree, r.portal.args)
	resolved.returnsRows, r.portal.Statement = returnsRows(resolved.tree), &resolved
	return err
}

// open sets the portal's result, whose column types must still be those that were described to the client.
func (r portalRunner) open(ctx context.Context, client Client) error {
	result, err := r.executor.openResult(ctx, r.portal.Statement.tree, r.portal.args, client)
	if err != nil {
		return err
	}
	hasSameType := func(a, b column.Field) bool { return a.Type.ID == b.Type.ID }
	if !slices.EqualFunc(result.fields, r.portal.Statement.Fields, hasSameType) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
	}
	r.portal.result, r.portal.bytes = &result, r.portal.bytes+result.bytes
	return nil
}

// run is Session.Execute.
func (r portalRunner) run(ctx context.Context, limit int, client Client) (tag string, suspended bool, err error) {
	portal := r.portal
	switch {
	case portal.Statement.tree == nil:
		return "", false, nil
	case portal.hasFailed():
		return "", false, portal.newCannotRunError()
	case portal.Statement.ReturnsRows():
		tag, suspended, err = r.sendRows(ctx, limit, client)
		return tag, suspended, cmp.Or(err, r.executor.applyDeferred(ctx))
	case portal.isFinished:
		return "", false, portal.newCannotRunError()
	}
	portal.isFinished = true
	tag, err = r.executor.execute(ctx, portal.Statement.tree, portal.args, client)
	return tag, false, err
}

func (r portalRunner) sendRows(ctx context.Context, limit int, client Client) (tag string, suspended bool, err error) {
	portal := r.portal
	if portal.result == nil && portal.cursor == nil {
		open := func(client Client) error { return r.open(ctx, client) }
		if err := r.executor.transactions.runWithAutocommit(ctx, portal.Statement.tree, client, open); err != nil {
			return "", false, err
		}
	}
	client.Columns(portal.Statement.Fields)
	var rowCount int64
	emit := countRows(&rowCount, client.Rows)
	switch {
	case portal.isFinished:
	case portal.cursor == nil && limit == 0:
		portal.isFinished = true
		err = portal.result.produce(ctx, emit)
	case portal.cursor == nil:
		portal.cursor = r.executor.objects.portals.newCursor(portal.result.produce, false)
		if _, isFetch := portal.Statement.tree.(*sql.Fetch); isFetch {
			// A suspended FETCH would use its cursor concurrently with later statements.
			if err := portal.cursor.materialize(ctx); err != nil {
				return "", false, err
			}
		}
		fallthrough
	default:
		suspended, err = portal.cursor.moveForward(ctx, cmp.Or(int64(limit), sql.AllRows), emit)
	}
	return cmp.Or(portal.result, &result{}).formatTag(rowCount), suspended, err
}
