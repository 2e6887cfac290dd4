// Package pgjson validates, scans, normalizes and writes JSON as PostgreSQL's json and jsonb do.
//
// Package encoding/json/jsontext validates text. The scanner in scan.go then finds values in valid text
// without decoding or copying them, for the JSON operators and for read_json.
package pgjson

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func newSyntaxError(cause error) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").
		WithDetail("The parser says: %s.", strings.TrimPrefix(cause.Error(), "jsontext: "))
}

// Check fails with PostgreSQL's error unless text is one JSON value.
func Check(text string) error {
	if err := CheckSyntax([]byte(text)); err != nil {
		return newSyntaxError(err)
	}
	return nil
}

var lenientOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// CheckSyntax returns a *jsontext.SyntacticError unless data is one JSON value. As the type json does, it
// accepts duplicate keys and the escape of an unpaired surrogate.
func CheckSyntax(data []byte) error {
	if jsontext.Value(data).IsValid(lenientOptions) {
		return nil
	}
	return json.Unmarshal(data, new(jsontext.Value), lenientOptions)
}

// Unquote returns the text of a JSON string that passed Check.
func Unquote(quoted string) (string, error) {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	text, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		return "", newSyntaxError(err)
	}
	return rejectNUL(string(text))
}

func rejectNUL(text string) (string, error) {
	if strings.IndexByte(text, 0) >= 0 {
		return "", sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").WithDetail(`\u0000 cannot be converted to text.`)
	}
	return text, nil
}

// AppendQuoted appends text as a JSON string.
func AppendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // It fails only for invalid UTF-8, which no SQL text holds.
	return dst
}
