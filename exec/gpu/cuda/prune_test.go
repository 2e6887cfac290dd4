package cuda

import (
	"strings"
	"testing"
)

func TestOnlyReachableDeclarationsAreKept(t *testing.T) {
	parts := []struct {
		text   string
		needed bool
	}{
		{"#define TWICE(x) doubled(x)\n", true},
		{"// unused() stands only in a comment, with a {.\n", false},
		{"const int LIMIT = 3;\n", true},
		{"INLINE int later(int n);\n", true},
		{"INLINE int doubled(int n) { return 2 * n; }\n", true},
		{"INLINE int unused() {\n  return '}';\n}\n", false},
		{"struct alignas(16) Pair {\n  METHOD int sum() { return later(1); }  // unused\n};\n", true},
		{"template <class T> struct Idle { T at; };\n", false},
		{"template <class T>\nOUTLINE Pair first(T a,\n    T b) {\n#ifdef X\n  if (a) {}\n#endif\n\n  return {};\n}\n", true},
		{"INLINE Pair first() { return {}; }\n", true},
		{"template <class T> INLINE const T* first_of(T* p) { return unused(); }\n", false},
		{"INLINE int later(int n) { return n; }\n", true},
	}
	var source, expected strings.Builder
	for _, part := range parts {
		if source.WriteString(part.text); part.needed {
			expected.WriteString(part.text)
		}
	}
	if got := splitLibrary(source.String()).selectReachable("KERNEL(int, a) { first(1, 2); }"); got != expected.String() {
		t.Errorf("got\n%s\nwant\n%s", got, &expected)
	}
}
