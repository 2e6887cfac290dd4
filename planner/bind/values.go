package bind

import (
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// expandStarsInValues returns list with the stars in its rows expanded.
func (b queryBinder) expandStarsInValues(list *sql.Values) *sql.Values {
	expanded := &sql.Values{Rows: sliceutil.Map(list.Rows, b.outer.newInner("VALUES").expandStarsInList)}
	for i, row := range expanded.Rows {
		if len(row) != len(expanded.Rows[0]) {
			panic(binderr.At(binderr.StartOf(list.Rows[i][0]), sqlerr.SyntaxError, "VALUES lists must all be the same length"))
		}
	}
	return expanded
}

// bindValuesRows binds each cell of list with bindCell, which receives the cell's column index.
func (b queryBinder) bindValuesRows(list *sql.Values, bindCell func(*exprBinder, int, sql.Expr) expr.Expr) []build.ValuesRow {
	exprs := b.newExprBinder("VALUES")
	return sliceutil.Map(list.Rows, func(cells []sql.Expr) build.ValuesRow {
		row := build.ValuesRow{Cells: make([]expr.Expr, len(cells))}
		for i, cell := range cells {
			row.Cells[i] = bindCell(exprs, i, cell)
		}
		row.Hoisted, exprs.builder.Hoisted = exprs.builder.Hoisted, nil
		return row
	})
}

// bindValues binds list, converting each column to the common type of its cells.
func (b queryBinder) bindValues(list *sql.Values) build.Relation {
	list = b.expandStarsInValues(list)
	rows := b.bindValuesRows(list, func(exprs *exprBinder, _ int, cell sql.Expr) expr.Expr { return exprs.bind(cell) })
	for i := range list.Rows[0] {
		cells := sliceutil.Map(rows, func(row build.ValuesRow) expr.Expr { return row.Cells[i] })
		syntax := sliceutil.Map(list.Rows, func(row []sql.Expr) sql.Expr { return row[i] })
		for r, cell := range b.stmt.types.Unify("VALUES", cells, syntax) {
			rows[r].Cells[i] = cell
		}
	}
	return b.stmt.plan.BuildValues(rows)
}
