package main

import (
	"context"
	"database/sql"
	"fmt"
)

// exactRound stands in for DuckDB's round. DuckDB divides decimals as doubles, and would round 23 / 40
// to 0.57 where PostgreSQL gives 0.58.
const exactRound = `CREATE MACRO round(x) AS system.main.round(x::decimal(38, 12)),
	(x, digits) AS system.main.round(x::decimal(38, 12), digits)`

var tpcds = suite{
	name: "tpcds", title: "TPC-DS",
	generate: func(v variant) string { return fmt.Sprintf("CALL dsdgen(sf = %g); %s", v.scale, exactRound) },
	queries: func(ctx context.Context, db *sql.DB, _ variant) ([]string, error) {
		texts, err := builtInQueries(ctx, db, "tpcds_queries")
		if err == nil {
			// Query 49 ranks quotients. DuckDB's doubles show equal ones as equal only if the sums are whole numbers.
			texts[48], err = substitute(texts[48], "cast(sum(", "cast(100 * sum(")
		}
		return texts, err
	},
}
