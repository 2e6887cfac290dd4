package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/session"
)

func newGPUDatabase(t *testing.T) *session.Database {
	return newDatabase(t, session.Config{GPU: newGPU(t)})
}

func newGPU(t *testing.T) *gpu.Engine {
	device, err := hostdevice.Open()
	if err != nil {
		testenv.Missing(t, "the host device: "+err.Error())
	}
	engine, err := gpu.New(device, gpu.Config{ChunkRows: 256})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	return engine
}

func TestExportNeedsAGPU(t *testing.T) {
	newUser(t).expect(`
		SELECT * FROM gsql_export_gpu('SELECT 1')           => ERROR 0A000
		SELECT count(*), gsql_lease_close('x') FROM gsql_leases => 0|f`)
}

func TestHostExport(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE t AS SELECT n FROM generate_series(1, 100) n                                          => SELECT 100
		SELECT row_count, size_bytes, device_uuid, length(ticket) FROM gsql_export_host('TABLE t')         => 100|2097152|NULL|26
		SELECT row_count FROM gsql_export_host('SELECT n FROM t WHERE n > $1', 90, max_rows => 3)          => 3
		SELECT row_count FROM gsql_export_host('TABLE t LIMIT 5', max_rows => NULL)                        => 5
		SELECT row_count, size_bytes, socket_path, ticket FROM gsql_export_host('TABLE t', max_rows => 0)  => 0|0|NULL|NULL
		SELECT * FROM gsql_export_host('TABLE t', max_rows => -1)                                          => ERROR 2201W
		SELECT * FROM gsql_export_host('TABLE t', max_rows => 1.5)                                         => ERROR 42883
		SELECT * FROM gsql_export_host('TABLE t', most => 1)                                               => ERROR 42883
		SELECT * FROM gsql_export_host()                                                                   => ERROR 42883
		SELECT * FROM gsql_export_host('SELECT interval ''3000000 hours''')                                => ERROR 22008
		SELECT * FROM gsql_export_gpu_descriptor('TABLE t')                                                => ERROR 0A000
		SELECT count(*), min(delivery), bool_or(claimed) FROM gsql_leases                                  => 3|descriptor|f
		SELECT device_uuid, device_ordinal, gpu_memory_bytes, lease_bytes FROM gsql_server                 => NULL|NULL|0|6291456
		SET gsql.lease_ttl = 0                                                                             => ERROR 22023
		SET gsql.lease_ttl = '2h'                                                                          => SET
		SELECT expires_at > now() + interval '1 hour' FROM gsql_export_host('TABLE t')                     => t`)
}

func TestHostLeasesCountAgainstMemory(t *testing.T) {
	const export = `SELECT row_count FROM gsql_export_host('SELECT n::int8 FROM generate_series(1, 500000) n')`
	connect(t, newDatabase(t, session.Config{Memory: 10 << 20})).expect(export + ` => 500000
		` + export + ` => ERROR 53200
		SELECT gsql_lease_close(lease_id) FROM gsql_leases => t
		` + export + ` => 500000`)
}

func TestCatalogListings(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE t (a int NOT NULL, b numeric(5, 2)); INSERT INTO t VALUES (1, 2) => CREATE TABLE; INSERT 0 1
		CREATE VIEW v AS SELECT a::text FROM t                                        => CREATE VIEW
		TABLE gsql_tables                                                             => t|table|1; v|view|NULL
		TABLE gsql_columns                                                            => t|a|1|integer|f; t|b|2|numeric(5,2)|t; v|a|1|text|t
		CREATE TABLE gsql_server (a int)                                              => ERROR 42P07`)
}

