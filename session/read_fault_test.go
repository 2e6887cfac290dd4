package session_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

func TestTruncatedSegmentFailsOnlyItsStatements(t *testing.T) {
	t.Run("cpu", func(t *testing.T) {
		checkTruncatedSegments(t, session.Config{ImportDir: t.TempDir()},
			"SELECT sum(n) FROM t",
			"SELECT s FROM t ORDER BY s LIMIT 1",
			"SELECT count(*) FROM t JOIN t AS u USING (s)",
			"BEGIN; DECLARE c CURSOR FOR SELECT max(s) FROM t; FETCH c",
			"COPY t TO 'out.csv' (FORMAT csv)",
			"COPY t TO 'out.parquet' (FORMAT parquet)",
			"SELECT row_count FROM gsql_export_host('SELECT * FROM t')",
			"CREATE TABLE u AS SELECT * FROM t",
			"UPDATE t SET n = n + 1")
	})
	t.Run("gpu", func(t *testing.T) {
		checkTruncatedSegments(t, session.Config{GPU: newGPU(t)},
			"SET gsql.engine = gpu; SELECT sum(n) FROM t",
			"SET gsql.engine = gpu; SELECT max(s) FROM t")
	})
}

func checkTruncatedSegments(t *testing.T, config session.Config, statements ...string) {
	directory := t.TempDir()
	dataDirectory, err := storage.Open(directory, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dataDirectory.Close() })
	config.Store = dataDirectory
	db := session.NewDatabase(config)
	t.Cleanup(db.Close)
	u := connect(t, db)
	u.expect(`
		SET gsql.engine = cpu                                                            => SET
		CREATE TABLE t AS SELECT n, 'row ' || n AS s FROM generate_series(1, 262144) AS n => SELECT 262144
		SELECT max(n), max(s) FROM t                                                     => 262144|row 99999`)
	// Only the second file is truncated, so that the work has started on several goroutines.
	paths, _ := filepath.Glob(filepath.Join(directory, "segments", "*"))
	if err := os.Truncate(paths[1], 0); err != nil {
		t.Fatal(err)
	}
	for _, statement := range statements {
		err := u.Run(t.Context(), statement, u)
		if err == nil || sqlerr.From(err).Code != sqlerr.IOError || !strings.Contains(err.Error(), paths[1]) {
			t.Errorf("%s: got %v, expected 58030 and the file's name", statement, err)
		}
		if u.run("ROLLBACK"); db.Monitor().CollectMetrics().HostUsed != 0 {
			t.Errorf("%s keeps %d bytes", statement, db.Monitor().CollectMetrics().HostUsed)
		}
	}
	u.expect("DROP TABLE t => DROP TABLE")
}
