package sqltest

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	cellSeparator = " | "
	maxListedRows = 40 // a longer answer is kept as a hash
	tolerance     = 1e-12
)

// render writes a result as a script holds it: a heading of types, then the rows.
func (r *record) render(fields []pgconn.FieldDescription, rows [][][]byte, types *pgtype.Map) []string {
	heading := make([]string, len(fields))
	for i, field := range fields {
		heading[i] = fmt.Sprint("oid ", field.DataTypeOID)
		if t, ok := types.TypeForOID(field.DataTypeOID); ok {
			heading[i] = t.Name
		}
		if r.names {
			heading[i] = field.Name + " " + heading[i]
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, value := range row {
			cells[j] = renderCell(value)
		}
		lines[i] = strings.Join(cells, cellSeparator)
	}
	return append([]string{strings.Join(heading, cellSeparator)}, r.summarizeLines(lines)...)
}

func (r *record) summarizeLines(lines []string) []string {
	if !r.ordered {
		slices.Sort(lines)
	}
	if len(lines) <= maxListedRows {
		return lines
	}
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return []string{fmt.Sprintf("%d rows hashing to %x", len(lines), sum[:12]), "first: " + lines[0], "last: " + lines[len(lines)-1]}
}

// renderCell quotes the values that could be mistaken for NULL, for nothing or for other cells.
func renderCell(value []byte) string {
	if value == nil {
		return "NULL"
	}
	text := string(value)
	if text == "" || text == "NULL" || text != strings.TrimSpace(text) || strings.ContainsAny(text, "|\"\n\r\t") {
		return strconv.Quote(text)
	}
	return text
}

func (r *record) accepts(answer []string) bool {
	if !r.approx {
		return slices.Equal(r.body, answer)
	}
	return slices.EqualFunc(r.body, answer, func(want, got string) bool {
		return slices.EqualFunc(strings.Split(want, cellSeparator), strings.Split(got, cellSeparator), nearlyEqual)
	})
}

func nearlyEqual(want, got string) bool {
	x, errX := strconv.ParseFloat(want, 64)
	y, errY := strconv.ParseFloat(got, 64)
	return want == got || errX == nil && errY == nil && !math.IsInf(x, 0) && math.Abs(x-y) <= tolerance*math.Abs(x)
}
