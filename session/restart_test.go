package session_test

import (
	"log/slog"
	"testing"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

func TestCatalogPersistsAcrossRestart(t *testing.T) {
	path := t.TempDir()
	for _, script := range []string{`
		CREATE TABLE t (gone int, id int GENERATED ALWAYS AS IDENTITY (START 5), n int CHECK (n > 0)) => CREATE TABLE
		CREATE UNIQUE INDEX one ON t (n); CREATE INDEX plain ON t (id)                                => CREATE INDEX; CREATE INDEX
		INSERT INTO t (n) VALUES (1), (2); CREATE VIEW v AS SELECT id, n FROM t                       => INSERT 0 2; CREATE VIEW
		ALTER TABLE t ALTER gone TYPE text USING 'row ' || n; CREATE TABLE s (id int); CREATE SEQUENCE ids => ALTER TABLE; CREATE TABLE; CREATE SEQUENCE`, `
		ALTER SEQUENCE ids OWNED BY s.id; ALTER TABLE s ALTER id SET DEFAULT nextval('ids')           => ALTER SEQUENCE; ALTER TABLE
		CREATE TABLE p AS SELECT 1.5 AS x; INSERT INTO p VALUES (0.04)                                => SELECT 1; INSERT 0 1
		SELECT setval('ids', 41)                                                                      => 41
		SELECT gone FROM t WHERE n = 2                                                                => row 2
		ALTER TABLE t DROP gone; ALTER TABLE t RENAME n TO m; ALTER TABLE t RENAME TO u               => ALTER TABLE; ALTER TABLE; ALTER TABLE`, `
		INSERT INTO u (m) VALUES (3)       => INSERT 0 1
		SELECT id FROM v WHERE n = 3       => 7
		INSERT INTO u (m) VALUES (0)       => ERROR 23514
		INSERT INTO u (m) VALUES (1)       => ERROR 23505
		INSERT INTO u VALUES (1, 9)        => ERROR 428C9
		INSERT INTO s DEFAULT VALUES       => INSERT 0 1
		SELECT id, last_value FROM s, ids  => 42|42
		SELECT max(x) FROM p               => 1.50
		INSERT INTO p VALUES (0.001)       => INSERT 0 1
		SELECT sum(x) FROM p               => 1.541
		DROP INDEX one, plain              => DROP INDEX`,
	} {
		t.Run("", func(t *testing.T) {
			dataDirectory, err := storage.Open(path, slog.Default())
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = dataDirectory.Close() })
			db := session.NewDatabase(session.Config{Store: dataDirectory})
			t.Cleanup(db.Close)
			connect(t, db).expect(script)
		})
	}
}
