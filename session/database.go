// Package session holds the state of a client connection, and routes its statements to the packages that run them.
//
// Session is the protocol's API. Its state is in separate types: transactionManager (transaction, savepoints
// and autocommit retries), namedObjects (prepared statements, portals and cursors), settings.Store and
// canceler. The executor dispatches on the statement's type:
//
//	Session → executor ─┬→ query     SELECT, cursors, EXPLAIN
//	                    ├→ dml       INSERT, UPDATE, DELETE
//	                    ├→ ddl       changes to the catalog, roles and grants
//	                    ├→ copy      COPY
//	                    └→ itself    transaction control, SET, PREPARE, FETCH, DISCARD
//
// Each statement gets a scope: a snapshot, a copy of the settings and an auth.Checker. The packages receive only
// the parts of it that they need, and check privileges before they act. A running plan may be on another
// goroutine, so it never uses the session: set_config and setval are queued and applied when the statement ends.
//
// In an error that leaves this package, Position counts characters, as clients expect.
package session

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
	"github.com/gsqld/gsqld/storage"
)

// The bootstrap superuser, and the only database.
const (
	BootstrapSuperuser = rbac.BootstrapSuperuserName
	DatabaseName       = pgcatalog.DatabaseName
)

// Config configures a Database.
type Config struct {
	Store storage.Store
	// GPU is nil if there is none, and GPUUnavailable is then the reason. The caller closes it.
	GPU            *gpu.Engine
	GPUUnavailable string
	// ImportDir is the only directory whose files SQL may name. If it is empty, SQL may name none.
	ImportDir string
	// Memory limits the host bytes of running statements, storage and host leases. Zero is no limit.
	Memory int64
	Leases ipcexport.Config
	// Devices lists the host's GPUs for gsql_devices. It may be nil.
	Devices func() []monitor.Device
	// MaxSessions limits the open sessions. Zero is no limit.
	MaxSessions int
	// Log may be nil. It receives each statement at level Debug, or at Info if it takes at least SlowStatement.
	Log           *slog.Logger
	SlowStatement time.Duration
	// BatchRows and SkipOptionalRewrites let tests run the same SQL in other configurations.
	BatchRows            int
	SkipOptionalRewrites bool
}

// Database is the state that all sessions share. It is safe for concurrent use.
type Database struct {
	config        Config
	started       time.Time
	memory        *buffer.Budget
	messageQuota  *buffer.MessageQuota
	leases        *ipcexport.Registry
	monitor       *monitor.Monitor
	authenticator *auth.Authenticator
	commitLock    commitLock
	// sessionCount numbers the sessions' temporary schemas.
	sessionCount atomic.Int64
}

// NewDatabase returns a database that is ready for sessions.
func NewDatabase(config Config) *Database {
	db := &Database{
		config: config, started: time.Now(), memory: buffer.NewBudget(config.Memory),
		leases: ipcexport.NewRegistry(config.Leases), commitLock: newCommitLock(),
	}
	db.messageQuota = buffer.NewMessageQuota(db.memory)
	config.Store.SetBudget(db.memory)
	db.monitor = monitor.New(monitor.Config{
		GPU: config.GPU, GPUUnavailable: config.GPUUnavailable, Memory: db.memory, MemoryLimit: config.Memory, Leases: db.leases,
		ListDevices: config.Devices, MaxSessions: config.MaxSessions,
		Log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), SlowStatement: config.SlowStatement,
	})
	db.authenticator = auth.NewAuthenticator(DatabaseName, db.loadLatestPrivileges, db.monitor.RecordRejection)
	return db
}

// Close frees the memory of the remaining leases. Close the sessions before it, and the GPU after it.
func (db *Database) Close() { db.leases.Close() }

// Monitor returns the database's activity and metrics.
func (db *Database) Monitor() *monitor.Monitor { return db.monitor }

// Authenticator returns the issuer of the credentials that Open takes.
func (db *Database) Authenticator() *auth.Authenticator { return db.authenticator }

// ReserveMemory returns an empty reservation of the memory budget, for buffers that outlive a statement.
// It fails with 53200 instead of waiting.
func (db *Database) ReserveMemory() *buffer.Reservation { return db.memory.NewReservation() }

// ReserveMessage is buffer.MessageQuota.Reserve on the memory budget.
func (db *Database) ReserveMessage(ctx context.Context, bytes int64) (release func(), err error) {
	return db.messageQuota.Reserve(ctx, bytes)
}

// Open opens a session. startup has the client's initial settings, which RESET restores.
func (db *Database) Open(credential auth.Credential, database string, startup map[string]string) (*Session, error) {
	role, err := db.authenticator.Validate(credential)
	if err = cmp.Or(err, namespace.CheckDatabase(database)); err != nil {
		db.monitor.RecordRejection(credential, err)
		return nil, err
	}
	parameters, err := settings.NewStore(auth.NewIdentity(role, role), startup)
	if err != nil {
		return nil, err
	}
	reservation := db.memory.NewSessionReservation()
	backend, err := db.monitor.Register(role, credential.Address(), parameters.Current.ApplicationName, reservation)
	if err != nil {
		db.monitor.RecordRejection(credential, err)
		return nil, err
	}
	return newSession(db, backend, parameters, reservation), nil
}

// Connect opens a session for the server's own use, without authentication.
func (db *Database) Connect(role, database string, startup map[string]string) (*Session, error) {
	credential, err := db.authenticator.NewInternalCredential(role)
	if err != nil {
		return nil, err
	}
	return db.Open(credential, database, startup)
}

// SetPassword sets the bootstrap superuser's password, unless it already has that one.
func (db *Database) SetPassword(ctx context.Context, password string) error {
	if auth.Verifier(db.loadLatestPrivileges().Roles().ByID(rbac.BootstrapSuperuser).Verifier).Matches(password) {
		return nil
	}
	s, err := db.Connect(BootstrapSuperuser, DatabaseName, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	tree := &sql.AlterRole{Role: sql.RoleName{Current: true}, Options: sql.RoleOptions{Password: &password}}
	if _, err := s.executor.execute(ctx, tree, nil, NoClient{}); err != nil {
		return err
	}
	return s.Sync()
}

// loadLatestPrivileges returns the roles and ACLs as of the last commit.
func (db *Database) loadLatestPrivileges() auth.Catalog {
	tx := db.config.Store.Begin()
	defer tx.Rollback()
	return privileges.NewCatalog(tx.Snapshot())
}

// evictDroppedTables frees the GPU-resident columns of the tables that the latest snapshot lacks.
func (db *Database) evictDroppedTables() {
	if db.config.GPU == nil {
		return
	}
	tx := db.config.Store.Begin()
	defer tx.Rollback()
	exists := map[uint64]bool{}
	for _, relation := range tx.Snapshot().Relations() {
		if table, isTable := relation.(*catalog.Table); isTable {
			exists[table.ID] = true
		}
	}
	db.config.GPU.Retain(func(tableID uint64) bool { return exists[tableID] })
}
