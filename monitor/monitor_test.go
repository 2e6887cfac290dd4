package monitor_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

// failableDevice is a device that the test can mark as failed.
type failableDevice struct {
	device.Device
	alive context.Context
}

func (m failableDevice) Alive() context.Context { return m.alive }

// lastValueClient keeps the first column of the last row.
type lastValueClient struct {
	session.NoClient
	text string
}

func (l *lastValueClient) Rows(batch *column.Batch) error {
	l.text = strings.Clone(batch.Columns[0].Strings[batch.Rows-1])
	return nil
}

func TestMonitoringBeforeAndAfterGPUFailure(t *testing.T) {
	alive, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	engine := testserver.HostEngine(t, func() (device.Device, error) {
		host, err := hostdevice.Open()
		return failableDevice{host, alive}, err
	}, gpu.Config{ChunkRows: 4096})
	db := session.NewDatabase(session.Config{Store: storage.NewMemory(), GPU: engine, Devices: func() []monitor.Device {
		return []monitor.Device{{UUID: engine.Info().UUID, Watts: new(70.5)}}
	}})
	defer db.Close()
	health, metrics := monitor.NewHealthHandler(db.Monitor()), monitor.NewMetricsHandler(db.Monitor())
	s, err := db.Connect(session.BootstrapSuperuser, session.DatabaseName, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	expectResult := func(text, expected string) {
		t.Helper()
		var got lastValueClient
		if err := s.Run(t.Context(), text, &got); err != nil {
			got.text = string(sqlerr.From(err).Code)
		}
		if got.text != expected {
			t.Errorf("%s gives %q, expected %q", text, got.text, expected)
		}
	}
	expectResponse := func(handler http.Handler, parts ...string) {
		t.Helper()
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
		for _, part := range parts {
			if got := fmt.Sprint(response.Code, " ", response.Body); !strings.Contains(got, part) {
				t.Errorf("%s is not in %s", part, got)
			}
		}
	}
	const (
		work    = "SELECT max(word) FROM t"
		placed  = "SELECT concat_ws(': ', engine, fallback_reason) FROM gsql_queries ORDER BY id"
		devices = "SELECT concat_ws(' ', in_use, power_watts, memory_used_bytes) FROM gsql_devices"
	)
	expectResult("CREATE TABLE t AS SELECT 'w' || n % 3 AS word FROM generate_series(1, 100000) AS n", "")
	expectResult(work, "w2")
	expectResult(placed, "gpu")
	expectResult("SELECT concat_ws(' ', table_name, column_name, row_count, size_bytes > 0) FROM gsql_resident_columns", "t word 100000 t")
	const listed = "SET LOCAL ROLE ada; SELECT count(*)::text FROM gsql_resident_columns"
	expectResult("CREATE ROLE ada; "+listed, "0")
	expectResult("GRANT SELECT ON t TO ada; "+listed, "1")
	expectResult("REVOKE SELECT ON t FROM ada; GRANT pg_read_all_stats TO ada; "+listed, "1")
	expectResult(devices, "t 70.5")
	expectResponse(health, `200 {"status":"ok","engine":"gpu"}`)
	expectResponse(metrics, "\ngsql_gpu_up 1\n")

	fail(errors.New("a kernel trapped"))
	expectResult(work, "w2")
	expectResult(placed, "cpu: the GPU has failed: a kernel trapped")
	expectResult("SELECT lease_id FROM gsql_export_gpu('TABLE t')", "0A000")
	expectResult("SET LOCAL gsql.engine = gpu; "+work, "0A000")
	expectResult(devices, "f 70.5")
	expectResponse(health, `503 {"status":"degraded","engine":"cpu","reason":"the GPU has failed: a kernel trapped"}`)
	expectResponse(metrics, "\ngsql_gpu_up 0\n", `gsql_statement_errors_total{sqlstate="0A000"} 2`)
}
