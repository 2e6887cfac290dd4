package plantest

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the plans to testdata instead of comparing them")

// CheckGoldenFile compares the lines that formatPlan returns for each query with the file at path, or
// rewrites the file under the flag -update. The file's records are separated by blank lines. Each has a
// comment and a query, a line of four dashes, and the expected lines.
func CheckGoldenFile(t *testing.T, path string, formatPlan func(query string) []string) {
	t.Helper()
	const separator = "\n----\n"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var records []string
	for record := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		query, expected, _ := strings.Cut(record+"\n", separator)
		query = strings.TrimSpace(query)
		actual := strings.Join(formatPlan(query), "\n") + "\n"
		if actual != expected && !*update {
			t.Errorf("%s\nactual:\n%sexpected:\n%s", query, actual, expected)
		}
		records = append(records, query+separator+actual)
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(records, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
