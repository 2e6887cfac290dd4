package csv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// countTitleLines counts the lines of a title above the table, which would be taken for the header. They are
// skipped only if they precede an unambiguous header, and are an error otherwise.
func countTitleLines(rows [][]textscan.Field, lines []int, skipped int) (int, error) {
	fieldCount, _ := findModalFieldCount(rows)
	isTitle := func(row []textscan.Field) bool {
		return row != nil && (len(row) != fieldCount || countNonBlank(row[1:]) == 0)
	}
	start := slices.IndexFunc(rows, func(row []textscan.Field) bool { return !isTitle(row) })
	if start == 0 && hasGroupHeaderRow(rows) {
		return 0, formaterr.NewBadFormat("the header seems to have two rows").
			WithHint("Pass skip => %d to take the names from the second, or skip => %d to read it as values.", skipped+lines[1]-1, skipped)
	}
	if start <= 0 || rows[start] == nil || len(rows[0]) > fieldCount {
		return 0, nil
	}
	// Two columns of which only the first has a name are a header, if numbers or dates follow.
	if len(rows[0]) == fieldCount && fieldCount == 2 && slices.ContainsFunc(rows[start], isTyped) {
		return 0, nil
	}
	hasOnlyTitleRows := !slices.ContainsFunc(rows[:start], func(row []textscan.Field) bool { return countNonBlank(row) > 1 })
	if hasOnlyTitleRows && isHeaderOf(rows[start], rows[start+1:]) {
		return lines[start-1], nil
	}
	return 0, formaterr.NewBadFormat("the table seems to start at line %d", skipped+lines[start]).
		WithDetail("That line has %d fields, and the first has a value in %d.", fieldCount, countNonBlank(rows[0])).
		WithHint("Pass skip => %d to start there, or skip => 0 and delim to read every line.", skipped+lines[start]-1)
}

// hasGroupHeaderRow reports whether the first row only labels groups of the columns that the second names.
func hasGroupHeaderRow(rows [][]textscan.Field) bool {
	return len(rows) > 2 && len(rows[1]) == len(rows[0]) && countNonBlank(rows[0]) < len(rows[0]) &&
		!slices.ContainsFunc(rows[0], isTyped) && isHeaderOf(rows[1], rows[2:])
}

// isHeaderOf reports whether a row is all names, one of which stands above numbers, dates or booleans.
func isHeaderOf(names []textscan.Field, rows [][]textscan.Field) bool {
	if countNonBlank(names) < len(names) || slices.ContainsFunc(names, isTyped) {
		return false
	}
	bodyColumns := make([]infer.TypeCandidates, len(names))
	for _, row := range rows {
		for i, f := range row[:min(len(row), len(names))] {
			addField(&bodyColumns[i], f)
		}
	}
	return slices.ContainsFunc(bodyColumns, func(c infer.TypeCandidates) bool { return c.GetFamily() != infer.TextShape })
}

func countNonBlank(row []textscan.Field) int {
	filled := 0
	for _, f := range row {
		if !textscan.IsBlank(f.Text) {
			filled++
		}
	}
	return filled
}

func summarizeField(f textscan.Field) *infer.TypeCandidates {
	if f.Null {
		return new(infer.TypeCandidates)
	}
	return infer.Summarize(f.Text)
}

func isTyped(f textscan.Field) bool {
	return summarizeField(f).IsTyped()
}

// inferHeader decides whether the first row has names, given the summary of the other rows. A row of
// nothing but text is taken to have them.
func inferHeader(first []textscan.Field, bodyColumns []infer.TypeCandidates) (bool, error) {
	var names, values, years int
	for i, f := range first {
		family := summarizeField(f).GetFamily()
		switch {
		case f.Null || textscan.IsBlank(f.Text):
		case bodyColumns[i].GetFamily() != infer.TextShape && family != bodyColumns[i].GetFamily():
			names++
		case isYear(f.Text):
			years++
		case isTyped(f):
			values++
		}
	}
	switch {
	case values == 0 && (years == 0 || names > 0):
		return true, nil
	case names == 0 && (values > 0 || years == 1):
		return false, nil
	default:
		return false, formaterr.NewBadFormat("cannot tell whether the first row is a header").WithHint("Pass header => true or header => false.")
	}
}

func isYear(s string) bool {
	n, err := strconv.Atoi(strings.TrimSpace(s))
	return err == nil && 1900 <= n && n <= 2100
}
