package sqlerr

import "strings"

// Excerpt truncates data for quoting in a message, and makes it valid UTF-8 without NUL.
func Excerpt(data string) string {
	const limit = 100
	if len(data) > limit {
		data = strings.ToValidUTF8(data[:limit], "") + "..."
	}
	return strings.ReplaceAll(strings.ToValidUTF8(data, "\uFFFD"), "\x00", "\uFFFD")
}
