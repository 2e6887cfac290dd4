package text

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// BenchmarkRegexp measures one batch of 256 rows.
func BenchmarkRegexp(b *testing.B) {
	const rowCount = 256
	const url = "https://www.example.org/articles/winter/2024?utm_source=mail&page=12"
	const logLine = `203.0.113.9 - ada [10/Oct/2024:13:55:36 +0000] "GET /articles/winter HTTP/1.1" 200 2326`
	prose := strings.Repeat("The quick brown fox jumps over the lazy dog.  ", 20)
	for _, c := range []struct {
		name, function string
		args           []string
		patternPerRow  bool
	}{
		{name: "test", function: "~", args: []string{url, `(shop|news)\.[a-z]+/\d{4}`}},
		{name: "test_without_table", function: "~", args: []string{prose, `o.{12}!`}},
		{name: "host", function: "regexp_replace", args: []string{url, `^https?://(?:www\.)?([^/]+)/.*$`, `\1`}},
		{name: "parameter", function: "substring", args: []string{url, `utm_source=([^&]*)`}},
		{name: "log_fields", function: "regexp_match", args: []string{logLine, `^(\S+) \S+ (\S+) \[([^]]+)\] "(\w+) (\S+) [^"]*" (\d+) (\d+)$`}},
		{name: "iteration", function: "regexp_match", args: []string{prose, `(\w+\W+)*`}},
		{name: "spaces", function: "regexp_replace", args: []string{prose, `\s+`, " ", "g"}},
		{name: "literal", function: "regexp_count", args: []string{prose, `lazy`}},
		{name: "prefix_without_match", function: "regexp_count", args: []string{prose, `lazy\d`}},
		{name: "pattern_per_row", function: "regexp_match", args: []string{url, `/(\w+)/(\d+)`}, patternPerRow: true},
	} {
		b.Run(c.name, func(b *testing.B) {
			var args []function.Arg
			var vectors []*column.Vector
			for i, value := range c.args {
				arg, vector := constant(column.TextValue(value)), column.NewVector(text.Type(), rowCount)
				for row := range rowCount {
					if vector.Strings[row] = value; i == 1 && c.patternPerRow {
						vector.Strings[row], arg.Const = fmt.Sprintf("%s|x%d", value, row), nil
					}
				}
				args, vectors = append(args, arg), append(vectors, vector)
			}
			f := build(b, c.function, args...)
			for b.Loop() {
				if err := f.Eval(vectors, column.NewVector(f.Result, rowCount)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
