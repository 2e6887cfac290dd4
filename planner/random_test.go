package planner_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

const randomQueryCount = 1000

func TestOptionalRulesPreserveResults(t *testing.T) {
	unoptimized := connectWithRandomSchema(t, testserver.Start(t, session.Config{SkipOptionalRewrites: true}))
	optimized := connectWithRandomSchema(t, testserver.Start(t, session.Config{}))
	for seed := range uint64(randomQueryCount) {
		query := newGenerator(seed).generateQuery(nil, 2)
		expected, err := querySortedRows(t, unoptimized, query)
		if err != nil {
			t.Fatalf("%s\nwithout the optional rules: %v", query, err)
		}
		if actual, err := querySortedRows(t, optimized, query); err != nil || !slices.Equal(actual, expected) {
			t.Fatalf("%s\ngot %v, %v\nexpected %v", query, actual, err, expected)
		}
	}
}

func connectWithRandomSchema(t *testing.T, url string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	if _, err := conn.Exec(t.Context(), randomSchema).ReadAll(); err != nil {
		t.Fatal(err)
	}
	return conn
}

func querySortedRows(t *testing.T, conn *pgconn.PgConn, query string) ([]string, error) {
	result := conn.ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = fmt.Sprintf("%s", row)
	}
	slices.Sort(rows)
	return rows, result.Err
}
