package monitor

import (
	"regexp"
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// withheld replaces text that may contain a password.
const withheld = "<withheld>"

// passwordPrefix matches the keyword PASSWORD if a string literal can follow it, and MySQL's SET PASSWORD,
// which parses as the assignment of a setting. The group that matched ends after the keyword.
var passwordPrefix = regexp.MustCompile(`(?i)\b(?:(set\s+password\b\s*)|(password\b\s*)[^'$]*['$])`)

// RedactPassword truncates text, which must have been parsed, where a password can start.
func RedactPassword(text string) string {
	// The regular expression is slow, and gsql_queries may have megabytes of text.
	if !strings.Contains(strings.ToLower(text), "password") {
		return text
	}
	if groups := passwordPrefix.FindStringSubmatchIndex(text); groups != nil {
		return text[:max(groups[3], groups[5])] + withheld
	}
	return text
}

// SetText stores the text of the statement, which must have been parsed.
func (r *Record) SetText(text string) { r.text, r.unparsed = truncateText(text), false }

// WithholdText discards the text of the statement. A password can be anywhere in text that does not parse.
func (r *Record) WithholdText() { r.text, r.unparsed = withheld, true }

// setError stores the message of failure, unless it can quote text that was not parsed.
func (r *Record) setError(failure *sqlerr.Error) {
	switch code := failure.Code; {
	case !r.unparsed, code == sqlerr.QueryCanceled, code == sqlerr.AdminShutdown, code == sqlerr.OutOfMemory, code == sqlerr.ProgramLimitExceeded:
		r.Error = truncateText(failure.Message)
	default:
		r.Error = withheld
	}
}
