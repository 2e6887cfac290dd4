package main

import (
	"context"
	"database/sql"
)

// small shows what a query costs before its data counts. Its size does not follow the scale.
var small = suite{
	name: "small", title: "Small tables",
	generate: func(variant) string {
		return `
			CREATE TABLE shops AS SELECT i::int AS id, 'shop ' || i AS name, 'city ' || i % 7 AS city FROM range(50) AS numbers(i);
			CREATE TABLE sales AS
			SELECT i::int AS id, (hash(i) % 50)::int AS shop_id, date '2025-01-01' + (i / 10)::int AS sold,
				((hash(-i) % 10000)::int * 0.01)::numeric(10, 2) AS amount
			FROM range(1000) AS numbers(i)`
	},
	queries: func(context.Context, *sql.DB, variant) ([]string, error) {
		return []string{
			"SELECT 1",
			"SELECT * FROM sales WHERE id = 417",
			"SELECT count(*), sum(amount) FROM sales WHERE sold >= date '2025-02-01'",
			"SELECT id, amount FROM sales ORDER BY amount DESC LIMIT 10",
			"SELECT city, sum(amount) AS total FROM sales JOIN shops ON shops.id = shop_id GROUP BY city ORDER BY total DESC",
			"SELECT name FROM shops WHERE id IN (SELECT shop_id FROM sales WHERE amount > 99) ORDER BY name",
		}, nil
	},
}
