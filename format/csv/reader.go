// Package csv implements read_csv: files whose delimiter, header, footer and types are inferred.
//
// Inspect reads every row, since a sample would let a later value fail or be rounded. Input that has two
// valid readings is an error that names the option to pass. Package pgcopy has the CSV format of COPY.
package csv

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// fileLayout is a CSV file whose layout and types are known.
type fileLayout struct {
	options
	fields []column.Field
	// candidates, numberFormats and dateOrders have an entry for each field.
	candidates    []infer.TypeCandidates
	numberFormats []infer.NumberFormat
	dateOrders    []infer.DateOrder
	rowCount      int64
	// padded is set if the header has a blank after each delimiter, which is then no part of a value.
	padded bool
	// endsInDelimiter is set if the last column has neither a name nor a value, and so is left out.
	endsInDelimiter bool
	// footerLine is where the rows stop, or 0.
	footerLine int
}

// openAtFirstRow opens the file and reads its first row that is not blank.
func (t *fileLayout) openAtFirstRow(f *files.File) (*textscan.Reader, textscan.Record, error) {
	r, err := t.openRecords(f)
	if err != nil {
		return nil, textscan.Record{}, err
	}
	r.StopLine = t.footerLine
	if !t.hasSkipOption {
		rows, lines := t.sampleRows(r.SampleLines())
		title, err := countTitleLines(rows, lines, r.LineCount)
		if err != nil {
			return nil, textscan.Record{}, r.WrapLineError(err, r.LineCount+lines[0])
		}
		if err := r.SkipToLine(r.LineCount + title); err != nil {
			return nil, textscan.Record{}, err
		}
	}
	for {
		switch records, err := r.ReadRecords(1); {
		case err != nil:
			return nil, textscan.Record{}, err
		case len(records) == 0:
			return nil, textscan.Record{}, formaterr.NewBadFormat(`file "%s" has no rows`, f.Path)
		case !textscan.IsBlank(records[0].Text) && (t.keepEmpty || !t.isEmptyRow(records[0].Text)):
			return r, records[0], nil
		}
	}
}

// forEachRow splits the records. A blank line is a row only in a file of one column.
func (t *fileLayout) forEachRow(r *textscan.Reader, records []textscan.Record, visit func(textscan.Record, []textscan.Field) error) (err error) {
	var fields []textscan.Field
	for _, rec := range records {
		fields, err = t.split(rec.Text, fields[:0])
		switch {
		case err != nil:
			return r.WrapRecordError(err, rec)
		case len(t.fields) > 1 && !t.keepEmpty && t.isEmptyRow(rec.Text):
		case len(fields) == len(t.fields):
			if err := visit(rec, fields); err != nil {
				return err
			}
		case !textscan.IsBlank(rec.Text):
			return r.WrapRecordError(formaterr.NewBadFormat("row has %d fields, but the first has %d", len(fields), len(t.fields)).
				WithDetail("The delimiter is %q.", t.delimiter).
				WithHint("Quote any value that holds the delimiter, or pass delim, skip or skip_footer."), rec)
		}
	}
	return nil
}

// readBatches emits the projected columns with their inferred types or, unless targets is nil, as text
// for columns of those types.
func (t *fileLayout) readBatches(ctx context.Context, f *files.File, projection []int, targets []column.Type, emit column.Emit) error {
	r, first, err := t.openAtFirstRow(f)
	if err != nil {
		return err
	}
	parse := func(records []textscan.Record) (*column.Batch, error) {
		batch := schema.NewEmptyBatch(sliceutil.Select(t.fields, projection), len(records))
		return batch, t.forEachRow(r, records, func(rec textscan.Record, fields []textscan.Field) (err error) {
			for i, index := range projection {
				var value column.Value
				if targets == nil {
					value, err = t.parseField(index, fields[index])
				} else {
					value, err = t.convertField(index, fields[index], targets[i])
				}
				if err != nil {
					return r.WrapValueError(err, rec, t.fields[index].Name, fields[index].Text)
				}
				batch.Columns[i].Append(value)
			}
			batch.Rows++
			return nil
		})
	}
	if !t.header {
		batch, err := parse([]textscan.Record{first})
		if err != nil {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return textscan.MapRecords(ctx, r, parse, emit)
}