func TestExport(t *testing.T) {
	u := connect(t, newGPUDatabase(t))
	u.expect(`
		CREATE TABLE t AS SELECT n FROM generate_series(1, 100) n                                     => SELECT 100
		SELECT row_count, length(ipc_handle), size_bytes FROM gsql_export_gpu('TABLE t')              => 100|64|2097152
		SELECT row_count FROM gsql_export_gpu('SELECT n FROM t WHERE n > $1 AND n < $2', 42, '50')    => 7
		SELECT row_count, ipc_handle FROM gsql_export_gpu('SELECT n FROM t WHERE n > $1', NULL)       => 0|NULL
		SELECT * FROM gsql_export_gpu('SELECT n FROM t WHERE n > $1', '1; DROP TABLE t')              => ERROR 22P02
		SELECT * FROM gsql_export_gpu('SELECT n FROM t WHERE n > $1')                                 => ERROR 42P02
		SELECT * FROM gsql_export_gpu('DROP TABLE t')                                                 => ERROR 22023
		SELECT * FROM gsql_export_gpu('TABLE t; TABLE t')                                             => ERROR 22023
		SELECT * FROM gsql_export_gpu(NULL)                                                           => ERROR 22004
		SELECT * FROM gsql_export_gpu('SELECT * FROM gsql_export_gpu(''TABLE t'')')                   => ERROR 0A000
		SELECT 1 / (row_count - 100) FROM gsql_export_gpu('TABLE t')                                  => ERROR 22012`)
	u.run(`EXPLAIN SELECT * FROM gsql_export_gpu('TABLE t')`)
	u.expect(`SELECT count(*) FROM gsql_leases => 3`)
}

func TestArrayExportBuffersCountAgainstMemory(t *testing.T) {
	const export = `SELECT row_count FROM gsql_export_gpu('SELECT array_fill(7::int8, ARRAY[1000]) FROM generate_series(1, $1)', `
	connect(t, newDatabase(t, session.Config{GPU: newGPU(t), Memory: 10 << 20})).expect(export + `300) => 300
		` + export + `800) => ERROR 53200
		` + export + `300) => 300`)
}

func TestLeasesEndWithTheirConnection(t *testing.T) {
	db := newGPUDatabase(t)
	holder, other := connect(t, db), connect(t, db)
	holder.expect(`CREATE TABLE t AS SELECT 1 AS n => SELECT 1`)
	id := holder.run(`SELECT lease_id FROM gsql_export_gpu('TABLE t')`)
	holder.expect(`SELECT row_count FROM gsql_export_gpu('TABLE t') => 1`)
	other.expect(strings.ReplaceAll(`
		SELECT gsql_lease_renew(ID) > now(), gsql_lease_close(ID) => t|t
		SELECT gsql_lease_close(ID)                               => f
		SELECT gsql_lease_renew(ID)                               => ERROR 42704
		SELECT role, expired, held_here FROM gsql_leases          => gsql|f|f`, "ID", "'"+id+"'"))
	holder.Close()
	other.expect(`SELECT count(*) FROM gsql_leases => 0`)
}

func TestExportArgumentsTakeTheTypesThatTheQueryNeeds(t *testing.T) {
	u := connect(t, newGPUDatabase(t))
	for _, test := range []struct {
		call, types string
		args        []string
	}{
		{`'SELECT 1 WHERE 5 > $1 AND $2 < current_date', $2, $1`, "[date integer]", []string{"2000-01-01", "4"}},
		{`$1, $2`, "[text text]", []string{"SELECT 1 WHERE 5 > $1", "4"}},
	} {
		statement, err := u.Prepare("", "SELECT row_count FROM gsql_export_gpu("+test.call+")", nil)
		if err != nil || fmt.Sprint(statement.Params) != test.types {
			t.Fatalf("%s: got %v, %v", test.call, statement, err)
		}
		portal, err := u.Bind("", statement, []session.Argument{{Data: []byte(test.args[0])}, {Data: []byte(test.args[1])}})
		if err != nil {
			t.Fatal(err)
		}
		u.output = nil
		if _, err := u.Execute(t.Context(), portal, 0, u); err != nil || fmt.Sprint(u.output) != "[1]" {
			t.Errorf("%s: got %v, %v", test.call, u.output, err)
		}
	}
}
