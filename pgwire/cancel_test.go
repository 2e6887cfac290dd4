package pgwire_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/monitor"
)

// waitForActivity polls until condition is true of pid's row in pg_stat_activity. The columns are NULL if
// there is no such row.
func waitForActivity(t *testing.T, conn *pgx.Conn, pid uint32, condition string) {
	t.Helper()
	text := fmt.Sprintf("SELECT coalesce(%s, false) FROM (SELECT 1) AS one LEFT JOIN pg_stat_activity ON pid = %d", condition, pid)
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		var holds bool
		if err := conn.QueryRow(t.Context(), text).Scan(&holds); err != nil {
			t.Fatal(err)
		} else if holds {
			return
		}
	}
	t.Fatalf("gave up waiting until %s", condition)
}

func signalBackend(t *testing.T, conn *pgx.Conn, function string, pid uint32) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), fmt.Sprintf("SELECT %s(%d)", function, pid)); err != nil {
		t.Fatal(err)
	}
}

// largeResultQuery fills a socket's buffers within milliseconds.
const largeResultQuery = "SELECT g, repeat('x', 500) FROM generate_series(1, 1000000000) AS g"

func TestStatementBlockedOnWriteIsCanceled(t *testing.T) {
	_, secure := startTLSServer(t)
	for name, url := range map[string]string{"plain": startServer(t).url(), "TLS": secure} {
		t.Run(name, func(t *testing.T) {
			stalled, admin := connectTo(t, url), connectTo(t, url)
			pid := stalled.PgConn().PID()
			rows, _ := stalled.Query(t.Context(), largeResultQuery)
			waitForActivity(t, admin, pid, "state = 'active' AND now() - query_start > '200 ms'")
			signalBackend(t, admin, "pg_cancel_backend", pid)
			waitForActivity(t, admin, pid, "state = 'idle'")

			// The rows sent before the cancellation are complete and in order, and the connection stays
			// usable.
			var got, count int
			var text string
			_, err := pgx.ForEachRow(rows, []any{&got, &text}, func() error {
				if count++; got != count || len(text) != 500 {
					return fmt.Errorf("row %d is %d, with %d bytes", count, got, len(text))
				}
				return nil
			})
			if getSQLState(err) != "57014" || stalled.Ping(t.Context()) != nil {
				t.Errorf("got %v after %d rows", err, count)
			}
		})
	}
}

func TestCopyBlockedOnReadIsCanceled(t *testing.T) {
	s := startServer(t)
	p, admin := s.connectProtocolClient(), s.connect()
	p.exchange("CREATE_TABLE Ready(I)", query("CREATE TABLE t (x int)"))
	p.exchange("CopyInResponse", query("COPY t FROM STDIN"), copyData("1\n"))
	_, _ = p.socket.Write([]byte("d\x00\x00\x00\x062")) // Half a message.
	signalBackend(t, admin, "pg_cancel_backend", p.key.ProcessID)
	p.exchange("57014 Ready(I)")
	_, _ = p.socket.Write([]byte("\n"))
	p.exchange("SET CopyInResponse 57014 Ready(I)", &pgproto3.CopyDone{}, query("SET LOCAL statement_timeout = 50; COPY t FROM STDIN"))
	p.exchange("RowDescription SELECT_0 Ready(I)", query("TABLE t"))
}

func TestTerminateEndsAConnectionInAnyState(t *testing.T) {
	s := startServer(t)
	admin, idle, midway, copying, stalled := s.connect(), s.connectProtocolClient(), s.connectProtocolClient(), s.connectProtocolClient(), s.connectProtocolClient()
	idle.exchange("BEGIN CREATE_TABLE Ready(T)", query("BEGIN; CREATE TABLE t (x int)"))
	midway.exchange("ParseComplete", parse("", "SELECT 1"), flush)
	copying.exchange("CREATE_TABLE CopyInResponse", query("CREATE TABLE u (x int); COPY u FROM STDIN"))
	stalled.exchange("RowDescription", query(largeResultQuery))
	for _, p := range []*protocolClient{idle, midway, copying, s.startLongStatement(), stalled} {
		signalBackend(t, admin, "pg_terminate_backend", p.key.ProcessID)
		waitForActivity(t, admin, p.key.ProcessID, "pid IS NULL")
		if p != stalled {
			p.exchange("57P01 EOF")
		}
	}
	s.connectProtocolClient().exchange("42P01 Ready(I)", query("TABLE t"))
}

func TestTerminationErrorIsSentAfterSlowSessionClose(t *testing.T) {
	t.Parallel()
	s := startServer(t, func(s *server) {
		s.db.Monitor().AddObserver(func(r *monitor.Record) {
			if r.Code == "57P01" {
				time.Sleep(1500 * time.Millisecond)
			}
		})
	})
	s.connectProtocolClient().exchange("RowDescription 57P01 EOF", query("SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(3600)"))
}

func TestDisconnectCancelsStatement(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	p := s.startLongStatement()
	_ = p.socket.Close()
	waitForActivity(t, s.connect(), p.key.ProcessID, "pid IS NULL")
}
