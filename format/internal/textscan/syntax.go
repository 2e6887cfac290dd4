package textscan

import "strings"

func IsLineBreak(c byte) bool { return c == '\n' || c == '\r' }

// GetLineEnding returns the line ending that s starts with, if any.
func GetLineEnding(s string) string {
	switch {
	case strings.HasPrefix(s, "\r\n"):
		return "\r\n"
	case s != "" && IsLineBreak(s[0]):
		return s[:1]
	default:
		return ""
	}
}

// IsEscape reports whether s[i], which is inside quotes, makes the next byte an ordinary one.
func IsEscape(s string, i int, quote, escape byte) bool {
	return s[i] == escape && i+1 < len(s) && (s[i+1] == quote || s[i+1] == escape)
}

// ReadQuoted returns the unescaped content of the quoted string at s[0], and its size with the quotes.
func ReadQuoted(s string, quote, escape byte) (content string, size int, closed bool) {
	var unescaped []byte
	from := 1
	for i := 1; i < len(s); i++ {
		switch {
		case IsEscape(s, i, quote, escape):
			unescaped = append(unescaped, s[from:i]...)
			i++
			from = i
		case s[i] == quote:
			return string(unescaped) + s[from:i], i + 1, true
		}
	}
	return "", len(s), false
}

func IsBlank(s string) bool { return strings.TrimSpace(s) == "" }

// lineBreakFinder finds CR and LF.
var lineBreakFinder = NewByteFinder('\r', '\n')

// FindLineBoundary is the BoundaryFunc for records that are single lines, with any line ending.
func FindLineBoundary(data string, atEOF bool) (Boundary, error) {
	end := lineBreakFinder.FindNext(data, 0)
	if end+1 >= len(data) && !atEOF { // An LF may follow a CR.
		return Boundary{}, nil
	}
	return Boundary{Text: data[:end], Size: end + len(GetLineEnding(data[end:]))}, nil
}
