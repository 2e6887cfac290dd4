package session_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

// withAda returns a superuser who has run setup, and an ordinary role.
func withAda(t *testing.T, setup string) (admin, ada *user) {
	db := newDatabase(t, session.Config{})
	admin = connect(t, db)
	if got := admin.run("CREATE USER ada; " + setup); strings.Contains(got, "ERROR") {
		t.Fatal(got)
	}
	return admin, connectAs(t, db, "ada")
}

func TestSkippedDDLRequiresOwnership(t *testing.T) {
	_, ada := withAda(t, "CREATE TABLE t (a int); CREATE INDEX i ON t (a)")
	ada.expect(`
		ALTER TABLE t ADD COLUMN IF NOT EXISTS a int => ERROR 42501
		ALTER TABLE t DROP COLUMN IF EXISTS b => ERROR 42501
		ALTER TABLE t ADD COLUMN b int DEFAULT 1 / 0 => ERROR 42501
		CREATE INDEX IF NOT EXISTS i ON t (a) => ERROR 42501`)
}

func TestViolationsShowRowsOnlyToReaders(t *testing.T) {
	for grant, shown := range map[string]bool{"INSERT, UPDATE": false, "ALL": true} {
		admin, ada := withAda(t, "CREATE TABLE t (n int CHECK (n > 0), k text DEFAULT 'hidden', UNIQUE (n, k)); INSERT INTO t VALUES (1); GRANT "+grant+" ON t TO ada")
		violate := func(text, stdin string) {
			t.Helper()
			ada.stdin = stdin
			if err := ada.Run(t.Context(), text, ada); err == nil || strings.Contains(sqlerr.From(err).Detail, "hidden") != shown {
				t.Errorf("%s with %s: got %#v", text, grant, err)
			}
			ada.run("ROLLBACK")
		}
		violate("UPDATE t SET n = 0", "")
		violate("COPY t (n) FROM STDIN", "0\n")
		violate("COPY t (n) FROM STDIN", "1\n")
		for n, next := range []string{"COMMIT", "SELECT 1"} {
			ada.expect(fmt.Sprintf("BEGIN; INSERT INTO t VALUES (%d) => BEGIN; INSERT 0 1", n+2))
			admin.expect(fmt.Sprintf("INSERT INTO t VALUES (%d) => INSERT 0 1", n+2))
			violate(next, "")
		}
	}
}

func TestStepTokenCannotShiftNowInAView(t *testing.T) {
	const later, view = "2999-01-01T00:00:00Z", "CREATE OR REPLACE VIEW published AS SELECT * FROM news WHERE due < "
	admin, ada := withAda(t, "CREATE TABLE news AS SELECT timestamptz '2900-01-01' AS due;"+view+"'"+later+"'; GRANT SELECT ON published TO ada")
	const split = `SELECT token FROM gsql_split('TABLE published', shard_keys => '{"news": null}')`
	export := func(token string) string {
		return fmt.Sprintf("SELECT row_count FROM gsql_export_host('TABLE published', step => '%s')", token)
	}
	// Its hash is also that of the view with now(), at the later time.
	moved := regexp.MustCompile(`"now":"[^"]*`).ReplaceAllString(ada.run(split), `"now":"`+later)
	ada.expect(export(moved) + " => 1")
	admin.run(view + "now()")
	admin.expect(export(moved) + " => 1")
	ada.expect(export(moved) + " => ERROR 22023")
	ada.expect(export(ada.run(split)) + " => 0")
}

func TestRevokeAppliesToEveryReadPath(t *testing.T) {
	admin, ada := withAda(t, "CREATE TABLE t AS SELECT 1 AS n; GRANT SELECT ON t TO ada")
	const split = `SELECT token FROM gsql_split('TABLE t', shard_keys => '{"t": null}')`
	ada.run("PREPARE p AS TABLE t; CREATE TEMP VIEW mine AS TABLE t")
	readPaths := []string{
		"EXECUTE p", "EXPLAIN EXECUTE p", "TABLE mine", "COPY t TO STDOUT", "DECLARE c CURSOR WITH HOLD FOR TABLE t; CLOSE c", split,
		"SELECT 1 FROM gsql_export_host('TABLE t')", "SELECT 1 FROM gsql_export_arrow('TABLE t', step => '" + ada.run(split) + "')",
	}
	for _, text := range readPaths {
		if got := ada.run(text); strings.Contains(got, "ERROR") {
			t.Errorf("%s: got %s", text, got)
		}
	}
	ada.run("BEGIN; DECLARE earlier CURSOR FOR TABLE t")
	admin.run("REVOKE SELECT ON t FROM ada")
	ada.expect("FETCH earlier; COMMIT => 1; COMMIT")
	for _, text := range readPaths {
		ada.expect(text + " => ERROR 42501")
	}
	ada.run("SET gsql.dialect = mysql")
	ada.expect("SELECT * FROM `t` => ERROR 42501")
}
