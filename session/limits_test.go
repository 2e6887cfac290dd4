package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/session"
)

func TestTextsAndConstantsCountAgainstTheBudget(t *testing.T) {
	db := newDatabase(t, session.Config{Memory: 8 << 20})
	u, huge := connect(t, db), "SELECT 1 IN ("+strings.Repeat("1,", 400_000)+"1)"
	u.run("CREATE TABLE one AS SELECT 1 AS n")
	for _, c := range [][2]string{
		{"SELECT 1 IN (" + list(15_000, "#", ",") + ")", "t"}, // It needs more than the budget, but is ordinary.
		{huge, "ERROR 53200"},
		{"SELECT row_count FROM gsql_export_host('" + huge + "')", "ERROR 53200"},
		{"SELECT length(repeat('a', 3000000))", "3000000"},
		{"SELECT " + list(9, "repeat('#', 3000000) <> n::text", " AND ") + " FROM one WHERE n = 1", "ERROR 53200"},
		{"SELECT length(lpad('a', 200000000 + n)) FROM one", "ERROR 53200"},
		{"SELECT repeat('ab', 1000000000)", "ERROR 54000"},
		// Rows buffered for ordering must leave memory for the rows that precede them.
		{"CREATE TABLE wide AS SELECT repeat(n % 2 || 'x', 200) FROM generate_series(1, 70000) AS n", "SELECT 70000"},
	} {
		if got := u.run(c[0]); got != c[1] || db.Monitor().CollectMetrics().HostUsed != 0 {
			t.Errorf("%.60s gives %s and keeps %d bytes, expected %s", c[0], got, db.Monitor().CollectMetrics().HostUsed, c[1])
		}
	}
}

// Each of these would run for hours.
func TestTheTimeoutStopsOneLongCall(t *testing.T) {
	u := newUser(t)
	u.run("CREATE TABLE long AS SELECT repeat('a', 10000000) AS s; SET statement_timeout = 30")
	u.expect(`
		SELECT repeat('a', 10000000) ~ (repeat('a.', 20000) || '$') => ERROR 57014
		SELECT regexp_replace(s, repeat('a.', 20000) || '$', '') FROM long => ERROR 57014
		SELECT s LIKE '%' || repeat('a_', 100000) || 'b' FROM long => ERROR 57014
		SELECT * FROM gsql_export_host($$SELECT s ILIKE '%' || repeat('a_', 100000) || 'b' FROM long$$) => ERROR 57014`)
}

// callbackClient calls onComplete after each statement.
type callbackClient struct {
	session.NoClient
	onComplete func()
}

func (c callbackClient) Complete(string) { c.onComplete() }

func TestACancelIsNotLostBetweenStatements(t *testing.T) {
	db := newDatabase(t, session.Config{})
	u, admin := connect(t, db), connect(t, db)
	cancel := func() { admin.run(fmt.Sprintf("SELECT pg_cancel_backend(%d)", u.PID())) }
	if err := u.Run(t.Context(), "SELECT 1; SELECT 2", callbackClient{onComplete: cancel}); codeOf(err) != "57014" {
		t.Errorf("the text gives %v", err)
	}
	cancel()
	u.expect("SELECT 3 => 3")
}
