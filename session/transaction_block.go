package session

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// transactionBlock runs the transaction control statements: BEGIN, COMMIT, ROLLBACK, SET TRANSACTION and savepoints.
type transactionBlock struct {
	transactions *transactionManager
	client       Client
}

// savepoint is the state that ROLLBACK TO restores.
type savepoint struct {
	name       string
	store      mvcc.Savepoint
	settings   settings.Savepoint
	portalMark int
}

func (b transactionBlock) warn(warning *sqlerr.Error) {
	sendNotice(b.transactions.settings, b.client, "WARNING", warning)
}

func (b transactionBlock) begin(tree *sql.Begin) (string, error) {
	tx := b.transactions.tx
	if tx.isExplicit {
		b.warn(sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	}
	if err := b.setModes(tree.Modes); err != nil {
		return "", err
	}
	if tx.isExplicit = true; tree.Start {
		return "START TRANSACTION", nil
	}
	return "BEGIN", nil
}

// end runs COMMIT or ROLLBACK. A failed transaction rolls back either way.
func (b transactionBlock) end(commit bool) (string, error) {
	tx := b.transactions.tx
	if !tx.isExplicit {
		b.warn(sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
	if commit && !tx.hasFailed {
		return "COMMIT", b.transactions.commit()
	}
	b.transactions.rollback()
	return "ROLLBACK", nil
}

func (b transactionBlock) setTransaction(tree *sql.SetTransaction) error {
	if tree.Session {
		b.transactions.settings.SetDefaultModes(tree.Modes)
		return nil
	}
	if !b.transactions.tx.isInBlock() {
		b.warn(newOutsideBlockError("SET TRANSACTION"))
	}
	return b.setModes(tree.Modes)
}

func (b transactionBlock) setModes(specified sql.TransactionModes) error {
	m := b.transactions
	return m.settings.SetModes(m.settings.Current.Modes.With(specified), m.tx.hasSnapshot)
}

func (b transactionBlock) createSavepoint(name string) error {
	m := b.transactions
	if !m.tx.isExplicit {
		return newOutsideBlockError("SAVEPOINT")
	}
	// A savepoint includes the snapshot, so the first snapshot must be taken before it.
	if err := m.takeSnapshot(); err != nil {
		return err
	}
	m.tx.savepoints = append(m.tx.savepoints, savepoint{name, m.tx.store.Savepoint(), m.settings.NewSavepoint(), m.objects.portals.createdCount})
	return nil
}

func (b transactionBlock) releaseSavepoint(name string) error {
	m := b.transactions
	i, err := m.tx.findSavepoint("RELEASE SAVEPOINT", name)
	if err != nil {
		return err
	}
	m.settings.Release(m.tx.savepoints[i].settings)
	m.tx.savepoints = m.tx.savepoints[:i]
	return nil
}

func (b transactionBlock) rollbackToSavepoint(name string) error {
	m := b.transactions
	i, err := m.tx.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	point := m.tx.savepoints[i]
	m.objects.portals.closeAfter(point.portalMark)
	m.tx.store.RollbackTo(point.store)
	m.settings.RollbackTo(point.settings)
	m.tx.savepoints, m.tx.hasFailed = m.tx.savepoints[:i+1], false
	m.updateTimer()
	return nil
}

// findSavepoint returns the index of the newest savepoint of that name.
func (t *transaction) findSavepoint(command, name string) (int, error) {
	if !t.isExplicit {
		return 0, newOutsideBlockError(command)
	}
	for i, point := range slices.Backward(t.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidSavepoint, `savepoint "%s" does not exist`, name)
}

func newOutsideBlockError(command string) *sqlerr.Error {
	return sqlerr.New(sqlerr.NoActiveTransaction, "%s can only be used in transaction blocks", command)
}
