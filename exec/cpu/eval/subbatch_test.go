package eval

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/gsqld/gsqld/column"
)

func TestShortSubstringDoesNotRetainItsArgument(t *testing.T) {
	argument := strings.Repeat("ab", 1000)
	out := column.VectorOf(column.Text.Type(), column.TextValue(argument[:3]))
	cloneSubstrings([]*column.Vector{column.VectorOf(out.Type, column.TextValue(argument))}, out)
	if result := out.Strings[0]; result != "aba" || unsafe.StringData(result) == unsafe.StringData(argument) {
		t.Errorf("got %q, expected a copy of \"aba\" that does not alias the argument", result)
	}
}
