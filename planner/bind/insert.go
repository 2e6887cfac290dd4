package bind

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

func (b dmlBinder) bindInsert(insert *sql.Insert) *Write {
	w := b.bindTarget(insert.Table, "INSERT")
	in := insertSource{Insert: insert, table: w.Table}
	in.resolveTargets()
	source := in.bindRows(b.queries)
	row, exprs := make([]expr.Expr, len(w.Table.Columns)), b.queries.newExprBinder("")
	for i, o := range source.Outputs {
		row[in.targets[i]] = o.Value
	}
	for i, c := range w.Table.Columns {
		if row[i] == nil {
			row[i] = exprs.bindDefault(c)
		}
	}
	w.projectNewRow(exprs.builder.ProjectHoisted(source.Root), row)
	if insert.OnConflict != nil {
		w.bindOnConflict(insert.OnConflict)
	}
	return w.bindReturning(insert.Returning)
}

// insertSource binds the column list and the rows of an INSERT.
type insertSource struct {
	*sql.Insert
	table *catalog.Table
	// targets has the index of the column that each source column is assigned to.
	targets []int
}

func (in *insertSource) resolveTargets() {
	if len(in.Columns) == 0 {
		in.targets = sliceutil.Indexes(len(in.table.Columns))
	}
	for _, name := range in.Columns {
		i := resolveColumnIndex(in.table, name)
		if slices.Contains(in.targets, i) {
			panic(binderr.At(name.Pos, sqlerr.DuplicateColumn, "column %q specified more than once", name.Name))
		}
		in.targets = append(in.targets, i)
	}
}

func (in *insertSource) getTarget(i int) catalog.Column { return in.table.Columns[in.targets[i]] }

// bindRows binds the source rows. Each cell of a plain VALUES takes its type from its own target column.
func (in *insertSource) bindRows(b queryBinder) build.Relation {
	q := in.Query
	if q == nil {
		return build.Relation{Root: b.stmt.plan.NewSingleRow()}
	}
	if list, ok := q.Body.(*sql.Values); ok && len(q.OrderBy) == 0 && q.Limit == nil && q.Offset == nil {
		list = b.expandStarsInValues(list)
		in.checkColumnCount(list.Rows[0])
		return b.stmt.plan.BuildValues(b.bindWith(q.With).bindValuesRows(list, func(exprs *exprBinder, i int, cell sql.Expr) expr.Expr {
			in.checkValue(i, cell)
			return exprs.bindColumnValue(in.getTarget(i), cell)
		}))
	}
	r := b.bindQuery(q)
	in.checkColumnCount(sliceutil.Map(r.Outputs, func(o build.Output) sql.Expr { return o.Syntax }))
	for i, o := range r.Outputs {
		in.checkValue(i, o.Syntax)
		r.Outputs[i].Value = b.stmt.coerceToColumn(in.getTarget(i), o.Value, o.Syntax)
	}
	return r
}

func (in *insertSource) checkValue(i int, value sql.Expr) {
	if !in.Overrides {
		checkAssignable(in.getTarget(i), value, "cannot insert a non-DEFAULT value into column %q")
	}
}

func (in *insertSource) checkColumnCount(values []sql.Expr) {
	if len(values) > len(in.targets) {
		panic(binderr.At(binderr.StartOf(values[len(in.targets)]), sqlerr.SyntaxError, "INSERT has more expressions than target columns"))
	}
	if len(values) < len(in.Columns) {
		panic(binderr.At(in.Columns[len(values)].Pos, sqlerr.SyntaxError, "INSERT has more target columns than expressions"))
	}
}
