package pgwire_test

import (
	"crypto/tls"
	"log/slog"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

func loadTestCertificate(t *testing.T) (_ *tls.Certificate, file string) {
	file, key := testenv.Certificate(t)
	loaded, err := tls.LoadX509KeyPair(file, key)
	if err != nil {
		t.Fatal(err)
	}
	return &loaded, file
}

// startTLSServer returns a server with TLS and the password "open sesame", and a URL that verifies it.
func startTLSServer(t *testing.T) (*server, string) {
	loaded, file := loadTestCertificate(t)
	s := startServer(t, func(s *server) { s.RequireTLS(loaded) })
	if err := s.db.SetPassword(t.Context(), "open sesame"); err != nil {
		t.Fatal(err)
	}
	return s, "postgres://gsql@" + s.address + "/gsql?sslmode=verify-full&password=open%20sesame&sslrootcert=" + file
}

func TestPasswords(t *testing.T) {
	_, url := startTLSServer(t)
	for change, expected := range map[[2]string]string{
		{"", ""}:                           "<nil>",
		{"?", "?channel_binding=require&"}: "<nil>",
		{"?", "?channel_binding=disable&"}: "<nil>",
		{"verify-full", "disable"}:         "<nil>",
		{"sesame", "wide"}:                 "28P01",
		{"open%20sesame", ""}:              "28P01",
		{"gsql@", "nobody@"}:               "28P01",
		{"/gsql?", "/other?"}:              "3D000",
	} {
		conn, err := pgconn.Connect(t.Context(), strings.Replace(url, change[0], change[1], 1))
		if err == nil {
			err = conn.Exec(t.Context(), "SELECT 1").Close()
			_ = conn.Close(t.Context())
		}
		if getSQLState(err) != expected {
			t.Errorf("%q: got %v, expected %s", change, err, expected)
		}
	}
}

func TestPsqlLogsInAndChangesItsPassword(t *testing.T) {
	if _, err := exec.LookPath("psql"); err != nil {
		testenv.Missing(t, "psql, from the package postgresql-client")
	}
	_, url := startTLSServer(t)
	// Without a terminal of its own, psql reads the new password from its input.
	psql := exec.CommandContext(t.Context(), "setsid", "--wait", "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--command=\\password", url+"&channel_binding=require")
	psql.Stdin = strings.NewReader("newer\nnewer\n")
	if output, err := psql.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	conn, err := pgconn.Connect(t.Context(), strings.Replace(url, "open%20sesame", "newer", 1))
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Close(t.Context())
}

func TestMessagesBeforeAuthenticationAreRejected(t *testing.T) {
	s, _ := startTLSServer(t)
	for _, response := range []pgproto3.FrontendMessage{
		query("SELECT 1"), query(strings.Repeat(" ", 20_000)), &pgproto3.PasswordMessage{Password: "open sesame"},
		&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("nonsense")},
		&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256-PLUS", Data: []byte("n,,n=,r=abc")},
	} {
		p := s.dial()
		p.exchange("AuthenticationSASL", newStartupMessage())
		p.exchange("08P01 EOF", response)
	}
}

// remoteListener makes loopback connections look as if they came from another host.
type (
	remoteListener struct{ net.Listener }
	remoteConn     struct{ net.Conn }
)

func (l remoteListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return remoteConn{conn}, err
}

func (remoteConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }

func TestRemoteClientRequiresTLSAndPassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := pgwire.NewServer(session.NewDatabase(session.Config{Store: storage.NewMemory()}), slog.New(slog.DiscardHandler))
	loaded, _ := loadTestCertificate(t)
	s.RequireTLS(loaded)
	go func() { _ = s.Serve(remoteListener{listener}) }()
	defer func() { _ = s.Shutdown(t.Context()) }()
	for mode, expected := range map[string]string{"disable": "28000", "require": "28P01"} {
		if _, err := pgconn.Connect(t.Context(), "postgres://gsql@"+listener.Addr().String()+"/gsql?sslmode="+mode); getSQLState(err) != expected {
			t.Errorf("with sslmode=%s: got %v, expected %s", mode, err, expected)
		}
	}
}

func TestIdleStartupConnectionsDoNotBlockLogin(t *testing.T) {
	s := startServer(t)
	oldest := s.dial()
	for range 1024 {
		s.dial()
	}
	oldest.exchange("53300 EOF")
	s.connectProtocolClient().exchange("SET Ready(I)", query("SET jit = off"))
}
