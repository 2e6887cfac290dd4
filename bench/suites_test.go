package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

// tpchScale is small, but leaves every query something to find.
const tpchScale = 0.02

func TestTPCHOnCPU(t *testing.T) {
	checkSuite(t, options{suiteName: "tpch", variant: variant{scale: tpchScale}}, 22, nil)
}

// TestTPCHOnHostDevice also has NVRTC compile each kernel for an H100, which needs no GPU.
func TestTPCHOnHostDevice(t *testing.T) {
	compiler, noCompiler := cuda.LoadCompiler()
	var compiled atomic.Int64
	compile := func(library, source string) error {
		compiled.Add(1)
		_, err := compiler.Compile(library, source, "sm_90")
		return err
	}
	open := func() (device.Device, error) { return hostdevice.OpenChecked(compile) }
	if noCompiler != nil {
		open = hostdevice.Open
	} else {
		t.Cleanup(compiler.Close)
	}
	engine := testserver.HostEngine(t, open, gpu.Config{ChunkRows: 1 << 15})
	checkSuite(t, options{suiteName: "tpch", variant: variant{scale: tpchScale}}, 22, engine)
	if noCompiler != nil {
		testenv.Missing(t, "the answers were checked, but not that the kernels compile for a GPU: %v", noCompiler)
	}
	if compiled.Load() < 22 {
		t.Errorf("NVRTC compiled only %d kernels", compiled.Load())
	}
}

func TestShuffledTPCHOnCPU(t *testing.T) {
	checkSuite(t, options{suiteName: "tpch-random", variant: variant{scale: tpchScale, seed: 7}}, 22, nil)
}

func TestTPCDSOnCPU(t *testing.T) {
	checkSuite(t, options{suiteName: "tpcds", variant: variant{scale: 0.2}}, 99, nil)
}

func TestEventLogOnCPU(t *testing.T) {
	checkSuite(t, options{suiteName: "events", variant: variant{scale: 0.15}}, 22, nil)
}

func TestSmallTablesWithEveryOutput(t *testing.T) {
	o := options{suiteName: "small", variant: variant{scale: 1, seed: 1}, clients: 3, preload: true, reportDir: t.TempDir()}
	if out := checkSuite(t, o, 6, nil); !strings.Contains(out, "with 3 (") {
		t.Errorf("no throughput in\n%s", out)
	}
	table, err := os.ReadFile(filepath.Join(o.reportDir, "small-sf1.md"))
	if err != nil || strings.Count(string(table), "\n") != 2+6+1 {
		t.Errorf("%v\n%s", err, table)
	}
	var chart struct {
		Dots []struct {
			Y float64 `xml:"cy,attr"`
		} `xml:"circle"`
	}
	text, err := os.ReadFile(filepath.Join(o.reportDir, "small-sf1.svg"))
	if err := errors.Join(err, xml.Unmarshal(text, &chart)); err != nil || len(chart.Dots) != 2+2*6 {
		t.Fatalf("%v\n%s", err, text)
	}
	for _, dot := range chart.Dots[2:] {
		if !(dot.Y >= plotTop && dot.Y <= plotFloor) {
			t.Errorf("a dot lies outside the plot, at %g", dot.Y)
		}
	}
}

func TestSeedsDrawOtherParametersForEveryQuery(t *testing.T) {
	texts := map[int]map[string]bool{}
	for seed := range uint64(8) {
		queries, err := tpchRandom.selectQueries(t.Context(), variant{1, seed}, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, q := range queries {
			if texts[q.Number] == nil {
				texts[q.Number] = map[string]bool{}
			}
			texts[q.Number][q.Text] = true
		}
	}
	for number := 1; number <= 22; number++ {
		if len(texts[number]) < 2 {
			t.Errorf("query %d is always the same", number)
		}
	}
}

// checkSuite runs a suite of so many queries on the engine, or on the CPU if that is nil, and returns
// what it printed. It must not run in parallel with itself: two calls of dbgen at once crash the process.
func checkSuite(t *testing.T, o options, queries int, engine *gpu.Engine) string {
	o.dir, o.engine, o.hotRuns, o.timeout = t.TempDir(), "cpu", 1, 5*time.Minute
	if engine != nil {
		o.engine = "gpu"
	}
	o.connect = testserver.Start(t, session.Config{GPU: engine, ImportDir: o.dir})
	o.explainFile = filepath.Join(o.dir, "plans")
	var out strings.Builder
	if err := run(t.Context(), o, &out); err != nil || !strings.Contains(out.String(), fmt.Sprintf("%d of %[1]d right\n", queries)) {
		t.Fatalf("%v\n%s", err, &out)
	}
	plans, err := os.ReadFile(o.explainFile)
	if err != nil || strings.Count(string(plans), "-- q") != queries || strings.Contains(string(plans), "SQLSTATE") {
		t.Errorf("EXPLAIN ANALYZE: %v\n%s", err, plans)
	}
	return out.String()
}
