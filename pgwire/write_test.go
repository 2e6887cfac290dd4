package pgwire_test

import (
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestReturningInPortals(t *testing.T) {
	p := startServer(t).connectProtocolClient()
	p.exchange("SELECT_3 Ready(I)", query("CREATE TABLE t AS SELECT * FROM generate_series(1, 3) x"))
	// All rows change at the first Execute, however few are fetched.
	p.exchange(`ParseComplete BindComplete RowDescription "11" PortalSuspended Ready(I)`,
		parse("", "UPDATE t SET x = x + $1 RETURNING x"), bind("", "", "10"), describe('P', ""), execute("", 1), sync)
	// A write that no Sync follows at once shares its transaction with what does.
	p.exchange(`ParseComplete BindComplete "11" DELETE_1 ParseComplete BindComplete 22012 Ready(I)`,
		parse("", "DELETE FROM t WHERE x = 11 RETURNING x"), bind("", ""), execute("", 0),
		parse("", "UPDATE t SET x = x / 0"), bind("", ""), execute("", 0), sync)
	p.exchange(`RowDescription "36" SELECT_1 Ready(I)`, query("SELECT sum(x) FROM t"))
}

func TestPreparedWriteRetries(t *testing.T) {
	const writers, rounds = 4, 20
	ctx, server := t.Context(), startServer(t)
	reader := server.connect()
	if _, err := reader.Exec(ctx, "CREATE TABLE t AS SELECT 0 AS n"); err != nil {
		t.Fatal(err)
	}
	var group errgroup.Group
	for range writers {
		conn := server.connect()
		group.Go(func() (err error) {
			for i := 0; i < rounds && err == nil; i++ {
				_, err = conn.Exec(ctx, "UPDATE t SET n = n + $1 WHERE pg_sleep(0.001) IS NOT NULL", 1)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	var n int
	if err := reader.QueryRow(ctx, "TABLE t").Scan(&n); err != nil || n != writers*rounds {
		t.Errorf("counted to %d, %v", n, err)
	}
}
