package csv

import (
	"context"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/filescan"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Inspect reads the whole of every file to infer the types: a sample would let a later value fail,
// or be rounded.
func Inspect(ctx context.Context, r filescan.Request) ([]filescan.FileReader, error) {
	options, err := parseOptions(r.Options)
	if err != nil {
		return nil, err
	}
	// Each file keeps a summary of each column, and a pattern may match any number of files.
	const columnSummaryBytes = 256
	reservation := r.Budget.NewReservation()
	defer reservation.Release()
	var tables []*fileLayout
	candidatesByName := map[string]infer.TypeCandidates{}
	readers, err := r.InspectEach(ctx, func(f *files.File) (filescan.FileReader, error) {
		t := &fileLayout{options: options}
		if err := t.inferLayout(f); err != nil {
			return filescan.FileReader{}, err
		}
		if err := reservation.Grow(int64(len(t.fields)) * columnSummaryBytes); err != nil {
			return filescan.FileReader{}, err
		}
		for i, field := range t.fields {
			merged := candidatesByName[field.Name]
			merged.Merge(&t.candidates[i])
			candidatesByName[field.Name] = merged
		}
		tables = append(tables, t)
		fields := t.fields
		if t.endsInDelimiter {
			fields = fields[:len(fields)-1]
		}
		return filescan.NewSingleSplitReader(f.Input, fields, t.rowCount, t.readBatches), nil
	})
	if err != nil {
		return nil, err
	}
	for i, t := range tables {
		if t.inferNotations(candidatesByName); t.allText || r.HasTargetTypes {
			continue
		}
		if err := t.inferTypes(); err != nil {
			return nil, err.WithWhere(`file "%s"`, readers[i].Input.Path)
		}
	}
	return readers, nil
}

// inferLayout finds the delimiter, the header and the footer, and summarizes the columns.
func (t *fileLayout) inferLayout(f *files.File) error {
	if t.footerRowCount > 0 {
		r, err := t.openRecords(f)
		if err != nil {
			return err
		}
		if t.footerLine, err = t.findFooter(r, t.footerRowCount); err != nil {
			return err
		}
	}
	r, firstRecord, err := t.openAtFirstRow(f)
	if err != nil {
		return err
	}
	first, err := t.split(firstRecord.Text, nil)
	if err != nil {
		return r.WrapRecordError(err, firstRecord)
	}
	t.fields = make([]column.Field, len(first))
	summary, err := t.summarizeRows(f.Context, r)
	if err != nil {
		return err
	}
	t.candidates, t.rowCount = slices.Clone(summary.columns), summary.rowCount
	addRows(t.candidates, summary.tail)
	if !t.hasHeaderOption {
		if t.header, err = inferHeader(first, t.candidates); err != nil {
			return r.WrapRecordError(err, firstRecord)
		}
	}
	if !t.header {
		addRow(t.candidates, first)
		summary.prepend(splitRecord{firstRecord, slices.Clone(first)})
		t.rowCount++
		clear(first)
	}
	if !t.hasFooterOption {
		if err := checkTotalRow(r, summary); err != nil {
			return err
		}
	}
	for i, name := range schema.NameColumns(sliceutil.Map(first, func(f textscan.Field) string { return f.Text })) {
		t.fields[i] = column.Field{Name: name, Type: column.Text.Type()}
	}
	last := len(first) - 1
	t.padded = t.header && !slices.ContainsFunc(first[1:], func(f textscan.Field) bool { return f.Quoted || !strings.HasPrefix(f.Text, " ") })
	t.endsInDelimiter = t.header && last > 0 && first[last].Null && t.candidates[last].IsEmpty()
	return nil
}

// inferNotations sets each column's number format and date order from its values in all the files.
func (t *fileLayout) inferNotations(candidatesByName map[string]infer.TypeCandidates) {
	for i, f := range t.fields {
		t.candidates[i] = candidatesByName[f.Name]
	}
	fileFormat, allowsComma := infer.InferNumberFormat(t.delimiter, t.candidates)
	for i := range t.candidates {
		format := fileFormat
		switch separator := t.candidates[i].FindProvenSeparator(); {
		case t.decimalSeparator != 0:
			format = infer.NumberFormat{DecimalSeparator: t.decimalSeparator}
		case separator == '.', separator == ',' && allowsComma:
			format = infer.NumberFormat{DecimalSeparator: separator}
		}
		t.numberFormats = append(t.numberFormats, format)
		t.dateOrders = append(t.dateOrders, t.candidates[i].InferDateOrder(t.dateOrder))
	}
}

// inferTypes sets each column's type. It rejects a column that has two valid readings.
func (t *fileLayout) inferTypes() *sqlerr.Error {
	for i := range t.candidates {
		if err := t.candidates[i].CheckAmbiguity(t.fields[i].Name, t.numberFormats[i], t.dateOrder); err != nil {
			return err
		}
		t.fields[i].Type = t.candidates[i].InferType(t.numberFormats[i], t.dateOrders[i])
	}
	return nil
}
