package monitor

import (
	"context"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/pgcatalog"
)

// Device is one of the host's GPUs. A measurement that the driver does not report is nil.
type Device struct {
	Ordinal                  int
	Name, UUID, Driver       string
	MemoryTotal, MemoryUsed  *int64
	Utilization, Temperature *int64
	Watts                    *float64
}

var (
	deviceColumns = pgcatalog.Declare(`ordinal int4, name text, uuid text, in_use bool, memory_total_bytes int8, memory_used_bytes int8,
		utilization_percent int4, temperature_celsius int4, power_watts float8, driver_version text`)
	residentColumns = pgcatalog.Declare(`schema_name text, table_name text, column_name text, encoding text,
		row_count int8, size_bytes int8, last_used_at timestamptz`)
)

func valueOrNull[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

func listDevices(v Viewer, name string) *catalog.VirtualTable {
	config := &v.Monitor.config
	return newLiveView(name, deviceColumns, func() (rows []pgcatalog.Row) {
		if config.ListDevices == nil {
			return nil
		}
		for _, d := range config.ListDevices() {
			rows = append(rows, pgcatalog.Row{
				"ordinal": d.Ordinal, "name": catalog.TextOrNull(d.Name), "uuid": catalog.TextOrNull(d.UUID),
				"in_use":             v.Monitor.GPUUnavailable() == "" && config.GPU.Info().UUID == d.UUID,
				"memory_total_bytes": valueOrNull(d.MemoryTotal), "memory_used_bytes": valueOrNull(d.MemoryUsed),
				"utilization_percent": valueOrNull(d.Utilization), "temperature_celsius": valueOrNull(d.Temperature),
				"power_watts": valueOrNull(d.Watts), "driver_version": catalog.TextOrNull(d.Driver),
			})
		}
		return rows
	})
}

// listResidentColumns shows only the tables that the role may read, unless it has pg_read_all_stats, because
// resident columns and their access times reveal other roles' queries.
func listResidentColumns(v Viewer, name string) *catalog.VirtualTable {
	tables, engine := map[uint64]*catalog.Table{}, v.Monitor.config.GPU
	showsAll := v.Checker.Catalog.Roles().HasPrivilegesOf(v.Checker.RoleID, rbac.ReadAllStats)
	for _, relation := range v.Namespace.ListRelations() {
		if table, isTable := relation.(*catalog.Table); isTable && (showsAll || v.canRead(table)) {
			tables[table.ID] = table
		}
	}
	return newLiveView(name, residentColumns, func() (rows []pgcatalog.Row) {
		if engine == nil {
			return nil
		}
		for _, resident := range engine.Resident() {
			table := tables[resident.Table]
			if table == nil {
				continue
			}
			row := pgcatalog.Row{
				"schema_name": table.Schema, "table_name": table.Name, "encoding": resident.Encoding,
				"row_count": resident.Rows, "size_bytes": resident.Bytes, "last_used_at": resident.LastUse,
			}
			if resident.Index < len(table.Columns) { // The deletion vector has no name.
				row["column_name"] = table.Columns[resident.Index].Name
			}
			rows = append(rows, row)
		}
		return rows
	})
}

func (v Viewer) canRead(table *catalog.Table) bool {
	return v.Namespace.IsVisibleSchema(table.Schema) &&
		v.Checker.Check(auth.RequirePrivilege(auth.Object{Schema: table.Schema, Relation: table.Name}, rbac.Select)) == nil
}

func listServer(v Viewer, name string) *catalog.VirtualTable {
	field := catalog.Field
	fields := []column.Field{
		field("device_uuid", column.Text), field("device_ordinal", column.Int4), field("socket_path", column.Text),
		field("gpu_memory_bytes", column.Int8), field("lease_bytes", column.Int8),
	}
	return catalog.NewRowTable(name, fields, func(context.Context) ([][]column.Value, error) {
		uuid, ordinal, gpuBytes := "", column.Null(column.Int4.Type()), int64(0)
		if engine := v.Monitor.config.GPU; engine != nil {
			uuid, ordinal, gpuBytes = engine.Info().UUID, column.IntValue(column.Int4, int64(engine.Info().Ordinal)), engine.Memory().Held
		}
		path, _ := v.Monitor.config.Leases.SocketPath() // Without a socket the path is NULL, and an export reports the error.
		return [][]column.Value{{
			catalog.TextOrNull(uuid), ordinal, catalog.TextOrNull(path),
			column.IntValue(column.Int8, gpuBytes), column.IntValue(column.Int8, v.Leases.Bytes()),
		}}, nil
	})
}
