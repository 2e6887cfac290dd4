package session_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/session"
)

// stream returns a query's result as an Arrow IPC stream.
func (u *user) stream(query string) []byte {
	pieces := u.run(`SELECT data FROM gsql_export_arrow($$` + query + `$$)`)
	data, err := hex.DecodeString(strings.NewReplacer(`\x`, "", "; ", "").Replace(pieces))
	if err != nil {
		u.t.Fatalf("%s: %.100s", query, pieces)
	}
	return data
}

func (u *user) load(text string, data []byte) error {
	statement, err := u.Prepare("", text, nil)
	if err != nil {
		return err
	}
	portal, err := u.Bind("", statement, []session.Argument{{Data: data, Binary: true}})
	if err != nil {
		return err
	}
	if _, err := u.Execute(u.t.Context(), portal, 0, u); err != nil {
		return err
	}
	return u.Sync()
}

func TestEveryTypeRoundTripsThroughAnArrowStream(t *testing.T) {
	u := newUser(t)
	u.expect(`CREATE TABLE t AS SELECT n, n % 3 = 0 AS b, (n % 99)::int2 AS s, nullif(n, 7)::int8 AS l, n::real AS r, n / 7::float8 AS f, ` +
		`(n / 8.0)::numeric(12, 3) AS d, nullif(repeat('é', n % 9), 'é') AS x, '\x00ff'::bytea AS y, date '2000-01-01' + n AS day, ` +
		`timestamp '1960-01-01' + n * interval '1 s' AS at, now() AS tz, n * interval '1 month 2 days 3 us' AS i, NULL::int AS nothing ` +
		`FROM generate_series(1, 50000) n => SELECT 50000`)
	if err := u.load(`CREATE TABLE back AS SELECT * FROM gsql_import_arrow($1)`, u.stream(`TABLE t`)); err != nil {
		t.Fatal(err)
	}
	for _, query := range []string{`SELECT * FROM TABLE ORDER BY n`, `SELECT name, type FROM gsql_columns WHERE table_name = 'TABLE'`} {
		if got, expected := u.run(strings.Replace(query, "TABLE", "back", 1)), u.run(strings.Replace(query, "TABLE", "t", 1)); got != expected {
			t.Errorf("%s: got %.300s, expected %.300s", query, got, expected)
		}
	}
}

func TestImportFromAParameter(t *testing.T) {
	u := newUser(t)
	u.expect(`CREATE TABLE t (a int, b text) => CREATE TABLE`)
	data := u.stream(`SELECT 'x'::char(2) AS p, 5 AS q`)
	for text, refusal := range map[string]string{
		`INSERT INTO t (b, a) SELECT * FROM gsql_import_arrow($1)`: "",
		`INSERT INTO t SELECT q + 1 FROM gsql_import_arrow($1)`:    "",
		`INSERT INTO t SELECT z FROM gsql_import_arrow($1)`:        `column "z" does not exist`,
		`SELECT * FROM gsql_import_arrow($1)`:                      "a query that imports from a parameter is not supported",
	} {
		if err := u.load(text, data); (err != nil) != (refusal != "") || err != nil && err.Error() != refusal {
			t.Errorf("%s: got %v, expected %q", text, err, refusal)
		}
	}
	u.expect(`
		SELECT a, '<' || b || '>' FROM t ORDER BY a                                            => 5|<x >; 6|NULL
		SELECT count(*) FROM gsql_import_arrow('\x` + hex.EncodeToString(u.stream(`TABLE t LIMIT 0`)) + `') => 0
		SELECT * FROM gsql_import_arrow('not Arrow')                                           => ERROR 22P03
		SELECT * FROM gsql_import_arrow('')                                                    => ERROR 22P03
		SELECT * FROM gsql_import_arrow(NULL)                                                  => ERROR 22004
		SELECT * FROM gsql_import_arrow(1)                                                     => ERROR 42883
		SELECT * FROM gsql_import_gpu('', 0, 0, '', '[]')                                      => ERROR 0A000`)
}

func TestImportForTargetTable(t *testing.T) {
	u := newUser(t)
	u.expect(`
		SET TIME ZONE 'Europe/Berlin'                             => SET
		CREATE TABLE t (day date, at timestamp, n int2, x int)    => CREATE TABLE
		CREATE ROLE reader                                        => CREATE ROLE
		CREATE SCHEMA private                                     => CREATE SCHEMA
		CREATE TABLE private.t (n int)                            => CREATE TABLE`)
	importRows := func(selectList, target string) string {
		return `SELECT * FROM gsql_import_arrow('\x` + hex.EncodeToString(u.stream(`SELECT `+selectList)) + `', target_table => '` + target + `')`
	}
	for _, step := range [][2]string{
		{`INSERT INTO t ` + importRows(`timestamptz '2024-01-31' AS day, timestamptz '2024-01-31 12:00Z' AS at, 7::int8 AS n`, "public.t"), "INSERT 0 1"},
		{`TABLE t`, "2024-01-31|2024-01-31 13:00:00|7|NULL"},
		{`INSERT INTO t (day) ` + importRows(`timestamptz '2024-01-31 00:00Z' AS day`, "t"), "ERROR 22000"},
		{`INSERT INTO t (x) ` + importRows(`'1'::text AS x`, "t"), "ERROR 42804"},
		{importRows(`1`, "missing"), "ERROR 42P01"},
		{importRows(`1`, "a b"), "ERROR 42602"},
		{`SET ROLE reader`, "SET"},
		{importRows(`1.5 AS n`, "t"), "ERROR 42501"},
		{importRows(`1.5 AS n`, "private.t"), "ERROR 42501"},
		{importRows(`1.5 AS n`, "private.missing"), "ERROR 42501"},
	} {
		if actual := u.run(step[0]); !strings.HasPrefix(actual, step[1]) {
			t.Errorf("%.30s...%s: got %s, expected %s", step[0], step[0][max(0, len(step[0])-30):], actual, step[1])
		}
	}
}
