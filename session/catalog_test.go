package session_test

import (
	"strings"
	"testing"

	"github.com/gsqld/gsqld/session"
)

func TestEveryCatalogRelationCanBeRead(t *testing.T) {
	u := newUser(t)
	u.expect(`CREATE TABLE t (x serial PRIMARY KEY CHECK (x > 0), y text DEFAULT 'y'); CREATE VIEW v AS TABLE t => CREATE TABLE; CREATE VIEW`)
	names := strings.Split(u.run(`SELECT oid::regclass FROM pg_class WHERE oid < 16384`), "; ")
	if len(names) < 60 {
		t.Fatalf("got only %v", names)
	}
	for _, name := range names {
		if got := u.run("TABLE " + name); strings.Contains(got, "ERROR") {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestCatalogVisibilityFollowsPrivileges(t *testing.T) {
	db := newDatabase(t, session.Config{})
	connect(t, db).expect(`CREATE TEMP TABLE theirs (x int) => CREATE TABLE`)
	connect(t, db).expect(`
		CREATE ROLE ann PASSWORD 'secret'; CREATE SCHEMA closed                           => CREATE ROLE; CREATE SCHEMA
		CREATE TABLE closed.t (x int); CREATE TABLE t (x int); CREATE VIEW v AS TABLE t   => CREATE TABLE; CREATE TABLE; CREATE VIEW
		GRANT SELECT ON v TO ann; SET ROLE ann; CREATE TEMP TABLE mine (x int)            => GRANT; SET; CREATE TABLE
		SELECT oid::regclass::text FROM pg_class WHERE oid >= 16384 ORDER BY 1            => closed.t; mine; t; v
		SELECT table_name FROM information_schema.columns WHERE column_name = 'x' ORDER BY 1 => mine; v
		SELECT view_definition FROM information_schema.views WHERE table_name = 'v'       => NULL
		SELECT has_table_privilege('v', 'select'), has_table_privilege('t', 'select')     => t|f
		SELECT rolpassword FROM pg_roles WHERE rolname = current_user                     => ********
		SELECT 'closed.t'::regclass                                                       => ERROR 42501
		COMMENT ON TABLE t IS 'mine now'                                                  => ERROR 42501`)
}

func TestCatalogShowsTheSessionAndItsTables(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE t AS SELECT generate_series(1, 100) AS x; DELETE FROM t WHERE x = 1  => SELECT 100; DELETE 1
		SELECT reltuples, pg_table_size(oid) >= 100 FROM pg_class WHERE relname = 't'     => 99|t
		PREPARE p(int, text) AS SELECT $1, $2; SET jit = on                               => PREPARE; SET
		SELECT name, parameter_types, from_sql FROM pg_prepared_statements                => p|{integer,text}|t
		SELECT setting, reset_val, source FROM pg_settings WHERE name = 'jit'             => on|off|session
		SELECT DISTINCT prokind FROM pg_proc WHERE proname IN ('sum', 'rank') ORDER BY 1  => a; w
		SELECT catcode FROM pg_get_keywords() WHERE word IN ('abort', 'end') ORDER BY word => U; R
		CREATE TABLE pg_class (x int)                                                     => ERROR 42P07
		ANALYZE pg_locks                                                                  => ERROR 0A000
		DELETE FROM pg_class                                                              => ERROR 0A000`)
}
