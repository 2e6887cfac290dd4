package sql

import (
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// The approximate memory in bytes that parsing and planning need per token and per byte of text.
	memoryPerToken, memoryPerByte = 400, 8
	maxTokens                     = 5_000_000
)

// EstimateMemoryBytes estimates the bytes that a text needs until it has run.
func EstimateMemoryBytes(text string) int64 {
	return memoryPerToken*int64(estimateMaxTokens(text)) + memoryPerByte*int64(len(text))
}

// CheckSize rejects text if it may have more than maxTokens tokens. Unlike the scanner, it does not allocate.
func CheckSize(text string) error {
	if len(text) > maxTokens && estimateMaxTokens(text) > maxTokens {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a query text can have at most %d words and symbols", maxTokens).
			WithHint("Send many rows with COPY, or in several statements.")
	}
	return nil
}

// estimateMaxTokens returns an upper bound on the tokens in text. Once the quoting state is uncertain, as
// after a comment or an escaped quote, it also counts the words inside quotes.
func estimateMaxTokens(text string) (count int) {
	quotingIsKnown := true
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i+1:]
		switch {
		case c <= ' ', isWordByte(c) && i > 0 && isWordByte(text[i-1]):
			continue
		case quotingIsKnown && (c == '\'' || c == '"'):
			length := strings.IndexByte(rest, c)
			if quotingIsKnown = length >= 0 && text[i+length] != '\\'; quotingIsKnown {
				i += length + 1
			}
		case c == '$':
			quotingIsKnown = quotingIsKnown && rest != "" && '0' <= rest[0] && rest[0] <= '9'
		case c == '#', c == '`', c == '-' && strings.HasPrefix(rest, "-"), c == '/' && strings.HasPrefix(rest, "*"):
			quotingIsKnown = false
		}
		count++
	}
	return count
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
