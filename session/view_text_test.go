package session_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestListedTextOfAViewKeepsItsMeaning(t *testing.T) {
	queries := []string{
		`TABLE t`, `SELECT * FROM ONLY t`, `SELECT a FROM ONLY (public . /* é */ t) x`, `SELECT count(*) FROM t *`,
		`SELECT public.t.a, t.b FROM t WHERE EXISTS (SELECT FROM s WHERE s.a = t.a AND z > b)`,
		`SELECT z FROM t NATURAL JOIN s`, `SELECT q FROM s x (p, q, r)`, `WITH t AS (SELECT -b AS a FROM t) TABLE t`,
		`SELECT * FROM inner_view -- last`,
	}
	u := newUser(t)
	run := func(text string) string {
		got := u.run(text)
		if strings.Contains(got, "ERROR") {
			t.Fatalf("%s: %s", text, got)
		}
		return got
	}
	run(`CREATE TABLE t AS SELECT 1 AS a, 2 AS b; CREATE TABLE s AS SELECT 0 AS spare, 1 AS a, 9 AS z; CREATE VIEW inner_view AS SELECT b FROM t`)
	var expected []string
	for i, query := range queries {
		run(fmt.Sprintf("CREATE VIEW v%d AS %s", i, query))
		expected = append(expected, run(query))
	}
	for _, change := range []string{
		`ALTER TABLE t RENAME TO other; ALTER TABLE s RENAME TO t; ALTER TABLE inner_view RENAME TO s`,
		`ALTER TABLE other RENAME a TO "B b"; ALTER TABLE other RENAME b TO a`,
		`ALTER TABLE other ADD z int DEFAULT 0; ALTER TABLE t DROP spare`,
	} {
		run(change)
		for i := range queries {
			if listed := run(fmt.Sprintf("SELECT pg_get_viewdef('v%d')", i)); run(listed) != expected[i] {
				t.Errorf("after %s, %s gives %s, expected %s", change, listed, run(listed), expected[i])
			}
		}
	}
}
