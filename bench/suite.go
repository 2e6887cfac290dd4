package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// suite is a set of tables and the queries over them.
type suite struct {
	name, title string
	// generate returns the script that makes the tables in an empty DuckDB.
	generate func(v variant) string
	// queries returns the texts that both systems run. db holds no tables.
	queries func(ctx context.Context, db *sql.DB, v variant) ([]string, error)
}

// variant is all that a suite's tables and queries depend on.
type variant struct {
	scale float64
	seed  uint64
}

var suites = []suite{tpch, tpchRandom, tpcds, events, small}

func findSuite(name string) (suite, error) {
	at := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
	if at < 0 {
		return suite{}, fmt.Errorf("--suite must be one of %s", suiteNames())
	}
	return suites[at], nil
}

func suiteNames() string {
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

type query struct {
	Number int
	Text   string
}

func (q query) name() string { return fmt.Sprintf("q%02d", q.Number) }

// selectQueries returns the queries with queryNumbers, or all if that is nil.
func (s suite) selectQueries(ctx context.Context, v variant, queryNumbers []int) ([]query, error) {
	db, err := openDuckDB("")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	texts, err := s.queries(ctx, db, v)
	if err != nil {
		return nil, err
	}
	if queryNumbers != nil && slices.Max(queryNumbers) > len(texts) {
		return nil, fmt.Errorf("%s has only %d queries", s.name, len(texts))
	}
	var queries []query
	for i, text := range texts {
		if queryNumbers == nil || slices.Contains(queryNumbers, i+1) {
			queries = append(queries, query{i + 1, text})
		}
	}
	return queries, nil
}

// builtInQueries reads the texts that one of DuckDB's table functions lists.
func builtInQueries(ctx context.Context, db *sql.DB, function string) ([]string, error) {
	rows, err := fetch(ctx, db, "SELECT query FROM "+function+"() ORDER BY query_nr")
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = strings.Trim(row[0].(string), "; \n")
	}
	return texts, err
}
