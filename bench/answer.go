package main

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// Where DuckDB answers with a double, as it does for averages and quotients of decimals, a value may
// differ by the sum of these. The second is for gsqld's rounding of a quotient to 16 decimals, which
// a query may then turn into a percentage. Every other value must be equal.
const (
	relativeTolerance = 1e-12
	absoluteTolerance = 1e-14
)

// answer is DuckDB's result, with what is needed to accept any order of tied rows.
type answer struct {
	// Ties are the runs of rows that ORDER BY leaves in any order. A LIMIT may cut the last one.
	Ties  [][]row
	Count int
}

type row []cell

// cell is one of DuckDB's values, written as PostgreSQL would.
type cell struct {
	Text         string
	Null, Double bool
}

// check compares a result in PostgreSQL's text format, in which NULL is nil.
func (a *answer) check(got [][][]byte) error {
	if len(got) != a.Count {
		return fmt.Errorf("%d rows, want %d", len(got), a.Count)
	}
	var unmatched []row
	ties := a.Ties
	for i, cells := range got {
		if len(unmatched) == 0 {
			unmatched, ties = slices.Clone(ties[0]), ties[1:]
		}
		at := slices.IndexFunc(unmatched, func(want row) bool { return slices.EqualFunc(want, cells, cell.matches) })
		if at < 0 {
			return fmt.Errorf("row %d is %q, want %q", i+1, cells, unmatched[0])
		}
		unmatched[at] = unmatched[0]
		unmatched = unmatched[1:]
	}
	return nil
}

func (c cell) matches(got []byte) bool {
	switch {
	case c.Null || got == nil:
		return c.Null && got == nil
	case c.Double:
		want, _ := strconv.ParseFloat(c.Text, 64) // newCell wrote it
		value, err := strconv.ParseFloat(string(got), 64)
		return err == nil && math.Abs(value-want) <= relativeTolerance*math.Abs(want)+absoluteTolerance
	default:
		return c.Text == string(got)
	}
}

func (c cell) String() string { return c.Text }

func newRows(values [][]any) []row {
	rows := make([]row, len(values))
	for i := range rows {
		for _, value := range values[i] {
			rows[i] = append(rows[i], newCell(value))
		}
	}
	return rows
}

func newCell(value any) cell {
	switch v := value.(type) {
	case nil:
		return cell{Null: true}
	case float64:
		return cell{Text: fmt.Sprint(v), Double: true}
	case bool:
		return cell{Text: strconv.FormatBool(v)[:1]}
	case timestampValue:
		return cell{Text: v.Format("2006-01-02 15:04:05.999999")}
	case time.Time:
		return cell{Text: v.Format(time.DateOnly)}
	case duckdb.Decimal:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.Scale)), nil)
		return cell{Text: new(big.Rat).SetFrac(v.Value, unit).FloatString(int(v.Scale))}
	default:
		return cell{Text: fmt.Sprint(v)}
	}
}
