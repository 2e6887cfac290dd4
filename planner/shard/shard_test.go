package shard_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

func newCPUConfig() session.Config { return session.Config{} }

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return fmt.Sprint(err)
}

// check compares the shards' answer, or their error, with the single server's. It returns a refusal.
func (c cluster) compareWithSingleServer(t *testing.T, query string) error {
	t.Helper()
	results, err := c.run(t, query)
	if err != nil && strings.Contains(err.Error(), "cannot split") {
		return err
	}
	singleServerStream, expectedErr := export(t, c.single, "$1", query)
	if err != nil || expectedErr != nil {
		if sqlState(err) != sqlState(expectedErr) || !strings.Contains(query, "-- fails") {
			t.Errorf("%s\ngot error %v, expected %v", query, err, expectedErr)
		}
		return nil
	}
	actualColumns, actual := decode(t, results[len(results)-1]...)
	expectedColumns, expected := decode(t, singleServerStream)
	if !strings.Contains(query, "-- ordered") {
		slices.Sort(actual)
		slices.Sort(expected)
	}
	if actualColumns != expectedColumns || !slices.Equal(actual, expected) {
		t.Errorf("%s\ngot  %q\nexpected %q\ngot  %s\nexpected %s", query, actual, expected, actualColumns, expectedColumns)
	}
	return nil
}

func TestQueries(t *testing.T) {
	c := newCluster(t, newCPUConfig)
	script, err := os.ReadFile("testdata/queries.sql")
	if err != nil {
		t.Fatal(err)
	}
	for query := range strings.Lines(string(script)) {
		if query = strings.TrimSpace(query); query == "" || strings.HasPrefix(query, "--") {
			continue
		}
		err := c.compareWithSingleServer(t, query)
		switch _, reason, rejected := strings.Cut(query, "-- refused: "); {
		case !rejected && err != nil:
			t.Errorf("%s\n%v", query, err)
		case rejected && (sqlState(err) != "0A000" || !strings.Contains(err.Error(), reason)):
			t.Errorf("%s\ngot %v", query, err)
		}
	}
}

// generateRelation returns a query of the integers a and b, either of which may be a shard key.
func generateRelation(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	if depth == 0 {
		return pick("SELECT id AS a, shop AS b FROM orders WHERE serial % 2 = 1", "SELECT order_id AS a, quantity AS b FROM items WHERE serial < 25",
			"SELECT order_id AS a, order_id % 4 AS b FROM notes", "SELECT id AS a, id * 4 AS b FROM shops", "SELECT id AS a, value AS b FROM nothing")
	}
	l, r := "("+generateRelation(random, depth-1)+") l", "("+generateRelation(random, random.IntN(depth))+") r"
	on := pick("l.a = r.a", "l.a = r.a", "l.a = r.a AND l.b <> r.b", "l.a IS NOT DISTINCT FROM r.a", "l.b = r.a", "l.b = r.b")
	joined := "SELECT " + pick("l.a", "r.a", "coalesce(l.a, r.a)") + " AS a, " + pick("l.b", "r.b", "r.a") + " AS b FROM " + l
	return pick(
		joined+pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ")+r+" ON "+on,
		joined+pick(" JOIN ", " LEFT JOIN ", " FULL JOIN ")+r+" ON l.a = r.a",
		"SELECT * FROM "+l+" WHERE "+pick("", "NOT ")+"EXISTS (SELECT FROM "+r+" WHERE "+on+")",
		"SELECT * FROM "+l+" WHERE "+pick("a", "b")+pick(" IN", " NOT IN")+" (SELECT "+pick("a", "b")+" FROM "+r+")",
		"SELECT a, (SELECT "+pick("count(*)", "max(r.b)")+" FROM "+r+" WHERE "+on+") AS b FROM "+l,
		"SELECT "+pick("a", "b")+" AS a, "+pick("count(*)", "count(DISTINCT b)", "count(DISTINCT a) + min(b)")+" AS b FROM "+l+" GROUP BY 1",
		"SELECT * FROM "+l+pick(" UNION ", " UNION ALL ", " EXCEPT ")+"SELECT "+pick("a, b", "b, a")+" FROM "+r,
		"SELECT * FROM "+l+" ORDER BY b, a DESC LIMIT 9 OFFSET 1",
		"SELECT a, "+pick("rank() OVER (PARTITION BY a ORDER BY b)", "count(*) OVER (PARTITION BY a)", "max(a) OVER ()")+" AS b FROM "+l,
	)
}

func TestRandomQueries(t *testing.T) {
	const queries = 300
	c, random, rejected := newCluster(t, newCPUConfig), rand.New(rand.NewPCG(1, 2)), 0
	for range queries {
		if c.compareWithSingleServer(t, generateRelation(random, 1+random.IntN(3))) != nil {
			rejected++
		}
	}
	if t.Logf("%d of %d were refused", rejected, queries); rejected > queries/3 {
		t.Error("too few queries were compared")
	}
}

