package monitor

import (
	"context"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/pgcatalog"
)

// Viewer describes the statement that reads a system view. It determines which rows are visible.
type Viewer struct {
	Monitor   *Monitor
	Checker   *auth.Checker
	Leases    *ipcexport.Holder
	Namespace Namespace
}

// Namespace lists the stored relations of a statement's snapshot. It is used only while the statement is planned.
type Namespace interface {
	ListRelations() []catalog.Relation
	// IsVisibleSchema returns false for another session's temporary schema.
	IsVisibleSchema(schema string) bool
	// FindUnqualified returns the stored relation that search_path gives for name, or nil.
	FindUnqualified(name string) catalog.Relation
}

// View builds the system view with the given name for one statement.
type View func(v Viewer, name string) *catalog.VirtualTable

// Views has this package's system views by name. They are in pg_catalog. The map is never modified.
var Views = map[string]View{
	ipcexport.LeasesName:    func(v Viewer, _ string) *catalog.VirtualTable { return v.Leases.Leases() },
	"gsql_columns":          listColumns,
	"gsql_devices":          listDevices,
	"gsql_queries":          listQueries,
	"gsql_resident_columns": listResidentColumns,
	"gsql_server":           listServer,
	"gsql_tables":           listTables,
	"pg_stat_activity":      listActivity,
	"pg_stat_progress_copy": listCopies,
}

// canObserve reports whether the current role may see the statements of userID.
func (v Viewer) canObserve(userID uint32) bool {
	roles := v.Checker.Catalog.Roles()
	return roles.HasPrivilegesOf(v.Checker.RoleID, userID) || roles.HasPrivilegesOf(v.Checker.RoleID, rbac.ReadAllStats)
}

// newLiveView returns a relation that calls listRows when it is scanned, and not when it is planned.
func newLiveView(name string, columns pgcatalog.Columns, listRows func() []pgcatalog.Row) *catalog.VirtualTable {
	relation := columns.Relation(name, nil)
	relation.TableSource = catalog.ReadFunc(func(ctx context.Context, projection []int, emit column.Emit) error {
		return columns.Relation(name, listRows()).Read(ctx, projection, emit)
	})
	return relation
}
