package mysql

import (
	"iter"
	"strings"
	"unicode"
)

// split yields the offset and the text of each statement, without the blanks and comments before it.
func split(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start, at := 0, 0; start < len(text); {
			length, ignored := token(text[at:])
			if ends := length == 0 || text[at] == ';'; ends && at > start && !yield(start, text[start:at]) {
				return
			} else if ends || ignored && at == start {
				start = at + length
			}
			at += length
		}
	}
}

// token returns the length of the quoted text, the comment or the byte that text starts with, and
// whether it means nothing.
func token(text string) (length int, ignored bool) {
	through := func(from int, end string) int {
		if at := strings.Index(text[from:], end); at >= 0 {
			return from + at + len(end)
		}
		return len(text)
	}
	switch {
	case text == "":
		return 0, true
	case text[0] == '#', strings.HasPrefix(text, "--") && (len(text) == 2 || text[2] <= ' '):
		return through(1, "\n"), true
	case strings.HasPrefix(text, "/*"):
		length = through(2, "*/")
		return length, strings.HasSuffix(text[2:length], "*/") && text[2] != '!' // MySQL runs what stands in /*! */.
	case text[0] == '`':
		return through(1, "`"), false
	case text[0] == '\'', text[0] == '"':
		for length = 1; length < len(text) && text[length] != text[0]; length++ {
			if text[length] == '\\' {
				length++
			}
		}
		return min(length+1, len(text)), false
	default:
		return 1, text[0] <= ' '
	}
}

func firstWord(statement string) string {
	return strings.ToLower(statement[:len(statement)-len(strings.TrimLeftFunc(statement, unicode.IsLetter))])
}
