package clienttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

// checkDumpAndRestore dumps the database at url. It restores the plain dump into reference and into gsqld,
// and the custom-format dump into gsqld.
func (v clientVersion) checkDumpAndRestore(t *testing.T, url string, reference *cluster) {
	execute(t, connect(t, url), `
		CREATE SCHEMA shop;
		CREATE TABLE shop.stock (
			id serial PRIMARY KEY, code bigint GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 2),
			item text NOT NULL DEFAULT 'new' UNIQUE, price numeric(6,2) CHECK (price > 0), tags text[]);
		CREATE INDEX ON shop.stock (price);
		COMMENT ON COLUMN shop.stock.item IS 'what it''s called';
		GRANT SELECT ON shop.stock TO PUBLIC;
		INSERT INTO shop.stock (item, price, tags) VALUES (E'a\tb', 1.5, '{x,NULL}'), ('c', NULL, NULL);
		CREATE VIEW z (n) AS SELECT id, item FROM shop.stock;
		CREATE VIEW a AS SELECT n FROM z WHERE n > 1`)
	script, archive := filepath.Join(t.TempDir(), "dump.sql"), filepath.Join(t.TempDir(), "dump.custom")
	run(t, url, v.findProgram(t, "pg_dump"), "--file="+script, url)
	run(t, url, v.findProgram(t, "pg_dump"), "--format=custom", "--file="+archive, url)

	inPostgreSQL := reference.newDatabase(t)
	fromScript, fromArchive := testserver.Start(t, session.Config{}), testserver.Start(t, session.Config{})
	for database, file := range map[string]string{inPostgreSQL: copyForPostgreSQL15(t, script), fromScript: script} {
		run(t, database, v.findProgram(t, "psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file="+file, database)
	}
	run(t, fromArchive, v.findProgram(t, "pg_restore"), "--single-transaction", "--dbname="+fromArchive, archive)
	v.checkScript(t, inPostgreSQL, "restored", "restored")
	for _, database := range []string{url, fromScript, fromArchive} {
		v.checkScript(t, database, "numbered", "numbered")
	}
}

// copyForPostgreSQL15 returns the path of a copy of script without transaction_timeout, which PostgreSQL 15 lacks.
func copyForPostgreSQL15(t *testing.T, script string) string {
	text, err := os.ReadFile(script)
	if err != nil {
		t.Fatal(err)
	}
	path := script + ".15"
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), "SET transaction_timeout = 0;", "", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
