package session_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/session"
)

// waitUntil runs text until it returns expected.
func (u *user) waitUntil(text, expected string) {
	u.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); u.run(text) != expected; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			u.t.Fatalf("%s gives %s, expected %s", text, u.run(text), expected)
		}
	}
}

// start runs text on another goroutine.
func (u *user) start(text string) <-chan string {
	outcome := make(chan string, 1)
	go func() { outcome <- u.run(text) }()
	return outcome
}

func TestActivityViewAndBackendSignals(t *testing.T) {
	db := newDatabase(t, session.Config{})
	admin := connect(t, db)
	admin.run("CREATE USER ada; CREATE USER bob")
	ada, bob := connectAs(t, db, "ada"), connectAs(t, db, "bob")
	ofAda := fmt.Sprintf("SELECT usename, state, query FROM pg_stat_activity WHERE pid = %d", ada.PID())
	cancel, terminate := fmt.Sprintf("SELECT pg_cancel_backend(%d)", ada.PID()), fmt.Sprintf("SELECT pg_terminate_backend(%d)", ada.PID())

	ada.expect(fmt.Sprintf("BEGIN; SELECT pg_backend_pid()=> BEGIN; %d", ada.PID()))
	admin.expect(ofAda + " => ada|idle in transaction|BEGIN; SELECT pg_backend_pid()\n" + cancel + " => t\nSELECT pg_cancel_backend(0) => f")
	sleeping := ada.start("SELECT pg_sleep(3600)")
	admin.waitUntil(ofAda, "ada|active|SELECT pg_sleep(3600)")
	bob.expect(ofAda + " => ada|NULL|<insufficient privilege>\n" + cancel + " => ERROR 42501\n" + terminate + " => ERROR 42501")
	admin.run("GRANT pg_signal_backend TO bob")
	bob.expect(fmt.Sprintf("SELECT pg_terminate_backend(%d) => ERROR 42501", admin.PID()))
	bob.expect(cancel + " => t")
	if got := <-sleeping; got != "ERROR 57014" {
		t.Errorf("the canceled statement gives %s", got)
	}
	admin.expect(ofAda + " => ada|idle in transaction (aborted)|SELECT pg_sleep(3600)\n" + terminate + " => t")
	ada.expect("ROLLBACK => ERROR 57P01")
	ada.Close()
	admin.expect(ofAda + " =>")
}

func TestRecentStatements(t *testing.T) {
	db := newDatabase(t, session.Config{GPUUnavailable: "it is a test"})
	admin := connect(t, db)
	admin.run("CREATE USER ada")
	ada, quiet := connectAs(t, db, "ada"), connect(t, db)
	quiet.DisableHistory()
	ada.run("SELECT * FROM generate_series(1, 3)")
	ada.run("SELECT 1 / 0")
	const listing = "SELECT role, engine, fallback_reason, row_count, sqlstate, query FROM gsql_queries ORDER BY id"
	const ofAda = "ada|cpu|it is a test|3|NULL|SELECT * FROM generate_series(1, 3); ada|cpu|it is a test|0|22012|SELECT 1 / 0"
	quiet.expect(listing + " => gsql|NULL|NULL|0|NULL|CREATE USER ada; " + ofAda)
	ada.expect(listing + " => " + ofAda)
	for range 1500 {
		ada.run("RESET ALL")
	}
	quiet.expect("SELECT count(*), min(id), max(id) FROM gsql_queries => 1000|505|1504")
}

