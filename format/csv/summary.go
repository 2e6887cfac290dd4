package csv

import (
	"context"
	"math"
	"slices"

	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// maxTailRows suffices for a total row, a few notes after it, and the rows that show a sequence before it.
const maxTailRows = 6

// splitRecord is a record with its fields.
type splitRecord struct {
	record textscan.Record
	fields []textscan.Field
}

// rowSummary describes consecutive rows.
type rowSummary struct {
	rowCount int64
	// tail has the last maxTailRows rows that are not blank, which may include a total. columns summarizes the others.
	tail    []splitRecord
	columns []infer.TypeCandidates
}

func addField(candidates *infer.TypeCandidates, f textscan.Field) {
	if !f.Null {
		candidates.AddValue(f.Text)
	}
}

func addRow(columns []infer.TypeCandidates, row []textscan.Field) {
	for i, f := range row {
		addField(&columns[i], f)
	}
}

func addRows(columns []infer.TypeCandidates, rows []splitRecord) {
	for _, row := range rows {
		addRow(columns, row.fields)
	}
}

// setTail keeps the last maxTailRows of rows, and summarizes the others.
func (s *rowSummary) setTail(rows []splitRecord) {
	excess := max(len(rows)-maxTailRows, 0)
	addRows(s.columns, rows[:excess])
	s.tail = slices.Delete(rows, 0, excess)
}

// prepend adds a row that precedes all others.
func (s *rowSummary) prepend(row splitRecord) {
	s.rowCount++
	s.setTail(slices.Insert(s.tail, 0, row))
}

// summarizeRows reads the remaining records of r.
func (t *fileLayout) summarizeRows(ctx context.Context, r *textscan.Reader) (rowSummary, error) {
	summarizeRecords := func(records []textscan.Record) (rowSummary, error) {
		summary := rowSummary{columns: make([]infer.TypeCandidates, len(t.fields))}
		tailLine := math.MaxInt
		for i, tailCount := len(records)-1, 0; i >= 0 && tailCount < maxTailRows; i-- {
			if !t.isEmptyRow(records[i].Text) {
				tailLine, tailCount = records[i].Line, tailCount+1
			}
		}
		err := t.forEachRow(r, records, func(rec textscan.Record, fields []textscan.Field) error {
			if summary.rowCount++; rec.Line >= tailLine && !t.isEmptyRow(rec.Text) {
				summary.tail = append(summary.tail, splitRecord{rec, slices.Clone(fields)})
			} else {
				addRow(summary.columns, fields)
			}
			return nil
		})
		return summary, err
	}
	total := rowSummary{columns: make([]infer.TypeCandidates, len(t.fields))}
	err := textscan.MapRecords(ctx, r, summarizeRecords, func(summary rowSummary) error {
		for i := range summary.columns {
			total.columns[i].Merge(&summary.columns[i])
		}
		total.rowCount += summary.rowCount
		total.setTail(append(total.tail, summary.tail...))
		return nil
	})
	return total, err
}
