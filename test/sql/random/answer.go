package random

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// Query is one step of a run.
type Query struct {
	SQL string
	// Setup marks statements that make the tables anew.
	Setup bool `json:",omitempty"`
	// Ordered says that the order of the rows counts, and Inexact that the last column's last digits do not.
	Ordered bool `json:",omitempty"`
	Inexact bool `json:",omitempty"`
	// MayFail allows an error as the right answer, and CPUOnly allows the GPU engine to refuse.
	MayFail bool `json:",omitempty"`
	CPUOnly bool `json:",omitempty"`
}

const queriesPerSetup = 250

// Queries yields count queries, with new tables every so often. Fewer are a prefix of more.
func Queries(seed uint64, count int) iter.Seq[Query] {
	return func(yield func(Query) bool) {
		for i := range count {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(i)))}
			if i%queriesPerSetup == 0 && !yield(Query{SQL: g.setup(), Setup: true}) || !yield(g.next()) {
				return
			}
		}
	}
}

// Answer is a query's columns and rows, or its error.
type Answer struct {
	Types []uint32   `json:",omitempty"`
	Rows  [][]string `json:",omitempty"`

	Code    string `json:",omitempty"`
	Message string `json:",omitempty"`
}

// Ask runs q. The error is for a connection that is lost.
func Ask(ctx context.Context, conn *pgconn.PgConn, q Query) (a Answer, err error) {
	if q.Setup {
		err = conn.Exec(ctx, q.SQL).Close()
	} else {
		reader := conn.ExecParams(ctx, q.SQL, nil, nil, nil, nil)
		for _, field := range reader.FieldDescriptions() {
			a.Types = append(a.Types, field.DataTypeOID)
		}
		for reader.NextRow() {
			row := make([]string, len(a.Types))
			for i, cell := range reader.Values() {
				row[i] = canonical(cell, a.Types[i])
			}
			a.Rows = append(a.Rows, row)
		}
		_, err = reader.Close()
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return Answer{Code: failure.Code, Message: failure.Message}, nil
	}
	if !q.Ordered {
		slices.SortFunc(a.Rows, q.compareRows)
	}
	return a, err
}

// canonical drops what two right answers may differ in: a numeric's scale, and the sign of a zero
// that stands for its equal.
func canonical(cell []byte, oid uint32) string {
	switch text := string(cell); {
	case cell == nil:
		return "NULL"
	case oid == pgtype.TextOID:
		return strconv.Quote(text)
	case oid == pgtype.NumericOID && strings.Contains(text, "."):
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	case text == "-0":
		return "0"
	default:
		return text
	}
}

// split returns the exact cells of a row, and the value of the inexact one. That is NaN for NULL.
func (q Query) split(row []string) (exact []string, inexact float64) {
	if !q.Inexact {
		return row, 0
	}
	inexact, err := strconv.ParseFloat(row[len(row)-1], 64)
	if err != nil || math.IsNaN(inexact) {
		return row, math.NaN()
	}
	return row[:len(row)-1], inexact
}

func (q Query) compareRows(a, b []string) int {
	exactA, inexactA := q.split(a)
	exactB, inexactB := q.split(b)
	return cmp.Or(slices.Compare(exactA, exactB), cmp.Compare(inexactA, inexactB))
}

func (q Query) sameRow(a, b []string) bool {
	const tolerance = 1e-11
	exactA, inexactA := q.split(a)
	exactB, inexactB := q.split(b)
	return slices.Equal(a, b) || slices.Equal(exactA, exactB) && math.Abs(inexactA-inexactB) <= tolerance*max(math.Abs(inexactA), 1)
}

// Difference describes how got differs from the right answer, or is empty.
func (q Query) Difference(got, want Answer) string {
	switch {
	case got.Code != want.Code, want.Code != "" && !q.MayFail:
		return fmt.Sprintf("got error %q %s, want error %q %s", got.Code, got.Message, want.Code, want.Message)
	case !slices.Equal(got.Types, want.Types):
		return fmt.Sprintf("got the types %v, want %v", got.Types, want.Types)
	}
	for i := range max(len(got.Rows), len(want.Rows)) {
		if i >= min(len(got.Rows), len(want.Rows)) || !q.sameRow(got.Rows[i], want.Rows[i]) {
			from := func(rows [][]string) [][]string { return rows[i:min(i+2, len(rows))] }
			return fmt.Sprintf("got %d rows, want %d; from row %d on, got %v, want %v", len(got.Rows), len(want.Rows), i, from(got.Rows), from(want.Rows))
		}
	}
	return ""
}
