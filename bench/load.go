package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// loadFile is the suite's largest table in one format.
type loadFile struct {
	table
	format, path string
	// summary is a query that reads every value, and answer is what it gives on the generated table.
	summary string
	answer  *answer
}

func (f loadFile) options() string {
	if f.format == "csv" {
		return "(FORMAT csv, HEADER)"
	}
	return "(FORMAT " + f.format + ")"
}

func (f loadFile) load() string {
	return fmt.Sprintf("COPY %s FROM %s %s", f.Name, quote(f.path), f.options())
}

// cost is what one load took.
type cost struct{ wall, processor time.Duration }

// compareLoads times COPY of the suite's largest table from each format, into each system's own files.
func (b *bench) compareLoads(ctx context.Context) error {
	if b.connect != "" {
		return errors.New("--load starts its own server, so it cannot use --connect")
	}
	if err := b.generate(ctx); err != nil {
		return err
	}
	for _, format := range []string{"parquet", "csv"} {
		file, err := b.writeLoadFile(ctx, format)
		if err == nil {
			err = b.compareLoad(ctx, file)
		}
		if err != nil {
			return fmt.Errorf("loading %s: %w", format, err)
		}
		if err := b.data.release(file.path); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) writeLoadFile(ctx context.Context, format string) (f loadFile, err error) {
	err = withDuckDB(b.data.duckDBFile, func(db *sql.DB) error {
		largest, err := fetch(ctx, db, "SELECT table_name FROM duckdb_tables() ORDER BY estimated_size * column_count DESC LIMIT 1")
		if err != nil {
			return err
		}
		for _, t := range b.data.tables {
			if t.Name == largest[0][0] {
				f = loadFile{table: t, format: format, path: filepath.Join(b.data.parquetDir, t.Name+"."+format), summary: t.summary()}
			}
		}
		rows, err := fetch(ctx, db, f.summary)
		if err == nil {
			f.answer, err = readAnswer(ctx, db, f.summary, rows)
		}
		if err != nil {
			return err
		}
		return makeOnce(f.path, func(partial string) error {
			_, err := db.ExecContext(ctx, fmt.Sprintf("COPY %s TO %s %s", f.Name, quote(partial), f.options()))
			return err
		})
	})
	return f, err
}

func (t table) summary() string {
	parts := []string{"count(*)"}
	for i, name := range t.Columns {
		total := "sum(%[1]s)"
		switch t.Types[i] {
		case "varchar":
			total = "sum(length(%[1]s))"
		case "date":
			total = "sum(%[1]s - DATE '2000-01-01')"
		}
		parts = append(parts, fmt.Sprintf("count(%[1]s), min(%[1]s), max(%[1]s), "+total, name))
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(parts, ", "), t.Name)
}

// compareLoad lets the systems take turns, so that a change in the host's speed meets both.
func (b *bench) compareLoad(ctx context.Context, f loadFile) error {
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	var duckDB, gsqld []cost
	peak := 0
	for range b.hotRuns {
		theirs, err := b.loadDuckDB(ctx, f)
		if err != nil {
			return err
		}
		ours, kilobytes, err := b.loadGsqld(ctx, f)
		if err != nil {
			return err
		}
		duckDB, gsqld, peak = append(duckDB, theirs), append(gsqld, ours), max(peak, kilobytes)
	}
	theirs, ours := medianCost(duckDB), medianCost(gsqld)
	fmt.Fprintf(b.out, "\n%s, %d MiB, median of %d loads\n", info.Name(), info.Size()>>20, b.hotRuns)
	fmt.Fprintf(b.out, "%-14s %8s %8s %6s\n", "", "DuckDB", "gsqld", "ratio")
	row := func(name string, theirs, ours time.Duration) {
		fmt.Fprintf(b.out, "%-14s %6.2f s %6.2f s %6.2f\n", name, theirs.Seconds(), ours.Seconds(), float64(ours)/float64(theirs))
	}
	row("wall time", theirs.wall, ours.wall)
	row("processor time", theirs.processor, ours.processor)
	fmt.Fprintf(b.out, "gsqld's peak resident memory: %d MiB\n", peak>>10)
	return nil
}

func (b *bench) loadDuckDB(ctx context.Context, f loadFile) (c cost, err error) {
	dir, err := os.MkdirTemp(b.workDir, "load-")
	if err != nil {
		return c, err
	}
	defer os.RemoveAll(dir)
	err = withDuckDB(filepath.Join(dir, "loaded.duckdb"), func(db *sql.DB) error {
		if _, err := db.ExecContext(ctx, f.create()); err != nil {
			return err
		}
		c, err = measureCost(os.Getpid(), func() error {
			_, err := db.ExecContext(ctx, f.load())
			return err
		})
		return err
	})
	return c, err
}

// loadGsqld starts a server for the one load, so that its peak memory, in KiB, is that load's.
func (b *bench) loadGsqld(ctx context.Context, f loadFile) (c cost, peak int, err error) {
	dir, err := os.MkdirTemp(b.workDir, "load-")
	if err != nil {
		return c, 0, err
	}
	defer os.RemoveAll(dir)
	target, err := startServer(ctx, b.binary, dir, b.data.parquetDir, io.Discard)
	if err != nil {
		return c, 0, fmt.Errorf("starting %s: %w", b.binary, err)
	}
	defer target.stop()
	conn := &client{url: target.url, engine: "cpu"}
	defer conn.close()
	if _, err := conn.query(ctx, f.create()); err != nil {
		return c, 0, err
	}
	c, err = measureCost(target.pid, func() error {
		_, err := conn.query(ctx, f.load())
		return err
	})
	if err != nil {
		return c, 0, err
	}
	// A kernel that does not tell gives 0.
	peak, _ = strconv.Atoi(strings.TrimSuffix(procField(fmt.Sprintf("/proc/%d/status", target.pid), "VmHWM"), " kB"))
	rows, err := conn.query(ctx, f.summary)
	if err == nil {
		err = f.answer.check(rows.rows())
	}
	return c, peak, err
}

func measureCost(process int, work func() error) (cost, error) {
	processor := stopwatch{process: process}
	began, used := time.Now(), processor.now()
	err := work()
	return cost{time.Since(began), processor.now() - used}, err
}

func medianCost(costs []cost) cost {
	var wall, processor []time.Duration
	for _, c := range costs {
		wall, processor = append(wall, c.wall), append(processor, c.processor)
	}
	return cost{median(wall), median(processor)}
}
