// Command bench generates a suite's data, checks gsqld's answers against DuckDB's, and times both. It
// is a module of its own so that the server never links DuckDB.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, parseFlags(), os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// bench is one run of one suite.
type bench struct {
	options
	out     io.Writer
	suite   suite
	queries []query
	data    *dataset
	// workDir holds gsqld's data directory and the saved baseline.
	workDir string
}

func run(ctx context.Context, o options, out io.Writer) (err error) {
	if err := o.validate(); err != nil {
		return err
	}
	b := &bench{options: o, out: out}
	if b.suite, err = findSuite(o.suiteName); err != nil {
		return err
	}
	if b.queries, err = b.suite.selectQueries(ctx, o.variant, o.queryNumbers); err != nil {
		return err
	}
	cleanUp, err := b.createDirectories()
	defer cleanUp()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s at scale factor %g, gsql.engine = %s\n", b.suite.title, o.scale, o.engine)
	describeHardware(ctx, out)
	if o.generateOnly {
		return b.writeFiles(ctx)
	}
	if o.loads {
		return b.compareLoads(ctx)
	}
	return b.compare(ctx)
}

func (b *bench) generate(ctx context.Context) error {
	return b.phase("Generated", func() error { return b.data.generate(ctx, b.suite.generate(b.variant)) })
}

func (b *bench) export(ctx context.Context) error {
	return b.phase("Wrote Parquet", func() error { return b.data.export(ctx) })
}

func (b *bench) writeFiles(ctx context.Context) error {
	if err := b.generate(ctx); err != nil {
		return err
	}
	if err := b.export(ctx); err != nil {
		return err
	}
	fmt.Fprintln(b.out, "Data:  ", b.data.parquetDir)
	return b.data.writeScripts(b.queries)
}

// compare closes DuckDB before gsqld starts, so that neither takes cores or memory from the other.
func (b *bench) compare(ctx context.Context) error {
	base, loaded, err := b.loadBaseline()
	if err == nil && !loaded {
		base, err = b.runDuckDB(ctx)
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(b.out, "DuckDB:", base.About)

	target := &server{url: b.connect}
	if b.connect == "" {
		if target, err = startServer(ctx, b.binary, filepath.Join(b.workDir, "data"), b.data.parquetDir, b.out); err != nil {
			return fmt.Errorf("starting %s: %w", b.binary, err)
		}
		defer target.stop()
	}
	if !loaded {
		if err := b.phase("Loaded through COPY", func() error { return b.load(ctx, target) }); err != nil {
			return err
		}
		if err := b.saveBaseline(base); err != nil {
			return err
		}
	}
	return b.measureGsqld(ctx, target, base)
}

func (b *bench) runDuckDB(ctx context.Context) (base *baseline, err error) {
	if err := b.generate(ctx); err != nil {
		return nil, err
	}
	err = b.phase("Ran DuckDB", func() error {
		base, err = measureDuckDB(ctx, b.data, b.queries, b.stopwatch(os.Getpid()))
		return err
	})
	if err != nil {
		return nil, err
	}
	return base, b.export(ctx)
}

func (b *bench) stopwatch(process int) stopwatch {
	if b.cpuTime {
		return stopwatch{b.hotRuns, process}
	}
	return stopwatch{hotRuns: b.hotRuns}
}

// phase says how long a step of the preparation took.
func (b *bench) phase(done string, work func() error) error {
	start := time.Now()
	if err := work(); err != nil {
		return err
	}
	fmt.Fprintf(b.out, "%s in %.1f s\n", done, time.Since(start).Seconds())
	return nil
}
