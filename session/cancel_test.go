package session_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

func list(count int, format, separator string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(items, separator)
}

func getCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCancel cancels each statement at five points of its first two seconds, or of its whole length if
// that is less, and reports the longest that it went on.
func BenchmarkCancel(b *testing.B) {
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "rows.csv"), []byte(strings.Repeat("1,some words\n", 5_000_000)), 0o600); err != nil {
		b.Fatal(err)
	}
	db := session.NewDatabase(session.Config{Store: storage.NewMemory(), ImportDir: dir})
	defer db.Close()
	s, err := db.Connect(session.BootstrapSuperuser, session.DatabaseName, nil)
	if err == nil {
		defer s.Close()
		err = s.Run(b.Context(), "CREATE TABLE t AS SELECT n, md5(n::text) AS s FROM generate_series(1, 1000000) AS n; CREATE TABLE few (n int)", session.NoClient{})
	}
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ name, text string }{
		{"cross join", "SELECT count(*) FROM t a, t b WHERE a.n + b.n < 0"},
		{"hash join", "SELECT count(*) FROM t a JOIN t b USING (s)"},
		{"group", "SELECT s, count(*) FROM t GROUP BY s"},
		{"sort", "SELECT * FROM t ORDER BY s"},
		{"window", "SELECT rank() OVER (ORDER BY s) FROM t"},
		{"recursion", "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r"},
		{"distinct recursion", "WITH RECURSIVE r(n) AS (SELECT n FROM t UNION SELECT n + 1000000 FROM r) SELECT count(*) FROM r"},
		{"long pattern", "SELECT count(*) FROM t WHERE repeat('a', 100000) || s LIKE '%' || repeat('a_', 60) || 'x%'"},
		{"one LIKE", "SELECT repeat('a', 10000000) LIKE '%' || repeat('a_', 5000) || 'b'"},
		{"one regexp", "SELECT repeat('a', 100000) ~ (repeat('a.', 2000) || '$')"},
		{"one cast", "SELECT length(('[' || repeat('1,', 3000000) || '1]')::jsonb::text)"},
		{"huge key", "SELECT count(*) FROM (SELECT repeat(s, 500000) AS s FROM t WHERE n = 1 OFFSET 0) AS a, t WHERE CASE WHEN n > 0 THEN a.s END IN (SELECT s FROM t)"},
		{"sleep", "SELECT pg_sleep(5)"},
		{"slow function", "SELECT count(md5(repeat(s, 1000))) FROM t"},
		{"update", "UPDATE t SET n = n + 1"},
		{"add key", "ALTER TABLE t ADD PRIMARY KEY (s)"},
		{"copy from", "COPY t FROM 'rows.csv' CSV"},
		{"copy to", "COPY t TO 'out.parquet' (FORMAT parquet)"},
		{"export", "SELECT * FROM gsql_export_host('TABLE t')"},
		{"long IN", "SELECT count(*) FROM few WHERE n IN (" + list(100_000, "#", ",") + ")"},
		{"long VALUES", "INSERT INTO t VALUES " + list(20_000, "(#, 'row #')", ",")},
		{"many joins", "SELECT 1 FROM few " + list(300, "JOIN few t# ON t#.n = few.n", " ")},
		{"many unions", list(1000, "SELECT n FROM few WHERE n IN (SELECT n + # FROM few)", " UNION ALL ")},
	} {
		b.Run(c.name, func(b *testing.B) {
			// run returns how long the statement took, and the process's CPU time from the cancellation on.
			run := func(after time.Duration) (took, busy time.Duration) {
				ctx, cancel := context.WithCancel(b.Context())
				defer cancel()
				atCancel, start := make(chan time.Duration, 1), time.Now()
				timer := time.AfterFunc(after, func() {
					atCancel <- getCPUTime()
					cancel()
				})
				if err := s.Run(ctx, "BEGIN; "+c.text, session.NoClient{}); err != nil && ctx.Err() == nil {
					b.Fatal(err)
				}
				if took = time.Since(start); !timer.Stop() {
					busy = getCPUTime() - <-atCancel
				}
				_ = s.Run(b.Context(), "ROLLBACK", session.NoClient{})
				return took, busy
			}
			var longest, busiest time.Duration
			for b.Loop() {
				length, _ := run(2 * time.Second)
				for _, tenths := range []time.Duration{1, 3, 5, 7, 9} {
					after := min(length, 2*time.Second) * tenths / 10
					took, busy := run(after)
					longest, busiest = max(longest, took-after), max(busiest, busy)
				}
			}
			b.ReportMetric(float64(longest.Milliseconds()), "ms-to-stop")
			b.ReportMetric(float64(busiest.Milliseconds()), "cpu-ms-to-stop")
			b.ReportMetric(0, "ns/op")
		})
	}
}
