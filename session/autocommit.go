package session

import (
	"context"
	"math"

	"golang.org/x/sync/semaphore"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/ddl"
	"github.com/gsqld/gsqld/sql"
)

// optimisticAttempts is how often a statement runs concurrently with other writers. Later attempts block other
// commits, so that a stream of short statements cannot starve a long one.
const optimisticAttempts = 3

// commitLock is a cancelable readers-writer lock on committing.
type commitLock struct{ semaphore *semaphore.Weighted }

const exclusiveWeight = math.MaxInt64

func newCommitLock() commitLock { return commitLock{semaphore.NewWeighted(exclusiveWeight)} }

func (l commitLock) runShared(ctx context.Context, fn func() error) error { return l.run(ctx, 1, fn) }

func (l commitLock) runExclusive(ctx context.Context, fn func() error) error {
	return l.run(ctx, exclusiveWeight, fn)
}

func (l commitLock) run(ctx context.Context, weight int64, fn func() error) error {
	if err := l.semaphore.Acquire(ctx, weight); err != nil {
		return err
	}
	defer l.semaphore.Release(weight)
	return fn()
}

// isRetryableWrite reports whether a statement writes, and needs no input from the client to run again.
func isRetryableWrite(tree sql.Statement) bool {
	switch tree := tree.(type) {
	case sql.DML, *sql.CreateTableAs:
		return true
	case *sql.Copy:
		return tree.From && !tree.Client
	case *sql.Explain:
		return tree.Analyze && isRetryableWrite(tree.Statement)
	default:
		return ddl.Find(tree) != nil
	}
}

// canAutocommit reports whether tree would be the only write of an implicit transaction, and can be retried.
func (t *transaction) canAutocommit(tree sql.Statement) bool {
	return !t.isInBlock() && !t.hasWritten && isRetryableWrite(tree)
}

// runWithAutocommit calls execute, which sends the client nothing but notices. If the statement is the last of
// its transaction and its only write, it is committed here, and retried on a new snapshot after each
// serialization failure. The client receives only the notices of the last attempt.
func (m *transactionManager) runWithAutocommit(ctx context.Context, tree sql.Statement, client Client, execute func(Client) error) error {
	if !m.tx.syncFollows || !m.tx.canAutocommit(tree) {
		return execute(client)
	}
	m.objects.portals.closeStarted() // The Sync would close them anyway, and they must not read an ended snapshot.
	for attempt := 1; ; attempt++ {
		buffered, leaseMark := &noticeBuffer{Client: client}, m.leases.GetLastSequenceNumber()
		err := m.attemptCommit(ctx, attempt > optimisticAttempts, func() error { return execute(buffered) })
		if err == nil || sqlerr.From(err).Code != sqlerr.SerializationFailure {
			buffered.flush()
			return err
		}
		m.leases.CloseSince(leaseMark)
	}
}

// attemptCommit calls execute and commits. Whatever the outcome, it leaves the transaction without changes.
func (m *transactionManager) attemptCommit(ctx context.Context, exclusive bool, execute func() error) error {
	tx := m.tx
	defer func() {
		tx.store.Rollback()
		tx.store, tx.hasWritten = m.db.config.Store.Begin(), false
	}()
	if !exclusive {
		if err := execute(); err != nil {
			return err
		}
		return tx.errors.FilterConflictError(m.db.commitLock.runShared(ctx, tx.store.Commit))
	}
	return m.db.commitLock.runExclusive(ctx, func() error {
		if err := tx.store.Refresh(); err != nil {
			return err
		}
		if err := execute(); err != nil {
			return err
		}
		return tx.store.Commit()
	})
}

// noticeBuffer is a Client that defers notices until flush.
type noticeBuffer struct {
	Client
	deferred []func()
}

func (b *noticeBuffer) Notice(severity string, notice *sqlerr.Error) {
	b.deferred = append(b.deferred, func() { b.Client.Notice(severity, notice) })
}

func (b *noticeBuffer) flush() {
	for _, send := range b.deferred {
		send()
	}
}
