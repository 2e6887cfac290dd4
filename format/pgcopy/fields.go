package pgcopy

import (
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// In the text format, a backslash before controlLetters[i] stands for controlBytes[i].
const (
	controlLetters = "bfnrtv"
	controlBytes   = "\b\f\n\r\t\v"
)

// fieldSplitter finds the fields of a row in COPY's text and CSV formats.
type fieldSplitter struct {
	*Options
	special *textscan.ByteFinder
}

func newFieldSplitter(o *Options) fieldSplitter {
	if o.Format == CSV {
		return fieldSplitter{o, textscan.NewByteFinder(o.delimiter, o.quote)}
	}
	return fieldSplitter{o, textscan.NewByteFinder(o.delimiter, '\\')}
}

// split appends the row's fields. One that is NULL keeps its text, for FORCE_NOT_NULL.
func (s fieldSplitter) split(row string, fields []textscan.Field) ([]textscan.Field, error) {
	for {
		end := s.special.FindNext(row, 0)
		f := textscan.Field{Text: row[:end], Null: row[:end] == s.null}
		if end < len(row) && row[end] != s.delimiter {
			var err error
			if s.Format == CSV {
				f, end, err = s.unquote(row)
			} else {
				f, end, err = s.unescape(row)
			}
			if err != nil {
				return nil, err
			}
		}
		if fields = append(fields, f); end == len(row) {
			return fields, nil
		}
		row = row[end+1:]
	}
}

// unquote reads the CSV field that row starts with. Quotes may open and close anywhere in it.
func (s fieldSplitter) unquote(row string) (f textscan.Field, end int, err error) {
	var text strings.Builder
	for {
		stop := s.special.FindNext(row, end)
		plain := row[end:stop]
		if stop == len(row) || row[stop] == s.delimiter {
			text.WriteString(plain)
			return textscan.Field{Text: text.String()}, stop, nil
		}
		content, size, closed := textscan.ReadQuoted(row[stop:], s.quote, s.escape)
		if !closed {
			return f, 0, formaterr.NewBadFormat("unterminated CSV quoted field")
		}
		if end = stop + size; stop == 0 && (end == len(row) || row[end] == s.delimiter) {
			return textscan.Field{Text: content}, end, nil
		}
		text.WriteString(plain)
		text.WriteString(content)
	}
}

// unescape reads the text field that row starts with.
func (s fieldSplitter) unescape(row string) (f textscan.Field, end int, err error) {
	for end = s.special.FindNext(row, 0); end < len(row) && row[end] == '\\'; {
		end = s.special.FindNext(row, end+2)
	}
	raw := row[:end]
	if raw == s.null {
		return textscan.Field{Text: raw, Null: true}, end, nil
	}
	text := make([]byte, 0, len(raw))
	for {
		plain, rest, _ := strings.Cut(raw, `\`)
		if text = append(text, plain...); rest == "" {
			f.Text = string(text)
			return f, end, pgcodec.CheckEncoding(f.Text)
		}
		c, size := decodeEscape(rest)
		text, raw = append(text, c), rest[size:]
	}
}

// decodeEscape reads what follows a backslash.
func decodeEscape(s string) (c byte, size int) {
	if value, n := parseLeadingDigits(s, 8, 3); n > 0 {
		return value, n
	}
	if s[0] == 'x' {
		if value, n := parseLeadingDigits(s[1:], 16, 2); n > 0 {
			return value, n + 1
		}
	}
	if i := strings.IndexByte(controlLetters, s[0]); i >= 0 {
		return controlBytes[i], 1
	}
	return s[0], 1
}

func parseLeadingDigits(s string, base, maxDigits int) (value byte, digits int) {
	for digits < min(maxDigits, len(s)) {
		digit, err := strconv.ParseUint(s[digits:digits+1], base, 8)
		if err != nil {
			break
		}
		value, digits = value*byte(base)+byte(digit), digits+1
	}
	return value, digits
}