func TestOnTheGPUEngine(t *testing.T) {
	c := newCluster(t, func() session.Config {
		return session.Config{GPU: testserver.HostEngine(t, hostdevice.Open, gpu.Config{})}
	})
	for _, conn := range c.shards {
		execute(t, conn, "SET gsql.engine = gpu")
	}
	for _, query := range []string{
		"SELECT code, count(*), avg(amount), max(amount / 3), min(day) FROM orders GROUP BY 1 ORDER BY 1 -- ordered",
		"SELECT serial, amount FROM orders WHERE amount > (SELECT avg(amount) FROM orders) ORDER BY 1 LIMIT 3 -- ordered",
	} {
		if err := c.compareWithSingleServer(t, query); err != nil {
			t.Errorf("%s\n%v", query, err)
		}
	}
}

func TestShardResultsArePrunedAndLimited(t *testing.T) {
	c := newCluster(t, newCPUConfig)
	for query, expected := range map[string]string{
		"SELECT avg(amount) FROM orders":                                                   "4 rows of 2",
		"SELECT serial FROM orders ORDER BY amount LIMIT 2":                                "6 rows of 2",
		"SELECT id FROM shops WHERE id IN (SELECT quantity FROM items WHERE quantity = 1)": "3 rows of 1",
	} {
		results, err := c.run(t, query)
		if err != nil {
			t.Fatal(err)
		}
		_, rows := decode(t, results[0]...)
		if actual := fmt.Sprintf("%d rows of %d", len(rows), strings.Count(rows[0], "|")+1); actual != expected {
			t.Errorf("%s: the shards sent %s, expected %s", query, actual, expected)
		}
	}
}

func TestStepIsRejectedOnSignatureMismatch(t *testing.T) {
	c := newCluster(t, newCPUConfig)
	execute(t, c.shards[1], "DROP TABLE nothing; CREATE TABLE nothing (id int, value numeric(5,1))")
	execute(t, c.shards[2], "CREATE VIEW big AS SELECT * FROM orders WHERE id > 9")
	execute(t, c.shards[0], "CREATE VIEW big AS SELECT * FROM orders WHERE id > 8")
	execute(t, c.shards[1], "CREATE VIEW big AS SELECT * FROM orders WHERE id > 8")
	for _, query := range []string{"SELECT sum(value) FROM nothing", "SELECT count(*) FROM big", "SELECT statement_timestamp() FROM orders"} {
		if _, err := c.run(t, query); err == nil || !strings.Contains(err.Error(), "splits the query differently") {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

func TestInvalidArgumentsAreRejected(t *testing.T) {
	c := newCluster(t, newCPUConfig)
	conn := c.shards[0]
	const query = "SELECT count(*) FROM orders"
	steps, err := c.split(t, query)
	if err != nil {
		t.Fatal(err)
	}
	first, merge := "SELECT * FROM gsql_export_arrow('"+query+"', step => '"+steps[0].Token+"')", "SELECT * FROM gsql_export_arrow('"+query+"', step => '"+steps[1].Token+"')"
	split := func(arguments string) string { return "SELECT * FROM gsql_split('" + query + "'" + arguments + ")" }
	for _, test := range []struct{ statement, expected string }{
		{split(""), "42883"},
		{split(", shard_keys => '[]'"), "22023"},
		{split(", shard_keys => NULL"), "22023"},
		{split(", shard_keys => '{}'"), "0A000"},
		{split(`, shard_keys => '{"orders": "nope"}'`), "42703"},
		{split(`, shard_keys => '{"orders": "weight"}'`), "0A000"},
		{"SELECT * FROM gsql_split('DROP TABLE orders', shard_keys => '{}')", "22023"},
		{"SELECT * FROM gsql_export_arrow('" + query + "', step => NULL)", "22023"},
		{strings.Replace(merge, `"step":2`, `"step":3`, 1), "22023"},
		{merge, "42P01"},
		{"CREATE TEMPORARY TABLE gsql_step_1 (c1 text);" + merge, "42804"},
		{"CREATE ROLE guest; SET ROLE guest;" + split(", shard_keys => '"+shardKeys+"'"), "42501"},
		{"CREATE ROLE guest; SET ROLE guest;" + first, "42501"},
		{"CREATE TABLE gsql_step_1 (c1 bigint); CREATE ROLE guest; GRANT SELECT ON orders TO guest; SET ROLE guest;" + merge, "42501"},
	} {
		if _, err := conn.Exec(t.Context(), test.statement); sqlState(err) != test.expected {
			t.Errorf("%s: got %v, expected %s", test.statement, err, test.expected)
		}
	}
}
