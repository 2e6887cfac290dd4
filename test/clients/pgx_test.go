package clienttest

import (
	"errors"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// pgxWorks covers what the protocol's own tests, which also use pgx, leave out.
func pgxWorks(t *testing.T, url string) {
	ctx, conn := t.Context(), connect(t, url)
	expect := func(want []int32, text string, args ...any) {
		t.Helper()
		rows, _ := conn.Query(ctx, text, args...)
		if got, err := pgx.CollectRows(rows, pgx.RowTo[int32]); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", text, got, err, want)
		}
	}
	execute(t, conn, "CREATE TABLE t (x int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)")

	batch := &pgx.Batch{}
	batch.Queue("INSERT INTO t VALUES ($1)", 4)
	batch.Queue("INSERT INTO t VALUES ($1)", 1)
	if failure, ok := errors.AsType[*pgconn.PgError](conn.SendBatch(ctx, batch).Close()); !ok || failure.Code != "23505" {
		t.Errorf("got %v, want a duplicate key", failure)
	}
	expect([]int32{1, 3}, "SELECT x FROM t WHERE x = ANY($1) ORDER BY x", []int32{1, 3, 4})

	execute(t, conn, "PREPARE above(int) AS SELECT x FROM t WHERE x > $1 ORDER BY x")
	expect([]int32{2, 3}, "EXECUTE above(1)")

	execute(t, conn, "BEGIN")
	expect(nil, "DECLARE c CURSOR FOR SELECT x FROM t WHERE x > $1 ORDER BY x", 0)
	expect([]int32{1, 2}, "FETCH 2 FROM c")
	expect([]int32{3}, "FETCH 2 FROM c")
	expect([]int32{1}, "SELECT count(*)::int FROM pg_cursors WHERE name = 'c' AND NOT is_holdable")
	execute(t, conn, "COMMIT")

	expect([]int32{1}, "SELECT sign(coalesce((x * 1e35)::numeric(38,0), $1))::int FROM t WHERE x = 1", nil)
	if described, err := conn.Prepare(ctx, "", "SELECT coalesce(x::numeric(5,2), $1) FROM t"); err != nil || described.Fields[0].TypeModifier != -1 {
		t.Errorf("got %v, %v, want a numeric without a precision", described, err)
	}

	if array, err := conn.LoadType(ctx, "_int4"); err != nil || array.OID != 1007 {
		t.Errorf("got %v, %v, want the type of integer arrays", array, err)
	}
}
