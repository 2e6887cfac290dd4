package main

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"strings"
)

var (
	//go:embed events_tables.sql
	eventTables string
	//go:embed events_queries.sql
	eventQueries string
)

// events is a web site's log, with a million rows for each unit of scale.
var events = suite{
	name: "events", title: "Event log",
	generate: func(v variant) string { return withRowCount(eventTables, v) },
	queries: func(_ context.Context, _ *sql.DB, v variant) ([]string, error) {
		return strings.Split(strings.TrimSuffix(withRowCount(eventQueries, v), ";\n"), ";\n\n"), nil
	},
}

func withRowCount(script string, v variant) string {
	rows := max(1000, int64(v.scale*1e6))
	return strings.NewReplacer(":rows", fmt.Sprint(rows), ":middle", fmt.Sprint(rows/2)).Replace(script)
}
