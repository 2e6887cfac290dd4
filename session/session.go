package session

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
)

// Session is one client's connection. It is for one goroutine at a time.
//
// Outside BEGIN, all calls up to the next Sync share one transaction. An error from Run, Prepare,
// Bind or Execute aborts the transaction.
type Session struct {
	db           *Database
	backend      *monitor.Backend
	leases       *ipcexport.Holder
	settings     *settings.Store
	objects      *namedObjects
	transactions *transactionManager
	canceler     *canceler
	parser       *parser
	requests     *requestRunner
	executor     *executor
}

func newSession(db *Database, backend *monitor.Backend, parameters *settings.Store, reservation *buffer.SessionReservation) *Session {
	s := &Session{db: db, backend: backend, leases: db.leases.Connect(), settings: parameters, objects: newNamedObjects(db.memory)}
	s.transactions = &transactionManager{db: db, backend: backend, leases: s.leases, settings: parameters, objects: s.objects}
	s.canceler = &canceler{backend: backend, settings: parameters}
	s.parser = &parser{backend: backend, settings: parameters, canceler: s.canceler, reservation: reservation}
	s.requests = &requestRunner{
		backend: backend, leases: s.leases, settings: parameters, transactions: s.transactions, canceler: s.canceler, reservation: reservation,
	}
	scopes := &scopeFactory{
		db: db, backend: backend, leases: s.leases, settings: parameters, objects: s.objects, transactions: s.transactions,
		canceler: s.canceler, parser: s.parser, reservation: reservation,
		temporarySchema: catalog.TemporaryPrefix + "_" + strconv.FormatInt(db.sessionCount.Add(1), 10),
	}
	s.executor = &executor{
		settings: parameters, objects: s.objects, transactions: s.transactions, scopes: scopes,
		describer: describer{settings: parameters, objects: s.objects, scopes: scopes},
	}
	s.transactions.beforeCommit = func() error {
		ctx := s.canceler.getContext()
		if err := s.objects.portals.prepareCommit(ctx); err != nil {
			return err
		}
		return s.executor.applyDeferred(ctx)
	}
	return s
}

// Close rolls back, and releases the session's portals, temporary tables and leases.
func (s *Session) Close() {
	s.transactions.rollback()
	s.objects.portals.closeAfter(0)
	if s.transactions.hasRunDDL {
		// After a failure the temporary schema is visible to no session, and the next restart drops it.
		s.transactions.ensureStarted()
		_ = cmp.Or(recoverPanic(s.executor.dropTemporarySchema), s.Sync())
	}
	s.leases.Close()
	s.requests.reservation.Release()
	s.backend.Close()
}

// Run executes the statements in text until one fails, and ends with a Sync. It is the simple query protocol.
func (s *Session) Run(ctx context.Context, text string, client Client) error {
	return s.requests.runUnparsed(text, func() error {
		ctx, end := s.canceler.beginScript(ctx)
		defer end()
		var trees []sql.Statement
		start := time.Now()
		err := s.requests.runStatement(ctx, func(context.Context) (err error) {
			trees, err = s.parser.parseAndPublish(text)
			return err
		})
		if err != nil {
			return err
		}
		if len(trees) == 0 {
			client.Complete("")
			return s.Sync()
		}
		s.canceler.parseTime = time.Since(start)
		for i, tree := range trees {
			tx, isLast := s.transactions.ensureStarted(), i == len(trees)-1
			tx.isScript, tx.syncFollows = len(trees) > 1, isLast
			var tag string
			err := s.requests.runStatement(ctx, func(ctx context.Context) (err error) {
				if tag, err = s.executor.execute(ctx, tree, nil, client); err == nil && isLast {
					err = s.Sync() // The last tag tells the client that the transaction has committed.
				}
				return err
			})
			if err != nil {
				return err
			}
			s.requests.reservation.Deliver(func() { client.Complete(tag) })
		}
		return nil
	})
}

// Sync commits the transaction, unless it is an explicit transaction block.
func (s *Session) Sync() error { return s.transactions.sync() }

// Abort handles an error: it fails an explicit transaction block, and rolls back any other transaction.
func (s *Session) Abort() { s.transactions.abort() }

// Status returns the transaction status.
func (s *Session) Status() Status { return s.transactions.getStatus() }

// PID returns the session's number in pg_stat_activity.
func (s *Session) PID() int32 { return s.backend.PID() }

// Alive returns a context that is canceled when the session is closed or terminated. Any goroutine may call it.
func (s *Session) Alive() context.Context { return s.backend.Alive() }

// BeginCancelable lets ctx, pg_cancel_backend and statement_timeout cancel planning, which may read whole files,
// until end is called. Prepare and Bind need it, because they take no context.
func (s *Session) BeginCancelable(ctx context.Context) (end func()) {
	return s.canceler.beginStatement(ctx)
}

// RunningContext returns the context of the statement that is being prepared or run, or nil.
func (s *Session) RunningContext() context.Context { return s.canceler.running }

// DisableHistory keeps the session's statements out of gsql_queries, the log and the metrics.
func (s *Session) DisableHistory() { s.requests.skipHistory = true }

// Zone returns the time zone in which to format values.
func (s *Session) Zone() *time.Location { return s.settings.Current.Zone }

// ReportedSettings yields the name and value of each setting that the protocol reports to the client.
func (s *Session) ReportedSettings() iter.Seq2[string, string] { return s.settings.Current.Reported() }

// ChangedSettings returns what ApplySettings needs to give a new session this one's committed settings.
func (s *Session) ChangedSettings() map[string]string { return s.settings.ListChanged() }

// ApplySettings changes settings as SET does, so that RESET undoes them. The session must be idle.
func (s *Session) ApplySettings(values map[string]string) error {
	return s.requests.runParsed("", func() error {
		s.transactions.ensureStarted()
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if err := s.transactions.setParameter(&sql.Set{Name: strings.ToLower(name), Value: values[name]}); err != nil {
				return err
			}
		}
		return s.Sync()
	})
}
