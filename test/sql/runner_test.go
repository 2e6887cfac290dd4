package sqltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

func load(text string) (*Script, error) {
	return Load(fstest.MapFS{"a.test": {Data: []byte(text)}}, "a.test")
}

// TestReplayReportsEveryFailure guards against a runner that passes whatever it is given.
func TestReplayReportsEveryFailure(t *testing.T) {
	var text string
	var want []int
	for _, record := range []struct {
		text  string
		fails bool
	}{
		{"query\nVALUES (2), (1)\n----\nint4\n1\n2", false},
		{"query ordered\nVALUES (2), (1)\n----\nint4\n1\n2", true},
		{"query\nSELECT 1\n----\nint8\n1", true},
		{"query\nSELECT 1", true},
		{"query\nSELECT 'NULL'\n----\ntext\nNULL", true},
		{"query\nSELECT 1.50\n----\nnumeric\n1.5", true},
		{"query approx\nSELECT 1.50\n----\nnumeric\n1.5", false},
		{"query approx\nSELECT 1.5000001\n----\nnumeric\n1.5", true},
		{"query error 22012\nSELECT 1 / 0", false},
		{"query error 22003\nSELECT 1 / 0", true},
		{"statement error 22012\nSELECT 1", true},
		{"statement ok\nSELECT 1 / 0", true},
	} {
		if record.fails {
			want = append(want, strings.Count(text, "\n")+1)
		}
		text += record.text + "\n\n"
	}
	script, err := load(text)
	if err != nil {
		t.Fatal(err)
	}
	failures := script.Replay(t.Context(), connect(t, testserver.Start(t, session.Config{})), CPU).Failures
	startsAtLine := func(failure string, line int) bool {
		return strings.HasPrefix(failure, fmt.Sprintf("a.test:%d:", line))
	}
	if !slices.EqualFunc(failures, want, startsAtLine) {
		t.Errorf("want failures at lines %v, got:\n%s", want, strings.Join(failures, "\n"))
	}
}

func TestLoadRejectsMalformedRecords(t *testing.T) {
	for _, text := range []string{"SELECT 1", "query", "query sorted\nSELECT 1", "statement\nSELECT 1", "query error\nSELECT 1", "include absent.sql"} {
		if _, err := load("# comment\n" + text); err == nil || !strings.HasPrefix(err.Error(), "a.test:2:") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
