package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

// serveFiles starts a server whose import directory is the test's working directory.
func serveFiles(t *testing.T) (address string, connect func() *pgx.Conn) {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	db := session.NewDatabase(session.Config{Store: storage.NewMemory(), ImportDir: "."})
	server := pgwire.NewServer(db, slog.New(slog.DiscardHandler))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Shutdown(context.Background()); db.Close() })
	return listener.Addr().String(), func() *pgx.Conn {
		conn, err := pgx.Connect(t.Context(), "postgres://gsql@"+listener.Addr().String()+"/gsql")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close(context.Background()) })
		return conn
	}
}

// queryText returns the only value of a query, as text.
func queryText(t *testing.T, conn *pgx.Conn, query string) (text string) {
	t.Helper()
	if err := conn.QueryRow(t.Context(), query).Scan(&text); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return text
}

func runLoad(ctx context.Context, address string, args []string, out io.Writer) error {
	return runCommand(ctx, append([]string{"load", "--listen", address}, args...), outputStreams{out, out})
}

func TestLoad(t *testing.T) {
	address, connect := serveFiles(t)
	conn := connect()
	for name, content := range map[string]string{"My Sales.csv": "Zip;price;day\n01234;1,5;01.02.2024\n", "bad.jsonl": `{"price": 1}` + "\n" + `{"price": "x"}`} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(expected string, args ...string) {
		t.Helper()
		var out strings.Builder
		err := runLoad(t.Context(), address, args, &out)
		if got := fmt.Sprint(&out, err); !strings.Contains(got, expected) {
			t.Errorf("%v: got %q, expected %q", args, got, expected)
		}
	}
	expect("--option date_order='dmy'", "My Sales.csv")
	expect("loaded 1 rows into my_sales", "My Sales.csv", "--option", "date_order=dmy")
	expect("--append", "My Sales.csv", "--option", "date_order=dmy")
	expect(`line 2, column price: "x"`, "--append", "bad.jsonl", "--table", "my_sales")
	expect("no such file", "missing.csv")
	if _, err := conn.Exec(t.Context(), "COPY my_sales TO 'out.parquet' (FORMAT parquet)"); err != nil {
		t.Fatal(err)
	}
	expect("loading    [", "out.parquet", "out.parquet", "--append", "--table", "my_sales")
	expect("The columns are Zip, price, day.", "out.parquet", "--columns", "zip")
	expect("loaded 1 rows into out", "out.parquet", "--columns", "day,Zip")
	if got := queryText(t, conn, `SELECT a || ' ' || b FROM out AS o (a, b)`); got != "2024-02-01 01234" {
		t.Errorf("got %s", got)
	}
	if got := queryText(t, conn, `SELECT min("Zip") || ' ' || sum(price) || ' ' || max(day) FROM my_sales`); got != "01234 4.5 2024-02-01" {
		t.Errorf("got %s", got)
	}
}

func TestLoadDeduplicatesTruncatedHeaders(t *testing.T) {
	address, connect := serveFiles(t)
	long := strings.Repeat("q", 63)
	if err := os.WriteFile("survey.csv", []byte(long+"a,"+long+"b\n1,20\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"survey.csv"}, {"survey.csv", "--append"}} {
		if err := runLoad(t.Context(), address, args, io.Discard); err != nil {
			t.Fatalf("%v: %v", args, err)
		}
	}
	if got := queryText(t, connect(), fmt.Sprintf("SELECT sum(%s) || ' ' || sum(%s_2) FROM survey", long, long[:61])); got != "2 40" {
		t.Errorf("got %s", got)
	}
}

func TestRunningCopyAppearsInProgressView(t *testing.T) {
	_, connect := serveFiles(t)
	loader, watcher := connect(), connect()
	data, pipe := io.Pipe()
	ended := make(chan error)
	go func() {
		_, err := loader.PgConn().CopyFrom(t.Context(), data, "CREATE TABLE t (n int); COPY t FROM STDIN")
		data.Close()
		ended <- err
	}()
	const listed = "SELECT count(*)::text FROM pg_stat_progress_copy"
	for queryText(t, watcher, listed+" WHERE command = 'COPY FROM' AND type = 'PIPE' AND bytes_processed > 0 AND tuples_processed > 0") == "0" {
		if _, err := io.WriteString(pipe, strings.Repeat("1\n", 50_000)); err != nil {
			t.Fatal(<-ended)
		}
	}
	if pipe.Close(); <-ended != nil || queryText(t, watcher, listed) != "0" {
		t.Error("the COPY failed, or is still listed")
	}
}
