package csv

import (
	"slices"
	"unsafe"

	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// findFooter returns the line number of the first of the last rowCount rows that are not blank.
func (d dialect) findFooter(r *textscan.Reader, rowCount int) (int, error) {
	var lines []int
	for reservedCount := 0; ; {
		records, err := r.ReadRecords(textscan.TaskRecords)
		if err != nil || len(records) == 0 {
			return append(lines, 0)[0], err
		}
		for _, rec := range records {
			if !d.isEmptyRow(rec.Text) {
				lines = append(lines, rec.Line)
			}
		}
		if added := cap(lines) - reservedCount; added > 0 {
			if err := r.Reservation.Grow(int64(added) * int64(unsafe.Sizeof(rowCount))); err != nil {
				return 0, err
			}
			reservedCount += added
		}
		lines = lines[max(len(lines)-rowCount, 0):]
	}
}

// checkTotalRow fails if the last row that has a number seems to be a total. The rows after it are notes.
// It consumes summary.
func checkTotalRow(r *textscan.Reader, summary rowSummary) error {
	hasNumber := func(f textscan.Field) bool { return summarizeField(f).HasNumbers() }
	index := len(summary.tail) - 1
	for index > 0 && !slices.ContainsFunc(summary.tail[index].fields, hasNumber) {
		index--
	}
	if index <= 0 {
		return nil
	}
	previous, candidate, footerRowCount := summary.tail[:index], summary.tail[index], len(summary.tail)-index
	addRows(summary.columns, previous)
	columns := make([]infer.ColumnTail, len(summary.columns))
	for i := range columns {
		getText := func(row splitRecord) string {
			if row.fields[i].Null {
				return ""
			}
			return row.fields[i].Text
		}
		columns[i] = infer.ColumnTail{Body: &summary.columns[i], Previous: sliceutil.Map(previous, getText), Last: getText(candidate)}
	}
	if !infer.IsTotalRow(columns, summary.rowCount-int64(footerRowCount)) {
		return nil
	}
	return r.WrapRecordError(formaterr.NewBadFormat("cannot tell whether a row is data or a total: it has the sum of the rows above it").
		WithHint("Pass skip_footer => 0 if it is data, or skip_footer => %d if it is a total.", footerRowCount), candidate.record)
}
