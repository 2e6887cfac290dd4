package session_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/session"
)

// streamingClient is a client whose COPY data is a stream.
type streamingClient struct {
	session.NoClient
	data io.Reader
}

func (c streamingClient) CopyIn(bool, int) (io.Reader, error) { return c.data, nil }

// startCopy returns once a COPY into t has read data. It stays open until finish is called.
func startCopy(t *testing.T, u *user, data string) (finish func() error) {
	reader, writer := io.Pipe()
	var group errgroup.Group
	group.Go(func() error {
		defer reader.Close()
		return u.Run(t.Context(), "COPY t FROM STDIN", streamingClient{data: reader})
	})
	if _, err := io.WriteString(writer, data); err != nil {
		t.Fatal(group.Wait())
	}
	return func() error {
		_ = writer.Close()
		return group.Wait()
	}
}

func TestOpenCopiesShareTheBudget(t *testing.T) {
	const limit, copyCount = 256 << 20, 30
	db := newDatabase(t, session.Config{Memory: limit})
	admin, data := connect(t, db), strings.Repeat(strings.Repeat("x", 999)+"\n", 10_000) // 300 MB in all
	admin.run("CREATE TABLE t (s text)")
	var finishes []func() error
	for range copyCount {
		finishes = append(finishes, startCopy(t, connect(t, db), data))
	}
	if used := db.Monitor().CollectMetrics().HostUsed; used < limit/2 || used > limit {
		t.Errorf("the open COPYs are charged %d bytes", used)
	}
	for _, finish := range finishes {
		if err := finish(); err != nil {
			t.Error(err)
		}
	}
	admin.expect("SELECT count(*) FROM t => 300000")
}

func TestLoadsThatDoNotFitTogetherWait(t *testing.T) {
	const loadCount, rowCount = 16, 40_000
	directory := t.TempDir()
	db := newDatabase(t, session.Config{Memory: 16 << 20, ImportDir: directory})
	connect(t, db).run("CREATE TABLE t (n int PRIMARY KEY, s text)")
	var group errgroup.Group
	for load := range loadCount {
		var data []byte
		for row := range rowCount {
			data = fmt.Appendf(data, "%d,some text\n", row*loadCount+load)
		}
		u, name := connect(t, db), fmt.Sprint(load, ".csv")
		group.Go(func() error {
			err := os.WriteFile(filepath.Join(directory, name), data, 0o600)
			u.expect(fmt.Sprintf("COPY t FROM '%s' (FORMAT csv) => COPY %d", name, rowCount))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}

func TestReadCSVChargesLongLines(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{"long.csv": "s\n%s\n", "long.json": `{"s": "%s"}`} {
		if err := os.WriteFile(filepath.Join(directory, name), fmt.Appendf(nil, text, strings.Repeat("x", 9<<20)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for limit, expected := range map[int64]string{8 << 20: "ERROR 53200", 128 << 20: "9437184"} {
		db := newDatabase(t, session.Config{Memory: limit, ImportDir: directory})
		connect(t, db).expect(fmt.Sprintf(`
			SELECT length(s) FROM read_csv('long.csv', header => true) => %[1]s
			SELECT length(s) FROM read_json('long.json') => %[1]s`, expected))
		if used := db.Monitor().CollectMetrics().HostUsed; used != 0 {
			t.Errorf("%d bytes are still charged", used)
		}
	}
}

func TestCopyProgressJoinsWithTheCatalogs(t *testing.T) {
	db := newDatabase(t, session.Config{})
	admin, loader := connect(t, db), connect(t, db)
	admin.run("CREATE TABLE t (s text); CREATE ROLE other")
	finish := startCopy(t, loader, "a\n")
	admin.expect(fmt.Sprintf(`
		SELECT relid::regclass, pg_typeof(relid), command, pid FROM pg_stat_progress_copy => t|oid|COPY FROM|%d
		SELECT count(*) FROM pg_stat_progress_copy p JOIN pg_database d ON (d.oid, d.datname) = (p.datid, p.datname) => 1
		SELECT count(*) FROM pg_stat_activity a JOIN pg_database d ON (d.oid, d.datname) = (a.datid, a.datname) JOIN pg_roles r ON (r.oid, r.rolname) = (a.usesysid, a.usename) => 2
		SELECT relid = 't'::regclass FROM pg_stat_user_tables WHERE relname = 't' => t
		SET ROLE other; SELECT relid IS NULL, command IS NULL FROM pg_stat_progress_copy => SET; t|t`, loader.PID()))
	if err := finish(); err != nil {
		t.Error(err)
	}
}
