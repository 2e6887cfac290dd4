package main

import (
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"time"
)

type options struct {
	suiteName string
	variant
	queryNumbers []int // the queries' numbers, or nil for all

	dir, stateDir string
	generateOnly  bool
	loads         bool

	binary, connect, engine string
	timeout                 time.Duration

	hotRuns, clients int
	cpuTime, preload bool

	explainFile, reportDir string
}

func parseFlags() options {
	var o options
	flag.StringVar(&o.suiteName, "suite", "tpch", "`name` of the suite: "+suiteNames())
	flag.Float64Var(&o.scale, "sf", 1, "scale factor")
	flag.Uint64Var(&o.seed, "seed", 1, "chooses the order of rows and the parameters of tpch-random")
	flag.Func("queries", "`numbers` of the queries to run, such as 1,6,18 (default: all)", o.setQueries)
	flag.StringVar(&o.dir, "dir", "", "`directory` that keeps the generated data for later runs (default: none)")
	flag.StringVar(&o.stateDir, "state", "", "`directory` that keeps gsqld's tables and DuckDB's answers and times, so that later runs only time gsqld")
	flag.BoolVar(&o.generateOnly, "generate-only", false, "write Parquet files, load.sql and the queries under --dir, and stop")
	flag.BoolVar(&o.loads, "load", false, "instead of the queries, time COPY of the largest table from Parquet and CSV, --runs times each")
	flag.StringVar(&o.binary, "gsqld", "bin/gsqld", "`path` of the server to start")
	flag.StringVar(&o.connect, "connect", "", "`URL` of a running server to use instead; its --import-dir must hold --dir, and the suite's tables are replaced")
	flag.StringVar(&o.engine, "engine", "auto", "gsql.engine: auto, gpu or cpu")
	flag.DurationVar(&o.timeout, "timeout", 5*time.Minute, "limit for all runs of one query on gsqld")
	flag.IntVar(&o.hotRuns, "runs", 5, "hot runs of each query, after the cold one")
	flag.IntVar(&o.clients, "clients", 0, "also compare the throughput of `N` clients with that of one")
	flag.BoolVar(&o.preload, "preload", false, "read the queries' columns first, so that cold runs find them resident")
	flag.BoolVar(&o.cpuTime, "cpu-time", false, "measure each system's processor time, summed over its threads")
	flag.StringVar(&o.explainFile, "explain", "", "`file` to write each query's EXPLAIN ANALYZE to")
	flag.StringVar(&o.reportDir, "report", "", "`directory` to write a Markdown table and an SVG chart to")
	flag.Parse()
	return o
}

func (o *options) setQueries(list string) error {
	for field := range strings.SplitSeq(list, ",") {
		number, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || number < 1 {
			return fmt.Errorf("%q is not a query's number", field)
		}
		o.queryNumbers = append(o.queryNumbers, number)
	}
	return nil
}

func (o *options) validate() error {
	switch {
	case o.scale <= 0:
		return errors.New("--sf must be positive")
	case o.hotRuns < 1:
		return errors.New("--runs must be at least 1")
	case o.engine != "auto" && o.engine != "gpu" && o.engine != "cpu":
		return errors.New("--engine must be auto, gpu or cpu")
	case o.dir == "" && (o.generateOnly || o.connect != ""):
		return errors.New("--generate-only and --connect need --dir")
	case o.cpuTime && o.connect != "":
		return errors.New("--cpu-time cannot measure the server of --connect")
	}
	return nil
}
