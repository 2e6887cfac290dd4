package monitor

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/pgcatalog"
)

var (
	activityColumns = pgcatalog.Declare(`datid oid, datname name, pid int4, leader_pid int4, usesysid oid, usename name,
		application_name text, client_addr text, client_hostname text, client_port int4, backend_start timestamptz,
		xact_start timestamptz, query_start timestamptz, state_change timestamptz, wait_event_type text, wait_event text,
		state text, query text=<insufficient privilege>, backend_type text=client backend`)
	queryColumns = pgcatalog.Declare(`id int8, pid int4, role text, application_name text, started_at timestamptz,
		duration_ms float8, engine text, fallback_reason text, row_count int8, sqlstate text, error text, query text`)
)

func listActivity(v Viewer, name string) *catalog.VirtualTable {
	return newLiveView(name, activityColumns, func() (rows []pgcatalog.Row) {
		for _, b := range v.Monitor.backends.list() {
			rows = append(rows, newActivityRow(b, v.canObserve(b.userID)))
		}
		return rows
	})
}

func newActivityRow(b *Backend, showDetails bool) pgcatalog.Row {
	a := b.getActivity()
	row := pgcatalog.Row{
		"datid": pgcatalog.DatabaseOID, "datname": pgcatalog.DatabaseName, "pid": b.pid, "usesysid": b.userID, "usename": b.user,
		"application_name": a.statement.Application,
	}
	if !showDetails {
		return row
	}
	row["backend_start"], row["state_change"], row["state"], row["query"] = b.started, a.stateChanged, string(a.state), a.statement.Query()
	if b.address.IsValid() {
		row["client_addr"], row["client_port"] = b.address.Addr().Unmap().String(), b.address.Port()
	}
	if a.state != Idle {
		row["xact_start"] = a.transactionStart
	}
	if !a.statement.Started.IsZero() {
		row["query_start"] = a.statement.Started
	}
	if a.state != Active {
		row["wait_event_type"], row["wait_event"] = "Client", "ClientRead"
	} else if b.reservation.IsWaiting() {
		row["wait_event_type"], row["wait_event"] = "Lock", "HostMemory"
	}
	return row
}

func listQueries(v Viewer, name string) *catalog.VirtualTable {
	orNull := catalog.TextOrNull
	return newLiveView(name, queryColumns, func() (rows []pgcatalog.Row) {
		for _, r := range v.Monitor.history.list() {
			if v.canObserve(r.UserID) {
				rows = append(rows, pgcatalog.Row{
					"id": r.ID, "pid": r.PID, "role": r.User, "application_name": r.Application, "started_at": r.Started,
					"duration_ms": float64(r.Duration.Microseconds()) / 1000, "engine": orNull(r.Engine()), "fallback_reason": orNull(r.Fallback),
					"row_count": r.Rows, "sqlstate": orNull(string(r.Code)), "error": orNull(r.Error), "query": r.Query(),
				})
			}
		}
		return rows
	})
}