func TestPasswordsAreInNoViewOrLog(t *testing.T) {
	var log strings.Builder
	db := newDatabase(t, session.Config{Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	u, mysql, preparer, watcher := connect(t, db), connect(t, db), connect(t, db), connect(t, db)
	mysql.run("SET gsql.dialect = mysql")
	for _, text := range []string{
		"CREATE USER ada PASSWORD 'hunter2'", "SELECT 'x'; alter role ada\nwith password $$hunter2$$", "ALTER USER ada PASWORD 'hunter2'",
		"ALTER ROLE ada PASSWORD hunter2", `ALTER ROLE ada PASSWORD "hunter2"`, "ALTER /* */ ROLE ada PASSWORD 'hunter2", "ALTR ROLE ada PASSWORD 'hunter2'",
		`CREATE ROLE "o'neil" PASSWORD E'hunter2'`, `CREATE USER 'bob'@'%' IDENTIFIED BY 'hunter2'`, `ALTER USER bob IDENTIFIED BY "hunter2"`,
		`SET PASSWORD = "hunter2"`, "GRANT ALL ON *.* TO bob IDENTIFIED BY 'hunter2'", `ALTER /* a */ ROLE ada PASSWORD "hunter2"`,
		"CREATE -- a\nUSER bob PASWORD 'hunter2'", "ALTER ROLE ada PASWORD hunter2", "ALTR ROLE ada PASSWORD hunter2", "ALTER ROLE ada hunter2",
		`CRAETE /* a */ USRE bob "hunter2"`, "ALTER ada PSASWORD hunter2", "ALTER ROLL ada PASSWORDhunter2", "SELECT 1; ALTER bob IDENTIFED BY hunter2",
		strings.Repeat(" ", 5000) + "ALTER ROLE ada 'hunter2'",
		"hunter2", "SELECT 'hunter2'; SELEC 1", "SELECT 1 2 hunter2", "SELECT 'hunter2\xff'", "SELECT * FROM gsql_export_arrow('hunter2')",
		"CREATE ROLE a$b /* it's /* nested */ */ PASSWORD/**/U&'hunter2'", "CREATE USER eve PASSWORD 'hunter2' VALID UNTIL 'infinity'",
	} {
		u.run(text)
		mysql.run(text)
		_, _ = preparer.Prepare("", text, nil)
		if seen := watcher.run("TABLE pg_stat_activity; TABLE gsql_queries") + log.String(); strings.Contains(seen, "hunter2") {
			t.Fatalf("after %q:\n%s", text, seen)
		}
	}
	u.run("SELECT role FORM users GROUP BY 1")
	watcher.expect("SELECT sqlstate, error, query FROM gsql_queries ORDER BY id DESC LIMIT 1 => 42601|<withheld>|<withheld>")
	u.run("SELECT 1 AS password, 2")
	u.run("SELECT missing")
	for _, kept := range []string{"CREATE USER ada PASSWORD <withheld>", "SELECT missing", "SELECT 1 AS password, 2"} {
		if !strings.Contains(log.String(), `query="`+kept+`"`) {
			t.Errorf("the log lacks %s:\n%s", kept, &log)
		}
	}
}

func TestQueriesWaitForMemoryAdmission(t *testing.T) {
	const distinct = "SELECT count(*) FROM (SELECT DISTINCT g::text FROM generate_series(1, %d) AS g) AS d"
	db := newDatabase(t, session.Config{Memory: 16 << 20})
	connect(t, db).expect(fmt.Sprintf(distinct+" => ERROR 53200", 300_000))
	var group errgroup.Group
	for range 12 {
		u := connect(t, db)
		group.Go(func() error {
			u.expect(fmt.Sprintf(distinct+" => 60000", 60_000))
			return nil
		})
	}
	if _ = group.Wait(); db.Monitor().CollectMetrics().HostUsed != 0 {
		t.Errorf("%d bytes are still in use", db.Monitor().CollectMetrics().HostUsed)
	}
}

func TestLimitOnPreparedStatements(t *testing.T) {
	u := newUser(t)
	for i := range 10_000 {
		if _, err := u.Prepare(fmt.Sprint("s", i), "", nil); err != nil {
			t.Fatal(err)
		}
	}
	u.expect(`
		PREPARE more AS SELECT 1 => ERROR 54000
		DEALLOCATE s0; PREPARE more AS SELECT 1 => DEALLOCATE; PREPARE`)
}
