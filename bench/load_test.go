package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestLoadsOfDuckDBsFiles needs a server of its own, since --load measures a process.
func TestLoadsOfDuckDBsFiles(t *testing.T) {
	o := options{
		suiteName: "tpch", variant: variant{scale: 0.01}, loads: true, hotRuns: 1, engine: "cpu", timeout: time.Minute,
		dir: t.TempDir(), binary: filepath.Join(t.TempDir(), "gsqld"),
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-C", "..", "-o", o.binary, "./cmd/gsqld")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var out strings.Builder
	if err := run(t.Context(), o, &out); err != nil { // which holds each loaded table to DuckDB's summary
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{"lineitem.parquet, ", "lineitem.csv, ", "processor time", "peak resident memory"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
