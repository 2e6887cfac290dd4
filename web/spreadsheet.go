package web

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format"
)

const (
	// byteOrderMark is how Excel knows a CSV file to be UTF-8.
	byteOrderMark = "\uFEFF"
	// formulaPrefixes has the full-width forms too, which some East Asian editions convert.
	formulaPrefixes = "=+-@＝＋－＠"
)

// spreadsheetWriter writes CSV that is safe from formula injection. Every value except a number is quoted, so
// that a program that splits at semicolons cannot start a cell inside a value.
type spreadsheetWriter struct {
	writerContext
	text []byte
}

func newSpreadsheetWriter(e writerContext, fields []column.Field) (format.Writer, error) {
	s := &spreadsheetWriter{writerContext: e}
	s.putString(byteOrderMark)
	names := &column.Batch{Rows: 1}
	for _, field := range fields {
		names.Columns = append(names.Columns, column.VectorOf(column.Text.Type(), column.TextValue(field.Name)))
	}
	return s, s.Write(names)
}

func (s *spreadsheetWriter) Close() error { return nil }

func (s *spreadsheetWriter) Write(batch *column.Batch) (err error) {
	for row := 0; row < batch.Rows && err == nil; row++ {
		for i, vector := range batch.Columns {
			if i > 0 {
				s.putString(",")
			}
			if !vector.IsNull(row) {
				s.putValue(vector.Value(row))
			}
		}
		s.putString("\r\n")
		err = s.flushIfFull()
	}
	return err
}

func (s *spreadsheetWriter) putValue(value column.Value) {
	s.text = pgcodec.AppendText(s.text[:0], value, s.session.Zone())
	kind := value.Type.ID
	isNumber := kind.IsInteger() || kind == column.Numeric || kind == column.Float4 || kind == column.Float8
	if isNumber && string(s.text) != "-Infinity" {
		s.pending = append(s.pending, s.text...)
		return
	}
	s.putString(`"`)
	if first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(s.text, isIgnoredBeforeFormula)); strings.ContainsRune(formulaPrefixes, first) {
		s.putString("'")
	}
	s.pending = append(s.pending, bytes.ReplaceAll(s.text, []byte(`"`), []byte(`""`))...)
	s.putString(`"`)
}

// isIgnoredBeforeFormula reports whether a spreadsheet may skip r when it looks for a formula prefix.
func isIgnoredBeforeFormula(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }
