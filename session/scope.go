package session

import (
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/session/exchange"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/session/sqlfunc"
	"github.com/gsqld/gsqld/sql"
)

// scope is one statement's view of the database: its snapshot, its role's privileges, and the settings at its
// start. It is the statement's catalog.Resolver, which is its only behaviour.
type scope struct {
	settings settings.Values
	checker  auth.Checker
	names    namespace.Resolver
	planner  query.Planner
	// systemCatalog derives pg_catalog and information_schema from the snapshot.
	systemCatalog *pgcatalog.Catalog
	// viewSources has the state that systemViews show.
	viewSources systemViewSources
	// importDir and parser are for the table functions.
	importDir files.ImportDir
	parser    *parser
	// tableFunctions is nil until the statement calls one.
	tableFunctions *exchange.Functions
}

// scopeFactory assembles each statement's scope from the parts of a session.
type scopeFactory struct {
	db           *Database
	backend      *monitor.Backend
	leases       *ipcexport.Holder
	settings     *settings.Store
	objects      *namedObjects
	transactions *transactionManager
	canceler     *canceler
	parser       *parser
	reservation  *buffer.SessionReservation
	// temporarySchema is the stored name of pg_temp.
	temporarySchema string
}

// open takes the snapshot of a statement that is about to run. It revalidates the session's identity, because
// other sessions can change roles.
func (f *scopeFactory) open() (*scope, error) {
	if err := f.transactions.takeSnapshot(); err != nil {
		return nil, err
	}
	sc := f.newScope()
	identity := sc.settings.Identity
	if err := identity.Validate(sc.checker.Catalog.Roles()); err != nil {
		return nil, err
	}
	f.leases.SetRole(ipcexport.Role{ID: identity.RoleID, Name: identity.Role, Administrator: sc.checker.IsSuperuser(), LoginID: identity.UserID})
	return sc, nil
}

// openForDescribe is for a statement that is only described. If the transaction has a conflict, it keeps its
// older snapshot here and fails when the statement runs: clients retry after that, but some consider a
// statement prepared as soon as they have sent it.
func (f *scopeFactory) openForDescribe() *scope {
	_ = f.transactions.takeSnapshot()
	return f.newScope()
}

func (f *scopeFactory) newScope() *scope {
	tx, ctx, config := f.transactions.tx, f.canceler.getContext(), &f.db.config
	sc := &scope{
		settings: f.settings.Current, importDir: f.getImportDir(), parser: f.parser,
		viewSources: systemViewSources{objects: f.objects, settings: f.settings, monitor: f.db.monitor, leases: f.leases},
	}
	sc.checker = auth.Checker{
		Catalog: privileges.NewCatalog(tx.store.Snapshot()), RoleID: sc.settings.Identity.RoleID, TemporarySchema: f.temporarySchema,
	}
	sc.names = namespace.Resolver{Snapshot: tx.store.Snapshot, Settings: &sc.settings, Checker: &sc.checker}
	sc.systemCatalog = pgcatalog.New(catalogSession{sc}, tx.store.Snapshot())
	functions := &function.Env{Zone: sc.settings.Zone, Now: tx.started, Names: sc.systemCatalog}
	functions.Execution = function.NewExecutionContext(ctx, f.reservation)
	functions.Extra = slices.Concat(
		pgcatalog.Functions,
		f.leases.Overloads(),
		settings.DeclareFunctions(f.settings, &sc.settings, &f.transactions.pendingSettings),
		sqlfunc.DeclareSetval(sc.systemCatalog, &f.transactions.pendingSetvals),
		monitor.DeclareFunctions(f.backend, &sc.checker),
		sqlfunc.DeclareInfo(sqlfunc.SessionInfo{Settings: &sc.settings, CurrentSchema: sc.names.CurrentSchema(), ServerStart: f.db.started}),
		sqlfunc.DeclareSleep(functions),
	)
	sc.planner = query.Planner{
		Env: bind.Env{Catalog: sc, Functions: functions, Context: ctx}, Checker: &sc.checker,
		Options: planner.Options{
			Mode: sc.settings.EngineMode(), GPUUnavailable: f.db.monitor.GPUUnavailable(),
			SkipOptional: config.SkipOptionalRewrites, Functions: functions, Context: ctx,
		},
		Runtime: query.Runtime{
			Config:  exec.Config{GPU: config.GPU, Memory: f.reservation.ForStatement(), BatchRows: config.BatchRows},
			Backend: f.backend, Leases: f.leases,
		},
	}
	return sc
}

// planQuery opens a scope, and authorizes and plans a query in it.
func (f *scopeFactory) planQuery(tree *sql.Query, args []column.Value) (*scope, *query.Query, error) {
	sc, err := f.open()
	if err != nil {
		return nil, nil, err
	}
	q, err := sc.planner.BindAndPlan(tree, args)
	return sc, q, err
}

// planWrite opens a scope, and authorizes and plans an INSERT, UPDATE or DELETE in it.
func (f *scopeFactory) planWrite(tree sql.DML, args []column.Value) (*dml.Write, error) {
	sc, err := f.open()
	if err != nil {
		return nil, err
	}
	return dml.Plan(&sc.planner, tree, args)
}

func (f *scopeFactory) getImportDir() files.ImportDir {
	return files.ImportDir(f.db.config.ImportDir)
}
