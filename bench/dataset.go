package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// dataset is a suite's tables at one scale: a DuckDB file, and the same tables as Parquet.
type dataset struct {
	duckDBFile, parquetDir string
	// kept says that the files outlast this run. Otherwise each is removed as soon as it has served,
	// so that at most two copies of the data exist at once.
	kept   bool
	tables []table
}

// table has the same columns in both systems, and no key or index in either.
type table struct {
	Name           string
	Columns, Types []string
}

func (t table) create() string {
	definitions := make([]string, len(t.Columns))
	for i, name := range t.Columns {
		definitions[i] = name + " " + t.Types[i]
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", t.Name, strings.Join(definitions, ", "))
}

func (d *dataset) parquetFile(t table) string { return filepath.Join(d.parquetDir, t.Name+".parquet") }

// loadStatements returns what creates and fills one of gsqld's tables.
func (d *dataset) loadStatements(t table) []string {
	return []string{
		"DROP TABLE IF EXISTS " + t.Name,
		t.create(),
		fmt.Sprintf("COPY %s FROM %s (FORMAT parquet)", t.Name, quote(d.parquetFile(t))),
	}
}

// generate makes the DuckDB file, unless an earlier run finished doing so, and lists its tables.
func (d *dataset) generate(ctx context.Context, script string) error {
	err := makeOnce(d.duckDBFile, func(partial string) error {
		return withDuckDB(partial, func(db *sql.DB) error {
			_, err := db.ExecContext(ctx, script+"; CHECKPOINT")
			return err
		})
	})
	if err != nil {
		return err
	}
	return withDuckDB(d.duckDBFile, func(db *sql.DB) error {
		rows, err := fetch(ctx, db, `
			SELECT table_name, string_agg(column_name, ';' ORDER BY ordinal_position),
				string_agg(lower(data_type), ';' ORDER BY ordinal_position)
			FROM information_schema.columns GROUP BY table_name ORDER BY table_name`)
		for _, row := range rows {
			d.tables = append(d.tables, table{row[0].(string), strings.Split(row[1].(string), ";"), strings.Split(row[2].(string), ";")})
		}
		return err
	})
}

// export writes the Parquet files that are missing. It is the last use of DuckDB's file.
func (d *dataset) export(ctx context.Context) error {
	err := withDuckDB(d.duckDBFile, func(db *sql.DB) error {
		for _, t := range d.tables {
			err := makeOnce(d.parquetFile(t), func(partial string) error {
				_, err := db.ExecContext(ctx, fmt.Sprintf("COPY %s TO %s (FORMAT parquet)", t.Name, quote(partial)))
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, d.release(d.duckDBFile))
}

func (d *dataset) release(file string) error {
	if d.kept {
		return nil
	}
	return os.Remove(file)
}

// writeScripts puts load.sql and the queries beside the Parquet files, for use with psql.
func (d *dataset) writeScripts(queries []query) error {
	var load []string
	for _, t := range d.tables {
		load = append(load, d.loadStatements(t)...)
	}
	write := func(name, text string) error {
		return os.WriteFile(filepath.Join(d.parquetDir, name+".sql"), []byte(text+";\n"), 0o644)
	}
	for _, q := range queries {
		if err := write(q.name(), q.Text); err != nil {
			return err
		}
	}
	return write("load", strings.Join(load, ";\n"))
}

// makeOnce has write make a file that does not exist yet, which gets its name only once it is whole.
func makeOnce(file string, write func(partial string) error) error {
	if _, err := os.Stat(file); err == nil {
		return nil
	}
	directory := filepath.Join(filepath.Dir(file), "partial")
	if err := errors.Join(os.RemoveAll(directory), os.MkdirAll(directory, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	partial := filepath.Join(directory, filepath.Base(file))
	if err := write(partial); err != nil {
		return err
	}
	return os.Rename(partial, file)
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
