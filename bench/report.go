package main

import (
	"fmt"
	"io"
	"strconv"
	"time"
)

const reportLine = "%-6s %7s %12s %11s %12s %11s %8s  %s\n"

// report prints a line as each query ends, so that an interrupted run still shows something.
type report struct {
	out      io.Writer
	outcomes []outcome
}

func startReport(out io.Writer, watch stopwatch) *report {
	unit := "Milliseconds"
	if watch.process != 0 {
		unit += " of processor time"
	}
	fmt.Fprintf(out, "\n%s. Cold is a query's first run, hot the median of the next %d.\n", unit, watch.hotRuns)
	fmt.Fprintf(out, reportLine, "query", "rows", "DuckDB cold", "DuckDB hot", "gsqld cold", "gsqld hot", "speed-up", "answer")
	return &report{out: out}
}

func (r *report) add(o outcome) {
	r.outcomes = append(r.outcomes, o)
	verdict := "ok"
	switch {
	case o.queryError != nil:
		verdict = "FAILED: " + o.queryError.Error()
	case o.gpuUnsupportedReason != "":
		verdict = "ok under auto: " + o.gpuUnsupportedReason
	}
	r.print(o.Query.name(), strconv.Itoa(o.Answer.Count), o.Times, o.times, verdict)
}

// totals sums up the queries that gsqld got right.
type totals struct {
	right, refused int
	duckDB, gsqld  times
	medianCold     time.Duration
}

func (r *report) totals() (t totals) {
	var cold []time.Duration
	for _, o := range r.outcomes {
		if o.queryError != nil {
			continue
		}
		t.right++
		if o.gpuUnsupportedReason != "" {
			t.refused++
		}
		t.duckDB, t.gsqld = t.duckDB.plus(o.Times), t.gsqld.plus(o.times)
		cold = append(cold, o.times.Cold)
	}
	if cold != nil {
		t.medianCold = median(cold)
	}
	return t
}

// finish prints the totals, and returns an error unless every answer was right.
func (r *report) finish() error {
	t, queries := r.totals(), len(r.outcomes)
	verdict := fmt.Sprintf("%d of %d right", t.right, queries)
	if t.refused > 0 {
		verdict += fmt.Sprintf(", %d of them refused by the GPU engine", t.refused)
	}
	r.print("total", "", t.duckDB, t.gsqld, verdict)
	fmt.Fprintf(r.out, "The median of gsqld's cold runs is %s ms.\n", milliseconds(t.medianCold))
	if t.right < queries {
		return fmt.Errorf("%d of %d queries failed, and are left out of the totals", queries-t.right, queries)
	}
	return nil
}

func (r *report) print(name, rows string, duckDB, gsqld times, verdict string) {
	fmt.Fprintf(r.out, reportLine, name, rows, milliseconds(duckDB.Cold), milliseconds(duckDB.Hot),
		milliseconds(gsqld.Cold), milliseconds(gsqld.Hot), speedUp(duckDB, gsqld), verdict)
}

func speedUp(duckDB, gsqld times) string {
	if gsqld.Hot == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", duckDB.Hot.Seconds()/gsqld.Hot.Seconds())
}

func milliseconds(d time.Duration) string {
	if d == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", d.Seconds()*1000)
}
