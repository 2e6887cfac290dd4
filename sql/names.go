package sql

import (
	"regexp"
	"strings"

	"github.com/gsqld/gsqld/column"
)

// listedNamePatterns matches a name, quoted or not, at the start of a list with the given separator.
var listedNamePatterns = map[byte]*regexp.Regexp{
	',': regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s,"][^\s,]*))\s*(,|$)`),
	'.': regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s."][^\s.]*))\s*(\.|$)`),
}

// SplitNames reads names that a string separates by commas or by dots, as search_path and regclass do.
// It reports whether the text is such a list.
func SplitNames(text string, separator byte) (names []string, ok bool) {
	for more := strings.TrimSpace(text) != ""; more; {
		match := listedNamePatterns[separator].FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		name := strings.ReplaceAll(match[1], `""`, `"`) + strings.Map(lowerASCII, match[2])
		names, text, more = append(names, column.TruncateName(name)), text[len(match[0]):], match[3] != ""
	}
	return names, true
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
