package session_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

// user is a session with a client that records its output.
type user struct {
	*session.Session
	t      *testing.T
	output []string
	// rows is set within a statement that returns rows, whose tag is then left out.
	rows bool
	// stdin is the data for COPY FROM STDIN.
	stdin string
}

func newDatabase(t testing.TB, config session.Config) *session.Database {
	config.Store = storage.NewMemory()
	db := session.NewDatabase(config)
	t.Cleanup(db.Close)
	return db
}

func connect(t *testing.T, db *session.Database) *user {
	t.Helper()
	s, err := db.Connect(session.BootstrapSuperuser, session.DatabaseName, map[string]string{"application_name": "test"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return &user{Session: s, t: t}
}

func newUser(t *testing.T) *user { return connect(t, newDatabase(t, session.Config{})) }

// run returns the rows, tags, notices and error of text, joined by "; ".
func (u *user) run(text string) string {
	u.output, u.rows = nil, false
	if err := u.Run(context.Background(), text, u); err != nil {
		u.Notice("ERROR", sqlerr.From(err))
	}
	return strings.Join(u.output, "; ")
}

// expect runs a script whose lines are "SQL => what run returns".
func (u *user) expect(script string) {
	u.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		arrow := strings.LastIndex(line, "=>") // An earlier one names an argument.
		text, expected := line[:arrow], line[arrow+2:]
		if got := u.run(text); got != strings.TrimSpace(expected) {
			u.t.Errorf("%s\n\tgot %s", strings.TrimSpace(line), got)
		}
	}
}

func (u *user) Columns([]column.Field) { u.rows = true }

func (u *user) Rows(batch *column.Batch) error {
	for row := range batch.Rows {
		values := make([]string, len(batch.Columns))
		for i, vector := range batch.Columns {
			if values[i] = "NULL"; !vector.IsNull(row) {
				values[i] = string(pgcodec.AppendText(nil, vector.Value(row), u.Zone()))
			}
		}
		u.output = append(u.output, strings.Join(values, "|"))
	}
	return nil
}

func (u *user) Complete(tag string) {
	if !u.rows {
		u.output = append(u.output, tag)
	}
	u.rows = false
}

func (u *user) Notice(severity string, notice *sqlerr.Error) {
	u.output = append(u.output, severity+" "+string(notice.Code))
}

func (u *user) CopyIn(bool, int) (io.Reader, error)       { return strings.NewReader(u.stdin), nil }
func (u *user) CopyOut(bool, int) (io.WriteCloser, error) { return stdout{u}, nil }

type stdout struct{ *user }

func (out stdout) Close() error { return nil }

func (out stdout) Write(row []byte) (int, error) {
	out.output = append(out.output, strings.TrimSuffix(string(row), "\n"))
	return len(row), nil
}

type panickingClient struct{ session.NoClient }

func (panickingClient) Rows(*column.Batch) error { panic("broken client") }

func TestPanicEndsOneStatement(t *testing.T) {
	u := newUser(t)
	err := u.Run(context.Background(), "CREATE TABLE t (x int); SELECT 1", panickingClient{})
	if err == nil || sqlerr.From(err).Code != sqlerr.InternalError {
		t.Fatalf("got %v, expected an internal error", err)
	}
	u.expect(`SELECT 1; TABLE t => 1; ERROR 42P01`)
}
