package pgcopy

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
)

// Writer writes PostgreSQL's formats.
type Writer struct {
	fields     []column.Field
	options    Options
	zone       *time.Location
	send       func([]byte) error
	forceQuote []bool
	// special has the bytes that need a backslash in text, or quotes in CSV.
	special [256]bool

	started    bool
	line, text []byte
}

// NewWriter returns a writer that calls send as PostgreSQL sends CopyData: once for each line, and in
// binary format with the header joined to what follows.
func NewWriter(fields []column.Field, options Options, zone *time.Location, send func([]byte) error) (*Writer, error) {
	forceQuote, err := markListedColumns(options.forceQuote, fields, fields)
	if err != nil {
		return nil, err
	}
	special := []byte{options.delimiter, options.quote, '\r', '\n'}
	if options.Format == Text {
		special = append([]byte(controlBytes), options.delimiter, '\\')
	}
	w := &Writer{fields: fields, options: options, zone: zone, send: send, forceQuote: forceQuote}
	for _, c := range special {
		w.special[c] = true
	}
	return w, nil
}

// Write sends a batch's rows.
func (w *Writer) Write(batch *column.Batch) error {
	err := w.writeHeaderOnce()
	for row := 0; row < batch.Rows && err == nil; row++ {
		if w.options.Format == Binary {
			w.appendBinaryRow(batch, row)
		} else {
			w.appendTextRow(batch, row, w.forceQuote)
		}
		err = w.flush()
	}
	return err
}

// Close sends whatever ends the data.
func (w *Writer) Close() error {
	if err := w.writeHeaderOnce(); err != nil || w.options.Format != Binary {
		return err
	}
	w.line = append(w.line, binaryTrailer...)
	return w.flush()
}

func (w *Writer) writeHeaderOnce() error {
	if w.started {
		return nil
	}
	w.started = true
	if w.options.Format == Binary {
		w.line = append(w.line, binaryHeader...)
	}
	if !w.options.header {
		return nil
	}
	names := &column.Batch{Rows: 1}
	for _, f := range w.fields {
		names.Columns = append(names.Columns, column.VectorOf(column.Text.Type(), column.TextValue(f.Name)))
	}
	w.appendTextRow(names, 0, make([]bool, len(w.fields)))
	return w.flush()
}

func (w *Writer) flush() error {
	line := w.line
	w.line = line[:0]
	return w.send(line)
}

func (w *Writer) appendBinaryRow(batch *column.Batch, row int) {
	w.line = binary.BigEndian.AppendUint16(w.line, uint16(len(batch.Columns)))
	for _, v := range batch.Columns {
		w.line = append(w.line, "\xff\xff\xff\xff"...) // the size of a NULL
		if start := len(w.line); !v.IsNull(row) {
			w.line = pgcodec.AppendBinary(w.line, v.Value(row))
			binary.BigEndian.PutUint32(w.line[start-4:], uint32(len(w.line)-start))
		}
	}
}

func (w *Writer) appendTextRow(batch *column.Batch, row int, forceQuote []bool) {
	for i, v := range batch.Columns {
		if i > 0 {
			w.line = append(w.line, w.options.delimiter)
		}
		if v.IsNull(row) {
			w.line = append(w.line, w.options.null...)
			continue
		}
		w.text = pgcodec.AppendVectorText(w.text[:0], v, row, w.zone)
		special := slices.ContainsFunc(w.text, func(c byte) bool { return w.special[c] })
		switch {
		case w.options.Format == Text && special:
			w.appendEscaped()
		case w.options.Format == CSV && (special || forceQuote[i] || w.isAmbiguousUnquoted()):
			w.appendQuoted()
		default:
			w.line = append(w.line, w.text...)
		}
	}
	w.line = append(w.line, '\n')
}

// isAmbiguousUnquoted reports whether the text, without quotes, would be read as NULL or as the end marker.
func (w *Writer) isAmbiguousUnquoted() bool {
	return string(w.text) == w.options.null || len(w.fields) == 1 && string(w.text) == `\.`
}

func (w *Writer) appendEscaped() {
	for _, c := range w.text {
		if w.special[c] {
			w.line = append(w.line, '\\')
			if i := strings.IndexByte(controlBytes, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		w.line = append(w.line, c)
	}
}

func (w *Writer) appendQuoted() {
	w.line = append(w.line, w.options.quote)
	for _, c := range w.text {
		if c == w.options.quote || c == w.options.escape {
			w.line = append(w.line, w.options.escape)
		}
		w.line = append(w.line, c)
	}
	w.line = append(w.line, w.options.quote)
}
