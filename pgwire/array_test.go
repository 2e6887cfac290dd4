package pgwire_test

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func TestArrayParameters(t *testing.T) {
	ctx, conn := t.Context(), startServer(t).connect()
	if _, err := conn.Exec(ctx, `CREATE TABLE t (i int, n numeric(4,1), s varchar(9), at timestamptz);
		INSERT INTO t VALUES (1, 1.5, 'a"\,', '2020-01-01 00:00+00'), (2, 2, 'NULL', NULL), (NULL, NULL, '', NULL)`); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		condition string
		array     any
		expected  int
	}{
		{"i = ANY($1)", []int32{2, 1, 2, 7}, 2},
		{"i = ANY($1::int8[])", []int64{2, 1 << 40}, 1},
		{"i > ALL($1)", []int32{0, 1}, 1},
		{"i <> ALL($1)", []int32{}, 3},
		{"i <> ALL($1)", []*int32{new(int32(1)), nil}, 0},
		{"(i = ANY($1)) IS NULL", []int32(nil), 3},
		{"n = ANY($1)", []float64{1.5, 2.04}, 1},
		{"s = ANY($1)", []string{`a"\,`, "NULL", ""}, 3},
		{"s NOT LIKE ALL($1)", []string{"a%", "N%"}, 1},
		{"at = ANY($1)", []time.Time{time.Unix(1577836800, 0)}, 1},
	} {
		for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec} {
			var got int
			if err := conn.QueryRow(ctx, "SELECT count(*) FROM t WHERE "+c.condition, mode, c.array).Scan(&got); err != nil || got != c.expected {
				t.Errorf("%s with %v, %v: got %d, %v; expected %d", c.condition, c.array, mode, got, err, c.expected)
			}
		}
	}

	const int4, int2Array = 23, 1005
	for _, c := range []struct {
		query, data, code string
		oid               uint32
		format            int16
	}{
		{"SELECT 1 = ANY($1)", "{1,2}", "", int2Array, pgx.TextFormatCode},
		{"SELECT 1 = ANY($1)", "{1,x}", "22P02", 0, pgx.TextFormatCode},
		{"SELECT 1 = ANY($1)", "1", "42809", int4, pgx.TextFormatCode},
		{"SELECT 1 = ANY($1)", "\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x17\x7f\xff\xff\xff\x00\x00\x00\x01", "22P03", 0, pgx.BinaryFormatCode},
		{"SELECT 1 = ANY($1)", "\x00\x00\x00\x02", "0A000", 0, pgx.BinaryFormatCode},
		{"SELECT $1", "{1}", "", int2Array, pgx.TextFormatCode},
	} {
		err := conn.PgConn().ExecParams(ctx, c.query, [][]byte{[]byte(c.data)}, []uint32{c.oid}, []int16{c.format}, nil).Read().Err
		if failure, ok := errors.AsType[*pgconn.PgError](err); (err == nil) != (c.code == "") || ok && failure.Code != c.code {
			t.Errorf("%s with %q: got %v, expected %q", c.query, c.data, err, c.code)
		}
	}
}
