package pgwire_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

// scriptedListener is a listener with a single connection, which reads fixed input and records its output.
type scriptedListener struct {
	net.Conn
	input    io.Reader
	output   bytes.Buffer
	accepted bool
	closed   context.Context
	close    context.CancelFunc
}

func (s *scriptedListener) Accept() (net.Conn, error) {
	if s.accepted {
		<-s.closed.Done()
		return nil, net.ErrClosed
	}
	s.accepted = true
	return s, nil
}

func (s *scriptedListener) Read(p []byte) (int, error) { return s.input.Read(p) }
func (s *scriptedListener) Addr() net.Addr             { return s.RemoteAddr() }
func (s *scriptedListener) RemoteAddr() net.Addr       { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

func (s *scriptedListener) Write(p []byte) (int, error) {
	if s.output.Len() > 1<<20 {
		return 0, io.ErrClosedPipe
	}
	return s.output.Write(p)
}

func (s *scriptedListener) Close() error {
	s.close()
	return nil
}

func encodeMessages(messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, message := range messages {
		data, _ = message.Encode(data)
	}
	return data
}

// FuzzMessageStream checks that any input gets well-formed responses, no internal error and no leak.
func FuzzMessageStream(f *testing.F) {
	typed := &pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{0, 0, 0, 1}, {0, 1, 0, 0, 0, 0, 0, 0, 0, 1}}, ResultFormatCodes: []int16{1}}
	f.Add(false, encodeMessages(&pgproto3.GSSEncRequest{}, newStartupMessage(), query("SELECT 1"), &pgproto3.Terminate{}))
	f.Add(false, encodeMessages(&pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("1234")}))
	f.Add(true, encodeMessages(parse("", "SELECT $1, $2", 23, 1700), typed, describe('P', ""), execute("", 0), sync))
	f.Add(true, encodeMessages(query("BEGIN"), parse("s", "VALUES ($1), ('b')"), describe('S', "s"), bind("p", "s", "a"), execute("p", 1), flush,
		query("FETCH p"), &pgproto3.Close{ObjectType: 'P', Name: "p"}, sync, &pgproto3.FunctionCall{}))
	f.Add(true, encodeMessages(query("CREATE TABLE t (x int); COPY t FROM STDIN"), copyData("1\n"), &pgproto3.CopyDone{},
		parse("", "INSERT INTO t VALUES ($1) RETURNING x"), bind("", "", "2"), execute("", 0), sync, query("COPY t TO STDOUT (FORMAT binary)")))
	f.Fuzz(func(t *testing.T, loggedIn bool, input []byte) {
		if loggedIn {
			startupMessage := newStartupMessage()
			startupMessage.Parameters["statement_timeout"] = "1s"
			input = append(encodeMessages(startupMessage), input...)
		}
		db := session.NewDatabase(session.Config{Store: storage.NewMemory(), Memory: 64 << 20})
		defer db.Close()
		server := pgwire.NewServer(db, slog.New(slog.DiscardHandler))
		deadlines, other := net.Pipe()
		defer other.Close()
		conn := &scriptedListener{Conn: deadlines, input: bytes.NewReader(input)}
		conn.closed, conn.close = context.WithTimeout(t.Context(), time.Minute)
		if err := server.Serve(conn); !errors.Is(err, net.ErrClosed) || !errors.Is(conn.closed.Err(), context.Canceled) {
			t.Fatalf("the connection did not end: %v", err)
		}
		_ = server.Shutdown(t.Context())
		if v := db.Monitor().CollectMetrics(); v.HostUsed != 0 || v.SessionsByState["idle"]+v.SessionsByState["active"] != 0 {
			t.Errorf("left behind: %+v", v)
		}
		checkResponses(t, bytes.TrimLeft(conn.output.Bytes(), "N"))
	})
}

func checkResponses(t *testing.T, output []byte) {
	// A sentinel message decodes only if the server's last message was complete.
	const last = "the end"
	output, _ = (&pgproto3.CommandComplete{CommandTag: []byte(last)}).Encode(output)
	for in := pgproto3.NewFrontend(bytes.NewReader(output), io.Discard); ; {
		switch message, err := in.Receive(); message := message.(type) {
		case nil:
			t.Fatalf("cannot read the answer: %v", err)
		case *pgproto3.ErrorResponse:
			if message.Code == "XX000" {
				t.Fatalf("%s\n%s", message.Message, message.Detail)
			}
		case *pgproto3.CommandComplete:
			if string(message.CommandTag) == last {
				return
			}
		}
	}
}
