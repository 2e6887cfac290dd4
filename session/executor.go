package session

import (
	"cmp"
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/ddl"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
)

// executor dispatches each statement to the code that runs it.
type executor struct {
	settings     *settings.Store
	objects      *namedObjects
	transactions *transactionManager
	scopes       *scopeFactory
	describer    describer
}

// execute runs a statement to completion and returns its command tag.
func (e *executor) execute(ctx context.Context, tree sql.Statement, args []column.Value, client Client) (string, error) {
	if err := e.transactions.admit(tree); err != nil {
		return "", err
	}
	target, args, err := e.expandExecute(ctx, tree, args)
	if err != nil {
		return "", err
	}
	var tag string
	if returnsRows(target) {
		tag, err = e.sendResult(ctx, target, args, client)
	} else {
		err = e.transactions.runWithAutocommit(ctx, target, client, func(client Client) (err error) {
			tag, err = e.runCommand(ctx, target, args, client)
			return err
		})
	}
	if _, isExecute := tree.(*sql.Execute); isExecute && err != nil {
		failure := *sqlerr.From(err)
		failure.Position, err = 0, &failure // The position is in the text of the PREPARE.
	}
	return tag, cmp.Or(err, e.applyDeferred(ctx))
}

// runCommand runs a statement that returns no rows. A statement that changes the catalog belongs in ddl.Find.
func (e *executor) runCommand(ctx context.Context, tree sql.Statement, args []column.Value, client Client) (string, error) {
	if command := ddl.Find(tree); command != nil {
		return e.runDDL(ctx, command, nil, client)
	}
	block, cursors := transactionBlock{e.transactions, client}, cursorCommands{e.objects}
	switch tree := tree.(type) {
	case sql.DML:
		result, err := e.runDML(ctx, tree, args)
		return result.tag, err
	case *sql.Copy:
		return e.runCopy(ctx, tree, client)
	case *sql.CreateTableAs:
		sc, source, err := e.scopes.planQuery(tree.Query, args)
		if err != nil {
			return "", err
		}
		return e.runDDL(ctx, ddl.NewCreateTableAs(tree, source), sc, client)
	case *sql.Analyze: // Every write keeps the statistics current.
		return "ANALYZE", e.checkRelationsExist(tree.Tables)
	case *sql.Lock:
		return "LOCK TABLE", e.lockTables(tree)
	case *sql.Begin:
		return block.begin(tree)
	case *sql.Commit:
		return block.end(true)
	case *sql.Rollback:
		return block.end(false)
	case *sql.Savepoint:
		return "SAVEPOINT", block.createSavepoint(tree.Name)
	case *sql.Release:
		return "RELEASE", block.releaseSavepoint(tree.Name)
	case *sql.RollbackTo:
		return "ROLLBACK", block.rollbackToSavepoint(tree.Name)
	case *sql.SetTransaction:
		return "SET", block.setTransaction(tree)
	case *sql.Set:
		if tree.Local && !e.transactions.tx.isInBlock() {
			block.warn(newOutsideBlockError("SET LOCAL"))
		}
		return "SET", e.transactions.setParameter(tree)
	case *sql.Reset:
		return "RESET", resetSetting(e.transactions, tree.Name)
	case *sql.Declare:
		return "DECLARE CURSOR", cursors.declare(ctx, e.scopes, tree, args, e.transactions.tx.isInBlock())
	case *sql.Fetch:
		return cursors.move(ctx, tree)
	case *sql.Close:
		return cursors.close(tree.Cursor)
	case *sql.Unlisten:
		return "UNLISTEN", nil // LISTEN is not supported, so there is nothing to undo.
	case *sql.Prepare:
		return "PREPARE", e.describer.prepare(tree.Name, &Statement{text: tree.Text, tree: tree.Statement, fromSQL: true}, tree.Types)
	case *sql.Deallocate:
		return e.objects.statements.deallocate(tree.Name)
	case *sql.Discard:
		return "DISCARD " + tree.Target, e.discard(tree.Target)
	default:
		return "", sqlerr.Unsupported("this statement")
	}
}

// openResult plans a statement for which returnsRows is true, and runs it if it writes. A query uses neither
// ctx nor client.
func (e *executor) openResult(ctx context.Context, tree sql.Statement, args []column.Value, client Client) (result, error) {
	switch tree := tree.(type) {
	case *sql.Show:
		return showSetting(&e.settings.Current, tree.Name)
	case *sql.Fetch:
		return cursorCommands{e.objects}.fetch(tree)
	case *sql.Explain:
		return e.explain(ctx, tree, args, client)
	case sql.DML:
		return e.runDML(ctx, tree, args)
	}
	_, q, err := e.scopes.planQuery(tree.(*sql.Query), args)
	if err != nil {
		return result{}, err
	}
	return result{fields: q.Fields, produce: q.Run, bytes: q.Bytes}, nil
}

// sendResult sends all rows of a statement to the client.
func (e *executor) sendResult(ctx context.Context, tree sql.Statement, args []column.Value, client Client) (string, error) {
	var result result
	err := e.transactions.runWithAutocommit(ctx, tree, client, func(client Client) (err error) {
		result, err = e.openResult(ctx, tree, args, client)
		return err
	})
	if err != nil {
		return "", err
	}
	client.Columns(result.fields)
	var rowCount int64
	err = result.produce(ctx, countRows(&rowCount, client.Rows))
	return result.formatTag(rowCount), err
}

// expandExecute replaces an EXECUTE by the prepared statement and its arguments. Other statements are unchanged.
func (e *executor) expandExecute(ctx context.Context, tree sql.Statement, args []column.Value) (sql.Statement, []column.Value, error) {
	target, err := e.objects.statements.resolveExecute(tree)
	if execute, isExecute := tree.(*sql.Execute); isExecute && err == nil {
		args, err = evaluateArguments(ctx, e.scopes, execute, e.objects.statements[execute.Name].Params, args)
	}
	return target, args, err
}

// applyDeferred applies the queued calls of setval and set_config.
func (e *executor) applyDeferred(ctx context.Context) error {
	assignments := e.transactions.pendingSettings.Take()
	for target, call := range e.transactions.pendingSetvals.Take() {
		if _, err := e.runDDL(ctx, ddl.NewSetval(target, call.Value, call.IsCalled), nil, NoClient{}); err != nil {
			return err
		}
	}
	for _, assignment := range assignments {
		if err := e.transactions.setParameter(&assignment); err != nil {
			return err
		}
	}
	return nil
}
