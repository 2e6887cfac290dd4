package json_test

import (
	"testing"

	"github.com/gsqld/gsqld/format/internal/formattest"
)

func TestReadJSON(t *testing.T) {
	for content, expected := range map[string]string{
		`{"a": 1, "b": "x\"é"}` + "\r\n\n" + `{"c":true,"a":2.5,"b":null}`:     `a:numeric b:text c:bool 1.0|x"é|~;2.5|~|t;`,
		`{"zip": "12", "day": "2024-01-31", "at": "2024-01-31T01:00:00Z"}`:     "zip:text day:date at:timestamptz 12|2024-01-31|2024-01-31 01:00:00+00;",
		`{"a" : {"b": [1, "}"]} , "e": "", "f": 1E2}` + "\n{}":                 `a:text e:text f:float8 {"b": [1, "}"]}||100;~|~|~;`,
		`{"a": 1}` + "\n" + `{"a": "x"}`:                                       "a:text 1;x;",
		`{"a": 1}` + "\n" + `{"a": `:                                           `22P04 file "f", line 2: "{"a": "`,
		`{"a": "\u0000"}`:                                                      `22021 file "f", line 1: "{"a": "\u0000"}"`,
		`{"a": NaN, "b": "\"NaN", "c": [Infinity]}` + "\n" + `{"a":-Infinity}`: `a:float8 b:text c:text NaN|"NaN|[Infinity];-Infinity|~|~;`,
		`{"a": 1NaN}`:       `22P04 file "f", line 1: "{"a": 1NaN}"`,
		`{NaN: 1}`:          `22P04 file "f", line 1: "{NaN: 1}"`,
		`{"a": 1} {"a": 2}`: `22P04 file "f", line 1: "{"a": 1} {"a": 2}"`,
		`{"a": 1,}`:         `22P04 file "f", line 1: "{"a": 1,}"`,
		`{"a": 1, "a": 2}`:  "a:int8 2;",
		`[1]`:               `22P04 file "f", line 1: "[1]"`,
		"":                  "22P04",
	} {
		if actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_json", formattest.NewImportDir(t, content)), ""); actual != expected {
			t.Errorf("%s: got %s, expected %s", content, actual, expected)
		}
	}
}
