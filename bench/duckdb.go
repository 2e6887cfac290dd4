package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
)

// baseline is what DuckDB made of a suite.
type baseline struct {
	About      string
	Tables     []table
	References []reference
}

// reference is what DuckDB made of one query.
type reference struct {
	Query  query
	Times  times
	Answer *answer
}

// openDuckDB has DuckDB order NULLs and divide integers as PostgreSQL does.
func openDuckDB(file string) (*sql.DB, error) {
	return sql.Open("duckdb", file+"?autoinstall_known_extensions=false"+
		"&default_null_order=nulls_last_on_asc_first_on_desc&integer_division=true")
}

func withDuckDB(file string, use func(*sql.DB) error) error {
	db, err := openDuckDB(file)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

// measureDuckDB runs the queries in this process, on DuckDB's own storage and all cores.
func measureDuckDB(ctx context.Context, data *dataset, queries []query, watch stopwatch) (*baseline, error) {
	b := &baseline{Tables: data.tables}
	return b, withDuckDB(data.duckDBFile, func(db *sql.DB) error {
		about, err := fetch(ctx, db, "SELECT version(), current_setting('threads')")
		if err != nil {
			return err
		}
		b.About = fmt.Sprintf("%v in process, %v threads", about[0]...)
		for _, q := range queries {
			r := reference{Query: q}
			var rows [][]any
			if r.Times, rows, err = timeDuckDB(ctx, db, q.Text, watch); err == nil {
				r.Answer, err = readAnswer(ctx, db, q.Text, rows)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", q.name(), err)
			}
			b.References = append(b.References, r)
		}
		return nil
	})
}

// timeDuckDB fetches the cold run's rows only. A hot run ends once the result is whole in DuckDB's
// memory, because the driver can take longer to convert many rows than DuckDB to compute them.
func timeDuckDB(ctx context.Context, db *sql.DB, text string, watch stopwatch) (times, [][]any, error) {
	fetched := false
	t, results, err := measure(watch, func() ([][]any, error) {
		if fetched {
			_, err := db.ExecContext(ctx, text)
			return nil, err
		}
		fetched = true
		return fetch(ctx, db, text)
	})
	if err != nil {
		return t, nil, err
	}
	return t, results[0], nil
}

// timestampValue tells a timestamp from a date, which the driver also gives as a time.Time.
type timestampValue struct{ time.Time }

func fetch(ctx context.Context, db *sql.DB, text string) ([][]any, error) {
	rows, err := db.QueryContext(ctx, text)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	var all [][]any
	for rows.Next() {
		row, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, value := range row {
			if t, ok := value.(time.Time); ok && columns[i].DatabaseTypeName() != "DATE" {
				row[i] = timestampValue{t}
			}
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
