package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// publish writes the report as a Markdown table and an SVG chart, for the documentation.
func (b *bench) publish(r *report) error {
	if err := os.MkdirAll(b.reportDir, 0o755); err != nil {
		return err
	}
	name := filepath.Join(b.reportDir, b.label())
	title := fmt.Sprintf("%s at scale factor %g: hot time in milliseconds", b.suite.title, b.scale)
	return errors.Join(
		os.WriteFile(name+".md", []byte(markdown(r)), 0o644),
		os.WriteFile(name+".svg", []byte(chart(title, r.outcomes)), 0o644))
}

var bytesReadLine = regexp.MustCompile(`(?m)^Bytes read: (\d+)`)

// bytesRead is 0 if the plan does not say.
func (o outcome) bytesRead() (bytes float64) {
	if match := bytesReadLine.FindStringSubmatch(o.plan); match != nil {
		bytes, _ = strconv.ParseFloat(match[1], 64) // the pattern admits only what parses
	}
	return bytes
}

func markdown(r *report) string {
	var table strings.Builder
	var allBytes float64
	for _, o := range r.outcomes {
		if o.queryError == nil {
			allBytes += o.bytesRead()
		}
	}
	line := func(cells ...string) {
		if allBytes == 0 {
			cells = cells[:len(cells)-1]
		}
		fmt.Fprintf(&table, "| %s |\n", strings.Join(cells, " | "))
	}
	figures := func(name string, duckDB, gsqld times, bytes float64) {
		line(name, milliseconds(duckDB.Hot), milliseconds(gsqld.Hot), speedUp(duckDB, gsqld), milliseconds(gsqld.Cold),
			fmt.Sprintf("%.0f", bytes/1e9/gsqld.Hot.Seconds()))
	}
	line("Query", "DuckDB hot", "gsqld hot", "Speed-up", "gsqld cold", "GB read a second")
	line("---", "--:", "--:", "--:", "--:", "--:")
	for _, o := range r.outcomes {
		name := strconv.Itoa(o.Query.Number)
		if o.gpuUnsupportedReason != "" {
			name += " (auto)"
		}
		if o.queryError != nil {
			line(name, milliseconds(o.Times.Hot), "failed", "-", "-", "-")
		} else {
			figures(name, o.Times, o.times, o.bytesRead())
		}
	}
	t := r.totals()
	figures("**Total**", t.duckDB, t.gsqld, allBytes)
	return table.String()
}

// The chart's measures, in pixels, and its colours.
const (
	chartWidth, plotLeft, plotRight = 900.0, 56.0, 884.0
	chartHeight, plotTop, plotFloor = 340.0, 44.0, 310.0
	duckDBColor, gsqldColor         = "#d99a00", "#1f6fb2"
)

// chart marks both times of each query on a logarithmic axis, where the line between them is their ratio.
func chart(title string, outcomes []outcome) string {
	power := func(d time.Duration) float64 { return math.Log10(max(d.Seconds()*1000, 0.001)) }
	low, high := math.Inf(1), math.Inf(-1)
	for _, o := range outcomes {
		low, high = min(low, power(o.Times.Hot)), max(high, power(o.Times.Hot))
		if o.queryError == nil {
			low, high = min(low, power(o.times.Hot)), max(high, power(o.times.Hot))
		}
	}
	low, high = math.Floor(low), math.Floor(high)+1
	y := func(power float64) float64 { return plotFloor - (power-low)/(high-low)*(plotFloor-plotTop) }

	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	text := func(x, y float64, anchor, words string) {
		add(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, words)
	}
	rule := func(x1, y1, x2, y2 float64, color string) {
		add(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`, x1, y1, x2, y2, color)
	}
	dot := func(x, y float64, color string) { add(`<circle cx="%.1f" cy="%.1f" r="4" fill="%s"/>`, x, y, color) }

	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" font-family="sans-serif" font-size="13" fill="#222">`, chartWidth, chartHeight)
	add(`<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/>`, title)
	text(plotLeft, 24, "start", title)
	dot(plotRight-140, 20, duckDBColor)
	text(plotRight-130, 24, "start", "DuckDB")
	dot(plotRight-50, 20, gsqldColor)
	text(plotRight-40, 24, "start", "gsqld")
	for p := low; p <= high; p++ {
		rule(plotLeft, y(p), plotRight, y(p), "#e2e2e2")
		text(plotLeft-8, y(p)+4, "end", strconv.FormatFloat(math.Pow10(int(p)), 'f', -1, 64))
	}
	step := (plotRight - plotLeft) / float64(len(outcomes))
	for i, o := range outcomes {
		x := plotLeft + (float64(i)+0.5)*step
		if o.queryError == nil {
			rule(x, y(power(o.Times.Hot)), x, y(power(o.times.Hot)), "#999")
			dot(x, y(power(o.times.Hot)), gsqldColor)
		}
		dot(x, y(power(o.Times.Hot)), duckDBColor)
		if step >= 20 || (i+1)%5 == 0 {
			text(x, plotFloor+20, "middle", strconv.Itoa(o.Query.Number))
		}
	}
	add("</svg>")
	return svg.String()
}
