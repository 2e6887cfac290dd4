package main

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
)

var tpch = suite{
	name: "tpch", title: "TPC-H",
	generate: func(v variant) string { return fmt.Sprintf("CALL dbgen(sf = %g)", v.scale) },
	queries:  tpchQueries,
}

// tpchRandom takes away what an engine could gain from the order of dbgen's rows, or from knowing
// the usual parameters.
var tpchRandom = suite{
	name: "tpch-random", title: "TPC-H with shuffled rows and drawn parameters",
	generate: func(v variant) string {
		var script strings.Builder
		fmt.Fprintf(&script, "ATTACH ':memory:' AS ordered; CALL dbgen(sf = %g, catalog = 'ordered')", v.scale)
		for _, name := range strings.Fields("customer lineitem nation orders part partsupp region supplier") {
			fmt.Fprintf(&script, "; CREATE TABLE %s AS FROM ordered.%[1]s ORDER BY hash(rowid + (%d::hugeint << 40))", name, v.seed)
		}
		return script.String()
	},
	queries: func(ctx context.Context, db *sql.DB, v variant) ([]string, error) {
		texts, err := tpchQueries(ctx, db, v)
		if err != nil {
			return nil, err
		}
		for i, pairs := range drawParameters(parameterGenerator{rand.New(rand.NewPCG(v.seed, 0))}) {
			if texts[i], err = substitute(texts[i], pairs...); err != nil {
				return nil, fmt.Errorf("query %d: %w", i+1, err)
			}
		}
		return texts, nil
	},
}

// tpchQueries divides query 11's fraction by the scale factor, as the specification does.
func tpchQueries(ctx context.Context, db *sql.DB, v variant) ([]string, error) {
	texts, err := builtInQueries(ctx, db, "tpch_queries")
	if err == nil {
		texts[10], err = substitute(texts[10], "0.0001000000", fmt.Sprintf("%.10f", 0.0001/v.scale))
	}
	return texts, err
}

// substitute replaces each old string with the new one after it, all at once.
func substitute(text string, pairs ...string) (string, error) {
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			return "", fmt.Errorf("DuckDB's text has no %s to replace", pairs[i])
		}
	}
	return strings.NewReplacer(pairs...).Replace(text), nil
}
