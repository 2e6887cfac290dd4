package json

import (
	"encoding/json/jsontext"
	"errors"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/internal/pgjson"
)

// rawValue is a member's value as the line writes it. The zero value is null.
type rawValue string

func (v rawValue) isString() bool { return v != "" && v[0] == '"' }

// decodeText returns the content of a string, and any other value unchanged.
func (v rawValue) decodeText() (string, error) {
	switch {
	case !v.isString():
		return string(v), nil
	case strings.IndexByte(string(v), '\\') < 0:
		return string(v[1 : len(v)-1]), nil
	}
	// The syntax is valid, so the only error is an unpaired surrogate, which becomes U+FFFD.
	unquoted, _ := jsontext.AppendUnquote(nil, v)
	text := string(unquoted)
	return text, pgcodec.CheckEncoding(text)
}

// objectDecoder decodes lines of one JSON object each. It reuses its buffer from line to line.
type objectDecoder struct {
	// masked is a copy of the current line, for validation.
	masked []byte
	// encoding is that of the file, or nil for UTF-8.
	encoding encoding.Encoding
}

// forEachMember calls visit for the members of the object in line, in order. A blank line has none.
func (d *objectDecoder) forEachMember(line string, visit func(key string, value rawValue) error) error {
	if err := textscan.CheckEncoding(line, d.encoding); err != nil {
		return err
	}
	if line = strings.TrimSpace(line); line == "" {
		return nil
	}
	if line[0] != '{' {
		return newObjectError(nil)
	}
	d.masked = append(d.masked[:0], line...)
	maskNonFiniteNumbers(d.masked, line)
	if err := pgjson.CheckSyntax(d.masked); err != nil {
		return newObjectError(err)
	}
	for quotedKey, value := range pgjson.Members(line) {
		key, err := rawValue(quotedKey).decodeText()
		if err != nil {
			return err
		}
		if value == "null" {
			value = ""
		}
		if err := visit(key, rawValue(value)); err != nil {
			return err
		}
	}
	return nil
}

// newObjectError describes a line that is not one object. cause is the syntax error, or nil.
func newObjectError(cause error) error {
	err := formaterr.NewBadFormat("the line is not a JSON object").WithHint(`Write one object to a line. For an array, jq -c ".[]" does that.`)
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](cause); ok {
		return err.WithDetail("At byte %d: %v.", syntaxError.ByteOffset+1, syntaxError.Err)
	}
	return err
}

// maskNonFiniteNumbers overwrites NaN, Infinity and -Infinity outside strings, which Python's json module
// writes, with empty arrays of the same length. masked is a copy of line, and can then be validated.
func maskNonFiniteNumbers(masked []byte, line string) {
	if !strings.Contains(line, "NaN") && !strings.Contains(line, "Infinity") {
		return
	}
	for i := 0; i < len(line); i++ {
		if line[i] == '"' {
			i = pgjson.FindClosingQuote(line, i)
			continue
		}
		for _, token := range [...]string{"NaN", "Infinity", "-Infinity"} {
			if strings.HasPrefix(line[i:], token) {
				i += copy(masked[i:], "["+strings.Repeat(" ", len(token)-2)+"]") - 1
				break
			}
		}
	}
}
