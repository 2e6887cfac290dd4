package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/explain"
	"github.com/gsqld/gsqld/session/ddl"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
)

func newExplainFields() []column.Field { return newTextFields("QUERY PLAN") }

// explain returns the plan of a statement's query. With ANALYZE the statement runs, with all its effects.
func (e *executor) explain(ctx context.Context, tree *sql.Explain, args []column.Value, client Client) (result, error) {
	target, args, err := e.expandExecute(ctx, tree.Statement, args)
	if err != nil {
		return result{}, err
	}
	var q *query.Query
	switch target := target.(type) {
	case *sql.Query:
		if _, q, err = e.scopes.planQuery(target, args); err == nil && tree.Analyze {
			err = q.Run(ctx, discardRows)
		}
	case sql.DML:
		var write *dml.Write
		if !tree.Analyze {
			write, err = e.scopes.planWrite(target, args)
		} else if write, err = e.prepareWrite(ctx, target, args); err == nil {
			_, err = e.runWrite(ctx, write)
		}
		if err == nil {
			q = write.Query
		}
	case *sql.CreateTableAs:
		var sc *scope
		if sc, q, err = e.scopes.planQuery(target.Query, args); err == nil && tree.Analyze {
			_, err = e.runDDL(ctx, ddl.NewCreateTableAs(target, q), sc, client)
		}
	default:
		err = sqlerr.Unsupported("EXPLAIN of this statement")
	}
	if err != nil {
		return result{}, err
	}
	if tree.JSON {
		document, err := explain.FormatJSON(q.Plan, q.Profile)
		return newTextResult("EXPLAIN", newExplainFields(), []string{document}), err
	}
	return newTextResult("EXPLAIN", newExplainFields(), explain.FormatText(q.Plan, q.Profile)), nil
}

// lockTables supports ACCESS SHARE, which guarantees that a table stays readable until the transaction ends.
// Under REPEATABLE READ the snapshot gives that guarantee without a lock.
func (e *executor) lockTables(tree *sql.Lock) error {
	if !e.transactions.tx.isInBlock() {
		return newOutsideBlockError("LOCK TABLE")
	}
	if e.settings.Current.Modes.Isolation != settings.RepeatableRead {
		return sqlerr.Unsupported("LOCK TABLE outside a REPEATABLE READ transaction")
	}
	return e.checkRelationsExist(tree.Tables)
}

func (e *executor) checkRelationsExist(names []sql.Name) error {
	sc, err := e.scopes.open()
	for i := 0; i < len(names) && err == nil; i++ {
		_, err = sc.planner.FindRelation(names[i])
	}
	return err
}

// discard runs DISCARD. PLANS and SEQUENCES are no-ops, because the session caches neither. Leases stay open,
// because another process may have them mapped.
func (e *executor) discard(target string) error {
	switch {
	case target == "TEMP":
		return e.dropTemporarySchema()
	case target != "ALL":
		return nil
	case e.transactions.tx.isInBlock():
		return sqlerr.New(sqlerr.ActiveTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	clear(e.objects.statements)
	e.objects.portals.closeAfter(0)
	return cmp.Or(e.dropTemporarySchema(), resetSetting(e.transactions, "all"), resetSetting(e.transactions, "role"))
}

// dropTemporarySchema drops the session's own temporary relations. It needs no privilege, and is allowed in a
// read-only transaction.
func (e *executor) dropTemporarySchema() error {
	tx := e.transactions.tx
	if !slices.Contains(tx.store.Snapshot().Schemas(), e.scopes.temporarySchema) {
		return nil
	}
	tx.hasDDL = true
	_, err := tx.store.DropSchema(e.scopes.temporarySchema, true)
	return err
}
