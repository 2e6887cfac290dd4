package shard_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/jackc/pgx/v5"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

const shardKeys = `{"orders": "id", "items": "order_id", "notes": "order_id", "tags": "tag", "nothing": "id", "shops": null}`

// tables has each table's rows, and the number of a row's shard. Shard 0 has no NULL key or amount,
// shard 1 has the NULL keys, and shard 3 is empty: no fact of one holds for another.
var tables = []struct{ name, rows, shard string }{
	{"orders", `SELECT nullif(i % 41, 7) AS id, nullif(i % 5, 4) AS shop, DATE '2024-01-01' + i % 9 AS day,
		(CASE WHEN i % 41 % 3 = 0 THEN i WHEN i % 4 > 0 THEN i * 1000000007.25 END)::numeric(14,2) AS amount,
		chr(97 + i % 3)::char(3) AS code, i / 4::float8 AS weight, i AS serial FROM generate_series(1, 50) g(i)`, "id % 3"},
	{"items", `SELECT nullif(i % 37 + 10, 13)::bigint AS order_id, nullif(i % 6, 5) AS quantity, 'item ' || i % 7 AS name, i AS serial
		FROM generate_series(1, 90) g(i)`, "order_id % 3"},
	{"notes", `SELECT nullif(i * 2, 8)::smallint AS order_id, i * interval '1 day 1 hour' AS delay, md5(i::text)::uuid AS ref,
		ARRAY[i % 2, NULL] AS flags FROM generate_series(1, 12) g(i)`, "order_id % 3"},
	{"tags", `SELECT nullif('item ' || i, 'item 2')::varchar(9) AS tag FROM generate_series(0, 8) g(i)`, "ascii(right(tag, 1)) % 3"},
	{"nothing", `SELECT 1 AS id, 2 AS value WHERE false`, "id % 3"},
	{"shops", `SELECT nullif(i, 6) AS id, 'shop ' || i % 4 AS name FROM generate_series(1, 6) g(i)`, ""},
}

// cluster does with SQL alone what a client that schedules the steps does.
type cluster struct {
	single *pgx.Conn
	shards []*pgx.Conn
}

func newCluster(t *testing.T, config func() session.Config) cluster {
	t.Helper()
	start := func(shard int) *pgx.Conn {
		conn, err := pgx.Connect(t.Context(), testserver.Start(t, config())+"&default_query_exec_mode=describe_exec")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
		for _, table := range tables {
			create := fmt.Sprintf("CREATE TABLE %s AS SELECT * FROM (%s) r", table.name, table.rows)
			if shard >= 0 && table.shard != "" {
				create += fmt.Sprintf(" WHERE coalesce(%s, 1) = %d", table.shard, shard)
			}
			execute(t, conn, create)
		}
		return conn
	}
	return cluster{start(-1), []*pgx.Conn{start(0), start(1), start(2), start(3)}}
}

func execute(t *testing.T, conn *pgx.Conn, statement string, args ...any) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), statement, args...); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

type step struct {
	OnShards              bool
	Inputs, Result, Token string
}

func (c cluster) split(t *testing.T, query string) ([]step, error) {
	rows, _ := c.shards[0].Query(t.Context(), "SELECT on_shards, inputs, result, token FROM gsql_split($1, shard_keys => $2)", query, shardKeys)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[step])
}

// run returns the Arrow streams of each step's result. The empty shard does what one server does.
func (c cluster) run(t *testing.T, query string) (results [][][]byte, _ error) {
	steps, err := c.split(t, query)
	if err != nil {
		return nil, err
	}
	byName := map[string][][]byte{}
	for _, s := range steps {
		servers := c.shards
		if !s.OnShards {
			servers = servers[3:]
		}
		for _, conn := range servers {
			stream, err := s.run(t, conn, query, byName)
			if err != nil {
				return nil, err
			}
			byName[s.Result] = append(byName[s.Result], stream)
		}
		results = append(results, byName[s.Result])
	}
	return results, nil
}

func (s step) run(t *testing.T, conn *pgx.Conn, query string, results map[string][][]byte) ([]byte, error) {
	var inputs []string
	if err := json.Unmarshal([]byte(s.Inputs), &inputs); err != nil {
		return nil, err
	}
	execute(t, conn, "BEGIN")
	defer execute(t, conn, "ROLLBACK")
	for _, name := range inputs {
		start := "CREATE TEMPORARY TABLE " + name + " AS"
		for _, stream := range results[name] {
			execute(t, conn, start+" SELECT * FROM gsql_import_arrow($1)", stream)
			start = "INSERT INTO " + name
		}
	}
	return export(t, conn, "$1, step => $2", query, s.Token)
}

func export(t *testing.T, conn *pgx.Conn, arguments string, values ...any) ([]byte, error) {
	rows, _ := conn.Query(t.Context(), "SELECT data FROM gsql_export_arrow("+arguments+")", values...)
	chunks, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	return bytes.Join(chunks, nil), err
}

// decode returns the columns that all the streams must have, and their rows as text.
func decode(t *testing.T, streams ...[]byte) (columns string, rows []string) {
	t.Helper()
	for i, stream := range streams {
		reader, err := ipc.NewReader(bytes.NewReader(stream))
		if err != nil {
			t.Fatal(err)
		}
		if i > 0 && reader.Schema().String() != columns {
			t.Fatalf("one shard gives %s and another %s", columns, reader.Schema())
		}
		for columns = reader.Schema().String(); reader.Next(); {
			for row := range int(reader.RecordBatch().NumRows()) {
				var cells []string
				for _, values := range reader.RecordBatch().Columns() {
					cells = append(cells, values.ValueStr(row))
				}
				rows = append(rows, strings.Join(cells, "|"))
			}
		}
	}
	return columns, rows
}
