package textscan

import (
	"io"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestErrorNamesTheDeclaredEncoding(t *testing.T) {
	for _, name := range []string{"windows-1252", "Shift_JIS", "US-ASCII"} {
		declared, err := LookupEncoding(name)
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := io.ReadAll(DecodeToUTF8(strings.NewReader("\x81,2"), declared))
		if err != nil {
			t.Fatal(err)
		}
		actual := sqlerr.From(CheckEncoding(string(decoded), declared))
		if expected := `invalid byte sequence for encoding "` + name + `"`; actual.Message != expected || strings.Contains(actual.Hint, "1252") {
			t.Errorf("got %q with the hint %q, expected %q", actual.Message, actual.Hint, expected)
		}
	}
}
