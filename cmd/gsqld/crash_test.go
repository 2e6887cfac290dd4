package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
)

// serverModeVariable is the environment variable that makes the test binary run as the server.
const serverModeVariable = "GSQL_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(serverModeVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// startProcess returns a server's connection string, and the way to send it SIGKILL.
func startProcess(t *testing.T, data string, flags ...string) (address string, kill func()) {
	t.Helper()
	cmd := exec.Command(os.Args[0], append(flags, "--data", data, "--device", "none", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")...)
	cmd.Env, cmd.Stderr = []string{serverModeVariable + "=1"}, os.Stderr
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if words := strings.Fields(lines.Text()); words[0] == "connect:" {
			return "host=" + words[3] + " port=" + words[5] + " user=gsql dbname=gsql", kill
		}
	}
	t.Fatal("the server did not start")
	return "", nil
}

func dial(t *testing.T, address string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// testWriter changes two tables in each transaction. Some transactions are large enough to write a segment
// file.
type testWriter struct {
	id int
	// acknowledged is the last step that the server said was committed.
	acknowledged atomic.Int64
}

func rowsOfStep(step int64) int64 { return 1 + step%5/4*9000 }

// write runs until the connection fails, and reports each commit.
func (l *testWriter) write(t *testing.T, conn *pgx.Conn, committed chan<- struct{}) {
	for step := l.acknowledged.Load() + 1; ; step++ {
		if _, err := conn.Exec(t.Context(), fmt.Sprintf(`
			INSERT INTO entries SELECT %[1]d, %[2]d, n, 'entry ' || n FROM generate_series(1, %[3]d) n;
			DELETE FROM entries WHERE writer = %[1]d AND step = %[2]d - 7;
			UPDATE progress SET step = %[2]d WHERE writer = %[1]d`, l.id, step, rowsOfStep(step))); err != nil {
			if !conn.IsClosed() {
				t.Error(err)
			}
			return
		}
		l.acknowledged.Store(step)
		select {
		case committed <- struct{}{}:
		default:
		}
	}
}

// check returns the last committed step. It must be at least minStep, and every step must be atomic.
func (l *testWriter) check(t *testing.T, conn *pgx.Conn, minStep int64) (last int64) {
	t.Helper()
	var got, expected int64
	err := conn.QueryRow(t.Context(), `SELECT step, (SELECT coalesce(sum(step), 0)::bigint FROM entries
		WHERE writer = $1 AND note = 'entry ' || n) FROM progress WHERE writer = $1`, l.id).Scan(&last, &got)
	for step := max(last-6, 1); step <= last; step++ {
		expected += step * rowsOfStep(step)
	}
	if err != nil || got != expected || last < minStep {
		t.Fatalf("writer %d is at step %d of at least %d, with a sum of %d for %d: %v", l.id, last, minStep, got, expected, err)
	}
	return last
}

func TestKillAndBackupUnderWriters(t *testing.T) {
	data, random := filepath.Join(t.TempDir(), "data"), rand.New(rand.NewPCG(1, 2))
	testWriters := []*testWriter{{id: 0}, {id: 1}, {id: 2}}
	address, kill := startProcess(t, data)
	if _, err := dial(t, address).Exec(t.Context(), `CREATE TABLE entries (writer int, step int, n int, note text, PRIMARY KEY (writer, step, n));
		CREATE TABLE progress AS SELECT writer, 0 AS step FROM generate_series(0, 2) writer`); err != nil {
		t.Fatal(err)
	}
	for round := range 8 {
		var writers sync.WaitGroup
		committed := make(chan struct{})
		for _, l := range testWriters {
			conn := dial(t, address)
			writers.Go(func() { l.write(t, conn, committed) })
		}
		ended := make(chan struct{})
		go func() {
			writers.Wait()
			close(ended)
		}()
		for range 1 + random.IntN(30) {
			select {
			case <-committed:
			case <-ended:
			}
		}
		if round%4 == 3 {
			checkBackup(t, data, testWriters)
		}
		time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
		kill()
		<-ended
		address, kill = startProcess(t, data)
		conn := dial(t, address)
		for _, l := range testWriters {
			l.acknowledged.Store(l.check(t, conn, l.acknowledged.Load()))
		}
	}
	kill()
	checkBackup(t, data, testWriters)
}

func checkBackup(t *testing.T, data string, testWriters []*testWriter) {
	t.Helper()
	var minStep []int64
	for _, l := range testWriters {
		minStep = append(minStep, l.acknowledged.Load())
	}
	args := []string{"--data", data, filepath.Join(t.TempDir(), "backup")}
	if err := runCommand(t.Context(), append([]string{"backup"}, args...), outputStreams{out: io.Discard}); err != nil {
		t.Fatal(err)
	}
	if err := runCommand(t.Context(), append([]string{"backup"}, args...), outputStreams{out: io.Discard}); err == nil || !strings.Contains(err.Error(), "new directory") {
		t.Errorf("a backup over another gives %v", err)
	}
	address, kill := startProcess(t, args[2])
	defer kill()
	conn := dial(t, address)
	for i, l := range testWriters {
		l.check(t, conn, minStep[i])
	}
}

func TestSampleIsLoadedOnce(t *testing.T) {
	data := t.TempDir()
	_, kill := startProcess(t, data, "--sample")
	kill()
	address, _ := startProcess(t, data, "--sample")
	var customers int
	if err := dial(t, address).QueryRow(t.Context(), "SELECT count(*) FROM customers").Scan(&customers); err != nil || customers != 1000 {
		t.Errorf("got %d customers, %v", customers, err)
	}
}

func TestCorruptionErrorNamesFile(t *testing.T) {
	data := t.TempDir()
	address, kill := startProcess(t, data)
	if _, err := dial(t, address).Exec(t.Context(), "CREATE TABLE t AS SELECT n FROM generate_series(1, 50000) n"); err != nil {
		t.Fatal(err)
	}
	kill()
	files, _ := filepath.Glob(filepath.Join(data, "segments", "*"))
	contents, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	contents[len(contents)/2]++
	if err := os.WriteFile(files[0], contents, 0o600); err != nil {
		t.Fatal(err)
	}
	address, _ = startProcess(t, data)
	conn := dial(t, address)
	if _, err := conn.Exec(t.Context(), "SELECT sum(n) FROM t"); err == nil || !strings.Contains(err.Error(), files[0]) {
		t.Errorf("got %v, expected %s named", err, files[0])
	}
	if _, err := conn.Exec(t.Context(), "DROP TABLE t"); err != nil {
		t.Error(err)
	}
}

func TestDropTableWithSuspendedPortalRemovesFiles(t *testing.T) {
	data := t.TempDir()
	address, _ := startProcess(t, data)
	conn := dial(t, address)
	if _, err := conn.Exec(t.Context(), "CREATE TABLE t AS SELECT 'row ' || n FROM generate_series(1, 500000) n"); err != nil {
		t.Fatal(err)
	}
	wire := conn.PgConn().Frontend()
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Parse{Query: "TABLE t"}, &pgproto3.Bind{DestinationPortal: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 1},
		&pgproto3.Parse{Query: "DROP TABLE t"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{},
	} {
		wire.Send(message)
	}
	err := wire.Flush()
	for ready := false; err == nil && !ready; {
		var message pgproto3.BackendMessage
		message, err = wire.Receive()
		_, ready = message.(*pgproto3.ReadyForQuery)
	}
	if files, _ := filepath.Glob(filepath.Join(data, "segments", "*")); err != nil || len(files) > 0 {
		t.Errorf("got %v, and the files %v", err, files)
	}
}

func TestViewsAndDefaultsKeepTheirTimeZone(t *testing.T) {
	data := t.TempDir()
	address, kill := startProcess(t, data)
	if _, err := dial(t, address).Exec(t.Context(), `SET timezone = 9;
		CREATE TABLE t (at timestamptz DEFAULT '2020-01-01 09:00');
		CREATE VIEW v AS SELECT timestamptz '2020-01-01 10:00' AS at`); err != nil {
		t.Fatal(err)
	}
	kill()
	address, _ = startProcess(t, data)
	const expected = "2020-01-01 00:00:00+00, 2020-01-01 01:00:00+00"
	var got string
	err := dial(t, address).QueryRow(t.Context(), "INSERT INTO t DEFAULT VALUES RETURNING concat(at, ', ', (TABLE v))").Scan(&got)
	if err != nil || got != expected {
		t.Errorf("got %s, %v, expected %s", got, err, expected)
	}
}
