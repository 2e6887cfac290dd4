package csv

import (
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// dialect reads CSV as spreadsheets and people write it. Unlike in COPY, a quote is special only
// at the start of a field, so 5" does not consume the next rows; any line ending is accepted; and no row
// marks the end.
type dialect struct {
	delimiter byte
	// quote is 0 if there is none.
	quote, escape byte
	// null is a spelling of NULL besides the empty field.
	null string
	// encoding is that of the file, or nil for UTF-8.
	encoding encoding.Encoding
}

func (d dialect) newBoundaryFunc() textscan.BoundaryFunc {
	special := textscan.NewByteFinder('\r', '\n', d.quote)
	return func(data string, atEOF bool) (textscan.Boundary, error) {
		lineBreakCount := 0
		for i := special.FindNext(data, 0); i < len(data); i = special.FindNext(data, i) {
			switch {
			case i+1 == len(data) && !atEOF:
				return textscan.Boundary{}, nil
			case textscan.IsLineBreak(data[i]):
				return textscan.Boundary{Text: data[:i], Size: i + len(textscan.GetLineEnding(data[i:])), InnerLineBreaks: lineBreakCount}, nil
			case !d.opensField(data, i):
				i++
				continue
			}
			content, size, closed := textscan.ReadQuoted(data[i:], d.quote, d.escape)
			if !closed && atEOF {
				return textscan.Boundary{}, formaterr.NewBadFormat("unterminated CSV quoted field").WithHint("If quotes are ordinary text in this file, pass quote => ''.")
			}
			i, lineBreakCount = i+size, lineBreakCount+strings.Count(content, "\n")
		}
		if !atEOF {
			return textscan.Boundary{}, nil
		}
		return textscan.Boundary{Text: data, Size: len(data), InnerLineBreaks: lineBreakCount}, nil
	}
}

// opensField reports whether row[i] is a quote with at most blanks between it and a field's start.
func (d dialect) opensField(row string, i int) bool {
	for i > 0 && row[i-1] == ' ' && d.delimiter != ' ' {
		i--
	}
	return d.quote != 0 && (i == 0 || row[i-1] == d.delimiter)
}

func (d dialect) skipSpaces(s string) string {
	for s != "" && s[0] == ' ' && d.delimiter != ' ' {
		s = s[1:]
	}
	return s
}

// split appends the row's fields.
func (d dialect) split(row string, fields []textscan.Field) ([]textscan.Field, error) {
	if err := textscan.CheckEncoding(row, d.encoding); err != nil {
		return nil, err
	}
	for len(fields) < formaterr.MaxColumns {
		var f textscan.Field
		if start := d.skipSpaces(row); start != "" && start[0] == d.quote {
			var err error
			if f, row, err = d.cutQuotedField(start); err != nil {
				return nil, err
			}
		} else {
			end := d.findDelimiter(row)
			f, row = textscan.Field{Text: row[:end], Null: end == 0 || row[:end] == d.null}, row[end:]
		}
		if fields = append(fields, f); row == "" {
			return fields, nil
		}
		row = row[1:]
	}
	return nil, formaterr.NewTooManyColumns()
}

// findDelimiter returns the index of the first delimiter in s, or len(s).
func (d dialect) findDelimiter(s string) int {
	if index := strings.IndexByte(s, d.delimiter); index >= 0 {
		return index
	}
	return len(s)
}

// cutQuotedField reads the field that opens with the quote at s[0]. If text follows the closing quote, as
// in `"A" is the factor`, the quotes belong to the value. That is an error where it more likely shows a
// stray quote, another escape character or another delimiter.
func (d dialect) cutQuotedField(s string) (f textscan.Field, rest string, err error) {
	content, size, _ := textscan.ReadQuoted(s, d.quote, d.escape)
	if rest = d.skipSpaces(s[size:]); rest == "" || rest[0] == d.delimiter {
		return textscan.Field{Text: content, Quoted: true}, rest, nil
	}
	end := size + d.findDelimiter(s[size:])
	hasUnpairedQuote := strings.Count(s[size:end], s[:1])%2 == 1
	if hasUnpairedQuote || strings.ContainsAny(content, "\r\n") || strings.HasSuffix(content, `\`) {
		return f, "", formaterr.NewBadFormat("text follows the closing quote of a field").WithHint(
			`Double any quote inside a quoted field, or pass delim, escape => '\' or quote => ''.`)
	}
	return textscan.Field{Text: s[:end], Quoted: true}, s[end:], nil
}

// isEmptyRow reports whether a row has only delimiters and blanks, as a spreadsheet saves a blank row.
func (d dialect) isEmptyRow(row string) bool {
	return !strings.ContainsFunc(row, func(r rune) bool { return r != rune(d.delimiter) && !unicode.IsSpace(r) })
}

// sampleRows splits the first rows of a file, leaving out blank ones. One that cannot be split is nil.
func (d dialect) sampleRows(sample string) (rows [][]textscan.Field, lines []int) {
	const maxSampleRows = 100
	reader := textscan.NewStringReader(strings.ToValidUTF8(sample, "?"), d.newBoundaryFunc())
	records, _ := reader.ReadRecords(maxSampleRows) // the head may end inside quotes
	for _, rec := range records {
		if !d.isEmptyRow(rec.Text) {
			fields, _ := d.split(rec.Text, nil)
			rows, lines = append(rows, fields), append(lines, rec.Line)
		}
	}
	return rows, lines
}

// findModalFieldCount returns the most frequent field count above one, and the fraction of rows that have it.
func findModalFieldCount(rows [][]textscan.Field) (fieldCount int, fraction float64) {
	rowCountByWidth := map[int]int{}
	for _, row := range rows {
		if len(row) > 1 {
			if rowCountByWidth[len(row)]++; rowCountByWidth[len(row)] > rowCountByWidth[fieldCount] {
				fieldCount = len(row)
			}
		}
	}
	return fieldCount, float64(rowCountByWidth[fieldCount]) / float64(max(len(rows), 1))
}

// inferDelimiter returns the delimiter that gives most rows the same number of fields. The comma loses a
// tie, since it is the likeliest to be part of the values.
func (d dialect) inferDelimiter(sample string) byte {
	best, bestFraction := byte(','), 0.0
	for _, d.delimiter = range []byte("\t;|,") {
		rows, _ := d.sampleRows(sample)
		fieldCount, fraction := findModalFieldCount(rows)
		if fraction > bestFraction && (fraction > 0.25 || len(rows[0]) == fieldCount) && d.delimiter != d.quote {
			best, bestFraction = d.delimiter, fraction
		}
	}
	return best
}
