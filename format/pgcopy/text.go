package pgcopy

import (
	"context"
	"io"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/format/schema"
)

// textParser is a COPY FROM in text or CSV format.
type textParser struct {
	*Reader
	records  *textscan.Reader
	splitter fieldSplitter
}

func (r *Reader) readText(ctx context.Context, in io.Reader, reservation *buffer.Reservation, emit column.Emit) error {
	parser := textParser{
		Reader:   r,
		records:  textscan.NewReader(textscan.DecodeToUTF8(in, r.options.encoding), r.describeSource(), newRowScanner(&r.options).findBoundary, reservation),
		splitter: newFieldSplitter(&r.options),
	}
	if r.options.header {
		if err := parser.readHeader(); err != nil {
			return err
		}
	}
	if err := textscan.MapRecords(ctx, parser.records, parser.parse, emit); err != nil || parser.records.AtEOF {
		return err
	}
	_, err := io.Copy(io.Discard, in) // what follows the end marker
	return err
}

func (l textParser) readHeader() error {
	records, err := l.records.ReadRecords(1)
	if err != nil {
		return err
	}
	header := textscan.Record{Line: 1}
	if len(records) > 0 {
		header = records[0]
	}
	if err = textscan.CheckDecoded(header.Text, l.options.encoding); err == nil && l.options.matchHeader {
		err = l.matchHeader(header.Text)
	}
	if err != nil {
		return l.records.WrapRecordError(err, header)
	}
	return nil
}

func (l textParser) matchHeader(header string) error {
	names, err := l.splitter.split(header, nil)
	if err != nil {
		return err
	}
	if len(names) != len(l.fields) {
		return formaterr.NewBadFormat("wrong number of fields in header line: got %d, expected %d", len(names), len(l.fields))
	}
	for i, name := range names {
		if name.Null || name.Text != l.fields[i].Name {
			return formaterr.NewBadFormat(`column name mismatch in header line field %d: got "%s", expected "%s"`, i+1, name.Text, l.fields[i].Name)
		}
	}
	return nil
}

func (l textParser) parse(records []textscan.Record) (*column.Batch, error) {
	batch := schema.NewEmptyBatch(l.fields, len(records))
	var fields []textscan.Field
	for _, rec := range records {
		err := textscan.CheckDecoded(rec.Text, l.options.encoding)
		if err != nil {
			return nil, l.records.WrapLineError(err, rec.Line)
		}
		if len(l.fields) > 0 || rec.Text != "" {
			if fields, err = l.splitter.split(rec.Text, fields[:0]); err != nil {
				return nil, l.records.WrapRecordError(err, rec)
			}
		}
		if err := l.appendRow(batch, rec, fields); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

func (l textParser) appendRow(batch *column.Batch, rec textscan.Record, fields []textscan.Field) error {
	if len(fields) > len(l.fields) {
		return l.records.WrapRecordError(formaterr.NewBadFormat("extra data after last expected column"), rec)
	}
	var violation error // reported only if the whole row can be read
	for i, v := range batch.Columns {
		if i == len(fields) {
			return l.records.WrapRecordError(formaterr.NewBadFormat(`missing data for column "%s"`, l.fields[i].Name), rec)
		}
		f := fields[i]
		if f.Null && !l.forceNotNull[i] || !f.Null && l.forceNull[i] && f.Text == l.options.null {
			if v.Append(column.Null(v.Type)); violation == nil {
				violation = l.checkNotNull(i)
			}
			continue
		}
		value, err := pgcodec.Parse(v.Type, f.Text, l.zone)
		if err != nil {
			return l.records.WrapValueError(err, rec, l.fields[i].Name, f.Text)
		}
		v.Append(value)
	}
	if violation != nil {
		return l.records.WrapRecordError(violation, rec)
	}
	batch.Rows++
	return nil
}
