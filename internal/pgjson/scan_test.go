package pgjson

import (
	"slices"
	"testing"
)

func TestChildren(t *testing.T) {
	for text, expected := range map[string][]string{
		`"[a]"`:                           nil,
		` [ ] `:                           nil,
		`[1, [2, {"a": "]"}] ,"\\"]`:      {`1`, `[2, {"a": "]"}]`, `"\\"`},
		"{\"a\\\":,\"\n: null,\"\":{}}\t": {`"a\":,"`, `null`, `""`, `{}`},
	} {
		if err := Check(text); err != nil {
			t.Fatal(text, err)
		}
		if actual := slices.Collect(Children(text)); !slices.Equal(actual, expected) {
			t.Errorf("%s: got %q, expected %q", text, actual, expected)
		}
	}
}
