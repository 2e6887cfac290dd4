package monitor

import (
	"sync/atomic"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/pgcatalog"
)

// CopyProgress is a row of pg_stat_progress_copy.
type CopyProgress struct {
	// Command is "COPY FROM" or "COPY TO", and Type is "FILE" or "PIPE".
	Command, Type string
	// TableOID is 0 for a COPY of a query.
	TableOID uint32
	Bytes    files.Progress
	Rows     atomic.Int64
}

// TrackCopy lists progress in pg_stat_progress_copy until untrack is called.
func (b *Backend) TrackCopy(progress *CopyProgress) (untrack func()) {
	b.monitor.copies.Store(progress, b)
	return func() { b.monitor.copies.Delete(progress) }
}

var copyProgressColumns = pgcatalog.Declare(`pid int4, datid oid, datname name, relid oid, command text, type text,
	bytes_processed int8, bytes_total int8, tuples_processed int8, tuples_excluded int8`)

// listCopies shows only the PID of a COPY whose session the role may not observe, as PostgreSQL does.
func listCopies(v Viewer, name string) *catalog.VirtualTable {
	return newLiveView(name, copyProgressColumns, func() (rows []pgcatalog.Row) {
		for key, value := range v.Monitor.copies.Range {
			progress, backend := key.(*CopyProgress), value.(*Backend)
			row := pgcatalog.Row{"pid": backend.pid, "datid": pgcatalog.DatabaseOID, "datname": pgcatalog.DatabaseName, "relid": nil}
			if v.canObserve(backend.userID) {
				row["relid"], row["command"], row["type"] = progress.TableOID, progress.Command, progress.Type
				row["bytes_processed"], row["bytes_total"] = progress.Bytes.Bytes.Load(), progress.Bytes.Size.Load()
				row["tuples_processed"], row["tuples_excluded"] = progress.Rows.Load(), 0
			}
			rows = append(rows, row)
		}
		return rows
	})
}
