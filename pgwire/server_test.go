package pgwire_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

type server struct {
	*pgwire.Server
	t       *testing.T
	address string
	db      *session.Database
}

func startServer(t *testing.T, prepare ...func(*server)) *server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	db := session.NewDatabase(session.Config{Store: storage.NewMemory()})
	s := &server{pgwire.NewServer(db, slog.New(slog.DiscardHandler)), t, listener.Addr().String(), db}
	for _, change := range prepare {
		change(s)
	}
	served := make(chan error)
	go func() { served <- s.Serve(listener) }()
	// Shutdown waits for every session, so a paused run that is not released hangs the test.
	t.Cleanup(func() {
		if err := errors.Join(s.Shutdown(context.Background()), <-served); err != nil {
			t.Error(err)
		}
		db.Close()
	})
	return s
}

func (s *server) url() string { return "postgres://gsql@" + s.address + "/gsql?sslmode=prefer" }

func (s *server) connect() *pgx.Conn { return connectTo(s.t, s.url()) }

func connectTo(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func getSQLState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return fmt.Sprint(err)
}

func TestStartup(t *testing.T) {
	s := startServer(t)
	for query, expected := range map[string]string{
		"user=nobody":              "28000",
		"dbname=other":             "3D000",
		"datestyle=German":         "0A000",
		"options=-x":               "42601",
		"client_encoding='utf-8'":  "",
		"max_protocol_version=3.2": "",
	} {
		conn, err := pgconn.Connect(t.Context(), s.url()+"&"+query)
		if err == nil && expected == "" {
			_ = conn.Close(t.Context())
		} else if getSQLState(err) != expected {
			t.Errorf("%s: got %v, expected %q", query, err, expected)
		}
	}

	conn, err := pgconn.Connect(t.Context(), s.url()+"&options=-c%20timezone%3DAsia/Tokyo%20--application-name%3Da%5C%20b")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	for name, expected := range map[string]string{"TimeZone": "Asia/Tokyo", "application_name": "a b", "server_version": "15.0"} {
		if got := conn.ParameterStatus(name); got != expected {
			t.Errorf("%s is %q, expected %q", name, got, expected)
		}
	}
}

// startLongStatement returns a client whose statement has started and would run for an hour.
func (s *server) startLongStatement() *protocolClient {
	p := s.connectProtocolClient()
	p.exchange("ParseComplete BindComplete", parse("", "SELECT pg_sleep(3600)"), bind("", ""), flush, execute("", 0), sync)
	return p
}

func TestCancel(t *testing.T) {
	s := startServer(t)
	p := s.startLongStatement()
	cancel := func(secret []byte) {
		canceler := s.dial()
		canceler.exchange("EOF", &pgproto3.CancelRequest{ProcessID: p.key.ProcessID, SecretKey: secret})
	}
	// A request that arrives before the statement starts has no effect, so it is repeated.
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		p.exchange("57014 Ready(I)")
	}()
	for waiting := true; waiting; {
		select {
		case <-answered:
			waiting = false
		default:
			cancel(p.key.SecretKey)
		}
	}

	p.exchange("CREATE_TABLE CopyInResponse", query("CREATE TABLE t (x int); COPY t FROM STDIN"))
	cancel([]byte{^p.key.SecretKey[0], 0, 0, 0})
	p.exchange("COPY_1 Ready(I)", copyData("1\n"), &pgproto3.CopyDone{})
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	s := startServer(t)
	idle, copying := s.connectProtocolClient(), s.connectProtocolClient()
	copying.exchange("CREATE_TABLE CopyInResponse", query("CREATE TABLE t (x int); COPY t FROM STDIN"))
	done := make(chan error)
	go func() { done <- s.Shutdown(t.Context()) }()
	idle.exchange("57P01 EOF")
	copying.exchange("COPY_1 Ready(I) 57P01 EOF", copyData("1\n"), &pgproto3.CopyDone{})
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestShutdownCancelsStatementsAfterDeadline(t *testing.T) {
	s := startServer(t)
	p := s.startLongStatement()
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Shutdown(expired); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	p.exchange("57P01 EOF")
}
