package session

import (
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/session/sqlfunc"
	"github.com/gsqld/gsqld/sql"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// Status is a session's transaction status. The values are those of the protocol's ReadyForQuery.
type Status byte

// The transaction statuses.
const (
	Idle    Status = 'I'
	InBlock Status = 'T'
	Failed  Status = 'E'
)

// transaction is the state of one transaction.
type transaction struct {
	store mvcc.Tx
	// pin keeps the first snapshot's memory mapped until the end: autocommit replaces store while other
	// portals may still be running.
	pin     mvcc.Tx
	started time.Time
	// timer enforces transaction_timeout, and is nil while none applies.
	timer *time.Timer
	// isExplicit is set by BEGIN, and isScript for a query string with several statements.
	isExplicit, isScript bool
	// syncFollows is set during a statement that a Sync is known to follow.
	syncFollows bool
	// hasFailed is set by an error in an explicit transaction.
	hasFailed bool
	// hasSnapshot is set once a statement has accessed data, hasWritten once one may have changed it, and
	// hasDDL once one may have dropped a table.
	hasSnapshot, hasWritten, hasDDL bool
	errors                          dml.ErrorPolicy
	savepoints                      []savepoint
	// portalMark is the number of portals created before the transaction. Those still open are cursors WITH HOLD.
	portalMark int
}

func (t *transaction) isInBlock() bool { return t.isExplicit || t.isScript }

func (t *transaction) stopTimer() {
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
}

// transactionManager starts and ends a session's transactions, and with them the changes to its settings and portals.
type transactionManager struct {
	db       *Database
	backend  *monitor.Backend
	leases   *ipcexport.Holder
	settings *settings.Store
	objects  *namedObjects
	// beforeCommit finishes the work that still needs the transaction. An error from it causes a rollback.
	beforeCommit func() error

	// tx is nil between transactions.
	tx *transaction
	// The calls of set_config and setval that have yet to be applied. A rollback discards them.
	pendingSettings settings.Pending
	pendingSetvals  sqlfunc.PendingSetvals
	// hasRunDDL is set once the session may have a temporary schema.
	hasRunDDL bool
}

func (m *transactionManager) getStatus() Status {
	switch {
	case m.tx == nil || !m.tx.isExplicit:
		return Idle
	case m.tx.hasFailed:
		return Failed
	default:
		return InBlock
	}
}

// ensureStarted returns the transaction, starting one if there is none.
func (m *transactionManager) ensureStarted() *transaction {
	if m.tx == nil {
		m.settings.Begin()
		store := m.db.config.Store
		m.tx = &transaction{pin: store.Begin(), store: store.Begin(), started: time.Now(), portalMark: m.objects.portals.createdCount}
		m.updateTimer()
	}
	return m.tx
}

// admit starts a transaction for a statement if necessary. A failed one admits only COMMIT and ROLLBACK.
func (m *transactionManager) admit(tree sql.Statement) error {
	if !m.ensureStarted().hasFailed {
		return nil
	}
	switch tree.(type) {
	case nil, *sql.Commit, *sql.Rollback, *sql.RollbackTo:
		return nil
	default:
		return sqlerr.New(sqlerr.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")
	}
}

// takeSnapshot moves the transaction to the latest snapshot for a new statement. Under REPEATABLE READ only
// the first statement does so.
func (m *transactionManager) takeSnapshot() error {
	if m.tx.hasSnapshot && m.settings.Current.Modes.Isolation == settings.RepeatableRead {
		return nil
	}
	m.tx.hasSnapshot = true
	return m.tx.errors.FilterConflictError(m.tx.store.Refresh())
}

// beginWrite must precede every write. It fails in a read-only transaction.
func (m *transactionManager) beginWrite(command string) error {
	if m.settings.Current.Modes.ReadOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", command)
	}
	m.tx.hasWritten = true
	return nil
}

// beginDDL is beginWrite for a change to the catalog.
func (m *transactionManager) beginDDL(command string) error {
	if err := m.beginWrite(command); err != nil {
		return err
	}
	m.tx.hasDDL, m.hasRunDDL = true, true
	return nil
}

// setParameter runs SET, including SET ROLE.
func (m *transactionManager) setParameter(tree *sql.Set) error {
	if tree.Name != "role" {
		defer m.updateTimer()
		return m.settings.Set(tree, m.tx.hasSnapshot)
	}
	name := tree.Value
	if tree.Default {
		name = "none"
	}
	// SET takes no snapshot, so it sees the roles of the transaction's last snapshot, or those at its start.
	identity, err := m.settings.Current.Identity.WithRole(m.tx.store.Snapshot().Roles(), name)
	if err == nil {
		m.settings.SetIdentity(identity, tree.Local)
	}
	return err
}

// updateTimer applies transaction_timeout to the open transaction. As in PostgreSQL 17, 0 stops the timer,
// and another value starts it unless it is already running.
func (m *transactionManager) updateTimer() {
	switch timeout := m.settings.Current.TransactionTimeout; {
	case timeout == 0:
		m.tx.stopTimer()
	case m.tx.timer == nil:
		m.tx.timer = time.AfterFunc(timeout, func() {
			m.backend.Terminate(sqlerr.New(sqlerr.TransactionTimeout, "terminating connection due to transaction timeout"))
		})
	}
}

func (m *transactionManager) sync() error {
	if m.tx == nil || m.tx.isExplicit {
		return nil
	}
	return m.commit()
}

func (m *transactionManager) abort() {
	if m.tx == nil || !m.tx.isExplicit {
		m.rollback()
		return
	}
	m.tx.hasFailed = true
	if len(m.tx.savepoints) == 0 { // PostgreSQL has ended such a transaction, and no longer times it.
		m.tx.stopTimer()
	}
}

func (m *transactionManager) commit() error {
	err := recoverPanic(func() error {
		if err := m.beforeCommit(); err != nil {
			return err
		}
		if !m.tx.hasWritten {
			return m.tx.store.Commit()
		}
		// A session that has been terminated, as by transaction_timeout, commits nothing.
		return m.tx.errors.FilterConflictError(m.db.commitLock.runShared(m.backend.Alive(), m.tx.store.Commit))
	})
	if err != nil {
		m.rollback()
		return err
	}
	m.settings.Commit()
	m.release()
	return nil
}

func (m *transactionManager) rollback() {
	if m.tx != nil {
		m.objects.portals.closeAfter(m.tx.portalMark)
		m.pendingSettings.Take()
		m.pendingSetvals.Take()
		m.tx.store.Rollback()
		m.settings.Rollback()
		m.release()
	}
}

// release frees the resources of a transaction that has ended.
func (m *transactionManager) release() {
	m.tx.stopTimer()
	m.tx.pin.Rollback()
	if m.tx.hasDDL {
		m.db.evictDroppedTables()
	}
	m.tx = nil
}
