package web

import (
	"encoding/json/jsontext"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// jsonRowEncoder writes rows as arrays that hold PostgreSQL's text for each value, or null.
type jsonRowEncoder struct {
	writerContext
	text []byte
}

func (j *jsonRowEncoder) putColumns(prefix string, fields []column.Field) {
	columns := make([]map[string]string, len(fields))
	for i, field := range fields {
		columns[i] = map[string]string{"name": field.Name, "type": field.Type.String()}
	}
	j.putJSON(prefix, columns)
}

func (j *jsonRowEncoder) putRow(batch *column.Batch, row int) {
	j.putString("[")
	for i, vector := range batch.Columns {
		if i > 0 {
			j.putString(",")
		}
		if vector.IsNull(row) {
			j.putString("null")
			continue
		}
		j.text = pgcodec.AppendText(j.text[:0], vector.Value(row), j.session.Zone())
		j.pending, _ = jsontext.AppendQuote(j.pending, j.text) // The text of a value is valid UTF-8.
	}
	j.putString("]")
}

// documentWriter writes {"results": [{"columns", "rows", "tag"}, …], "notices", "settings", "error"} as rows arrive.
type documentWriter struct {
	jsonRowEncoder
	results, rows     int
	inRows, truncated bool
	notices           []diagnostic
	settings          map[string]string
}

func newDocumentWriter(e writerContext) resultWriter {
	e.putString(`{"results":[`)
	return &documentWriter{jsonRowEncoder: jsonRowEncoder{writerContext: e}}
}

// nextSeparator increments count and returns the separator that precedes that list element.
func nextSeparator(count *int) string {
	if *count++; *count > 1 {
		return ","
	}
	return ""
}

func (d *documentWriter) Columns(fields []column.Field) {
	d.putColumns(nextSeparator(&d.results)+`{"columns":`, fields)
	d.putString(`,"rows":[`)
	d.inRows, d.truncated, d.rows = true, false, 0
}

func (d *documentWriter) Rows(batch *column.Batch) (err error) {
	for row := 0; row < batch.Rows && err == nil; row++ {
		d.putString(nextSeparator(&d.rows))
		d.putRow(batch, row)
		err = d.flushIfFull()
	}
	return err
}

func (d *documentWriter) markTruncated() { d.truncated = true }

func (d *documentWriter) writeSettings(settings map[string]string) { d.settings = settings }

func (d *documentWriter) Complete(tag string) {
	switch {
	case d.inRows:
		if d.putString("]"); d.truncated {
			d.putString(`,"truncated":true`)
		}
		if tag != "" {
			d.putJSON(`,"tag":`, tag)
		}
	case tag != "":
		d.putJSON(nextSeparator(&d.results)+`{"tag":`, tag)
	default:
		return
	}
	d.putString("}")
	d.inRows = false
}

func (d *documentWriter) Notice(severity string, notice *sqlerr.Error) {
	d.notices = append(d.notices, newDiagnostic(severity, notice))
}

func (d *documentWriter) finish(err error) {
	d.Complete("")
	if d.putString("]"); len(d.notices) > 0 {
		d.putJSON(`,"notices":`, d.notices)
	}
	if d.settings != nil {
		d.putJSON(`,"settings":`, d.settings)
	}
	if err != nil {
		d.putJSON(`,"error":`, newDiagnostic("ERROR", err))
	}
	d.putString("}\n")
	d.end(err)
}
