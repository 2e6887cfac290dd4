// Package json implements read_json: files with one JSON object per line, and a column per key.
package json

import (
	"context"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/filescan"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/lossless"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// keySummary summarizes the values of each key in some JSON lines, in order of first appearance.
type keySummary struct {
	// keys and the keys of indexByKey are results of schema.ShortenName.
	keys       []string
	indexByKey map[string]int
	candidates []infer.TypeCandidates
	rowCount   int64
}

func newKeySummary() *keySummary { return &keySummary{indexByKey: map[string]int{}} }

// findCandidates returns the summary for key, which is valid until the next call.
func (s *keySummary) findCandidates(key string) (*infer.TypeCandidates, error) {
	index, known := s.indexByKey[key]
	if !known {
		if index = len(s.keys); index == formaterr.MaxColumns {
			return nil, formaterr.NewTooManyColumns()
		}
		key = strings.Clone(key) // so as not to retain the read buffer
		s.indexByKey[key], s.keys, s.candidates = index, append(s.keys, key), append(s.candidates, infer.TypeCandidates{})
	}
	return &s.candidates[index], nil
}

// addMember lets a string be a date or a timestamp, but never a number.
func (s *keySummary) addMember(key string, value rawValue) error {
	candidates, err := s.findCandidates(schema.ShortenName(key))
	if err != nil {
		return err
	}
	text, err := value.decodeText()
	switch {
	case value == "NaN", value == "Infinity", value == "-Infinity":
		candidates.AddNonFiniteFloat()
	case !value.isString():
		candidates.AddValue(text)
	default:
		candidates.AddString(text)
	}
	return err
}

func (s *keySummary) merge(other *keySummary) error {
	for i, key := range other.keys {
		candidates, err := s.findCandidates(key)
		if err != nil {
			return err
		}
		candidates.Merge(&other.candidates[i])
	}
	s.rowCount += other.rowCount
	return nil
}

func (s *keySummary) inferFields() []column.Field {
	fields := make([]column.Field, len(s.keys))
	for i, name := range schema.NameColumns(s.keys) {
		fields[i] = column.Field{Name: name, Type: s.candidates[i].InferType(infer.NumberFormat{DecimalSeparator: '.'}, infer.UnknownOrder)}
	}
	return fields
}

// linesReader reads JSON lines files that share a schema.
type linesReader struct {
	*keySummary
	fields   []column.Field
	encoding encoding.Encoding
}

// Inspect gives every file a column for each key that any of them has.
func Inspect(ctx context.Context, r filescan.Request) (readers []filescan.FileReader, err error) {
	t := &linesReader{keySummary: newKeySummary()}
	for _, option := range r.Options {
		if option.Name != "encoding" {
			return nil, formaterr.NewUnknownOption(r.Function, option.Name)
		}
		if t.encoding, err = textscan.LookupEncoding(string(pgcodec.AppendText(nil, option.Value, time.UTC))); err != nil {
			return nil, err
		}
	}
	readers, err = r.InspectEach(ctx, func(f *files.File) (filescan.FileReader, error) {
		rowsBefore := t.rowCount
		err := t.summarizeFile(f)
		return filescan.NewSingleSplitReader(f.Input, nil, t.rowCount-rowsBefore, t.read), err
	})
	t.fields = t.inferFields()
	for i := range readers {
		readers[i].Fields = t.fields
	}
	return readers, err
}

func (t *linesReader) summarizeFile(f *files.File) error {
	r, err := textscan.OpenLines(f, t.encoding)
	if err != nil {
		return err
	}
	return textscan.MapRecords(f.Context, r, func(records []textscan.Record) (*keySummary, error) {
		decoder := objectDecoder{encoding: t.encoding}
		schema := newKeySummary()
		schema.rowCount = int64(len(records))
		for _, rec := range records {
			if err := decoder.forEachMember(rec.Text, schema.addMember); err != nil {
				return nil, r.WrapRecordError(err, rec)
			}
		}
		return schema, nil
	}, t.merge)
}

func (t *linesReader) read(ctx context.Context, f *files.File, projection []int, targets []column.Type, emit column.Emit) error {
	if targets != nil {
		return t.readForTargets(ctx, f, projection, targets, emit)
	}
	fields := sliceutil.Select(t.fields, projection)
	return t.readBatches(ctx, f, projection, fields, func(i int, _ rawValue, text string) (column.Value, error) {
		return infer.ParseValue(fields[i].Type, text)
	}, emit)
}

func (t *linesReader) readForTargets(ctx context.Context, f *files.File, projection []int, targets []column.Type, emit column.Emit) error {
	return t.readBatches(ctx, f, projection, schema.AsText(sliceutil.Select(t.fields, projection)), func(i int, value rawValue, text string) (column.Value, error) {
		if kind := targets[i].ID; kind == column.JSON || kind == column.JSONB {
			text = string(value) // A string keeps its quotes.
		}
		return lossless.ConvertText(targets[i], text)
	}, emit)
}

// readBatches emits the projected keys as fields. convert receives each value that is not null, with its
// index in fields and its decoded text.
func (t *linesReader) readBatches(
	ctx context.Context, f *files.File, projection []int, fields []column.Field,
	convert func(fieldIndex int, value rawValue, text string) (column.Value, error), emit column.Emit,
) error {
	r, err := textscan.OpenLines(f, t.encoding)
	if err != nil {
		return err
	}
	return textscan.MapRecords(ctx, r, func(records []textscan.Record) (*column.Batch, error) {
		decoder := objectDecoder{encoding: t.encoding}
		batch, row := schema.NewEmptyBatch(fields, len(records)), make([]rawValue, len(t.keys))
		setMember := func(key string, value rawValue) error {
			row[t.indexByKey[schema.ShortenName(key)]] = value
			return nil
		}
		for _, rec := range records {
			if textscan.IsBlank(rec.Text) {
				continue
			}
			clear(row)
			if err := decoder.forEachMember(rec.Text, setMember); err != nil {
				return nil, r.WrapRecordError(err, rec)
			}
			for i, keyIndex := range projection {
				value := column.Null(fields[i].Type)
				text, err := row[keyIndex].decodeText()
				if err == nil && row[keyIndex] != "" {
					value, err = convert(i, row[keyIndex], text)
				}
				if err != nil {
					return nil, r.WrapValueError(err, rec, fields[i].Name, text)
				}
				batch.Columns[i].Append(value)
			}
			batch.Rows++
		}
		return batch, nil
	}, emit)
}
