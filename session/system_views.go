package session

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/session/settings"
)

// systemViewSources is the state of the session and the server that systemViews read.
type systemViewSources struct {
	objects  *namedObjects
	settings *settings.Store
	monitor  *monitor.Monitor
	leases   *ipcexport.Holder
}

// systemView builds the system view with the given name for one statement.
type systemView func(sc *scope, name string) *catalog.VirtualTable

// systemViews has the relations of pg_catalog that show the session's state, and those of package monitor.
// It is never modified.
var systemViews = func() map[string]systemView {
	views := map[string]systemView{
		"pg_cursors": func(sc *scope, name string) *catalog.VirtualTable {
			return listCursors(&sc.viewSources.objects.portals, name)
		},
		"pg_prepared_statements": func(sc *scope, name string) *catalog.VirtualTable {
			return listStatements(sc.viewSources.objects.statements, name)
		},
		"pg_settings": func(sc *scope, name string) *catalog.VirtualTable {
			return settings.NewView(sc.viewSources.settings, name)
		},
	}
	for name, newView := range monitor.Views {
		views[name] = func(sc *scope, name string) *catalog.VirtualTable {
			return newView(monitor.Viewer{Monitor: sc.viewSources.monitor, Checker: &sc.checker, Leases: sc.viewSources.leases, Namespace: &sc.names}, name)
		}
	}
	return views
}()

// isSystemRelation reports whether pg_catalog has a relation of that name. No stored relation may have it.
func isSystemRelation(name string) bool {
	return systemViews[name] != nil || pgcatalog.Has(pgcatalog.SystemSchema, name)
}

var (
	statementColumns = pgcatalog.Declare(`name text, statement text, prepare_time timestamptz, parameter_types _regtype,
		from_sql bool, generic_plans int8=0, custom_plans int8`)
	cursorColumns = pgcatalog.Declare(`name text, statement text, is_holdable bool, is_binary bool, is_scrollable bool,
		creation_time timestamptz`)
)

func listStatements(statements statementSet, viewName string) *catalog.VirtualTable {
	var rows []pgcatalog.Row
	for _, name := range slices.Sorted(maps.Keys(statements)) {
		statement, types := statements[name], []column.Value{}
		for _, t := range statement.Params {
			types = append(types, column.AliasValue(column.RegType, t.ID.OID(), t.ID.String()))
		}
		if name != "" {
			rows = append(rows, pgcatalog.Row{
				"name": name, "statement": monitor.RedactPassword(statement.text), "prepare_time": statement.created,
				"parameter_types": types, "from_sql": statement.fromSQL,
			})
		}
	}
	return statementColumns.Relation(viewName, rows)
}

func listCursors(portals *portalSet, viewName string) *catalog.VirtualTable {
	var rows []pgcatalog.Row
	for _, name := range slices.Sorted(maps.Keys(portals.byName)) {
		portal := portals.byName[name]
		rows = append(rows, pgcatalog.Row{
			"name": name, "statement": monitor.RedactPassword(portal.Statement.text), "creation_time": portal.created,
			"is_holdable": portal.isHoldable, "is_scrollable": portal.cursor != nil && portal.cursor.isScrollable,
		})
	}
	return cursorColumns.Relation(viewName, rows)
}
