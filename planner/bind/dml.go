package bind

import (
	"cmp"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// Write is a bound INSERT, UPDATE or DELETE: one query, with a row for each row that is written. Its
// columns are, in this order:
//
//   - if Removes, the position of the old row, which a join may produce more than once, or NULL for a
//     row that ON CONFLICT inserts;
//   - if Adds, the new row, in exactly the table's types;
//   - the RETURNING list.
//
// The caller, which stores the rows, enforces the constraints.
type Write struct {
	*Result
	Table         *catalog.Table
	Removes, Adds bool
	Returning     []column.Field
	// Command is INSERT, UPDATE or DELETE.
	Command string
	// Arbiters are the keys of ON CONFLICT. The query has checked the new rows against the stored ones,
	// but not against each other.
	Arbiters []catalog.Key
	// MayNeedWiderScales is set if a new value may have more decimals than its unconstrained numeric column, for
	// which this query would fail. The caller finds out with a ScaleProbe.
	MayNeedWiderScales bool
}

// Change binds an INSERT, UPDATE or DELETE.
func Change(env Env, change sql.DML, params *Params) (_ *Write, err error) {
	defer sqlerr.Catch(&err)
	stmt := newStatement(env, params)
	bindWith := func(ctes []sql.CTE) dmlBinder { return dmlBinder{stmt, stmt.newQueryBinder().bindWith(ctes)} }
	switch change := change.(type) {
	case *sql.Insert:
		return bindWith(change.With).bindInsert(change), nil
	case *sql.Update:
		return bindWith(change.With).bindUpdate(change), nil
	default:
		deletion := change.(*sql.Delete)
		return bindWith(deletion.With).bindDelete(deletion), nil
	}
}

// dmlBinder binds an INSERT, UPDATE or DELETE.
type dmlBinder struct {
	stmt *statement
	// queries has the scope of the statement's CTEs.
	queries queryBinder
}

// bindTarget resolves the table that command writes, and starts its plan.
func (b dmlBinder) bindTarget(ref sql.TableRef, command string) *writeBuilder {
	stored, ok := b.stmt.relations.resolve(ref.Name).(*catalog.Table)
	if !ok {
		panic(sqlerr.Unsupported("writing to %q, which is not a table,", ref.Name).At(ref.Name.Pos))
	}
	b.stmt.relations.recordAccess(stored, command)
	columns := sliceutil.Map(b.stmt.plan.NewColumns(stored.Fields()), func(c *expr.Column) attribute { return attribute{name: c.Name, column: c} })
	target := newRangeVar(columns, sql.Alias{Name: cmp.Or(ref.Alias.Name, ref.Name.Name)})
	if ref.Alias.Name == "" {
		target.schema = cmp.Or(ref.Name.Schema, stored.Schema)
	}
	return &writeBuilder{Write: Write{Table: stored, Command: command}, target: target, exprs: b.queries.newExprBinder("", target)}
}

// bindTargetRows starts the plan of an UPDATE or a DELETE, with the rows that its FROM and WHERE select.
func (b dmlBinder) bindTargetRows(ref sql.TableRef, search sql.RowSelection, command string) *writeBuilder {
	w := b.bindTarget(ref, command)
	columns := sliceutil.Map(w.target.columns, func(a attribute) *expr.Column { return a.column })
	scan := &logical.Scan{Table: w.Table, Columns: columns, Indexes: sliceutil.Indexes(len(columns))}
	scan.Position = b.stmt.plan.NewBigintColumn("position")
	w.Removes, w.Root, w.Outputs = true, scan, []build.Output{{Name: "position", Value: scan.Position}}
	w.restoreTargetScales()
	if len(search.From) > 0 {
		from := b.queries.from().bindClause(search.From)
		w.Root = &logical.Join{Kind: logical.Inner, Left: w.Root, Right: from.root}
		w.exprs.scope.rangeVars = concatRangeVars(w.exprs.scope.rangeVars, from.rangeVars)
	}
	if search.Where != nil {
		w.Root = w.exprs.forClause("WHERE").bindFilter(w.Root, search.Where)
	}
	return w
}

func (b dmlBinder) bindDelete(deletion *sql.Delete) *Write {
	return b.bindTargetRows(deletion.Table, deletion.RowSelection, "DELETE").bindReturning(deletion.Returning)
}

func (b dmlBinder) bindUpdate(update *sql.Update) *Write {
	w := b.bindTargetRows(update.Table, update.RowSelection, "UPDATE")
	exprs := w.exprs.forClause("UPDATE")
	row := w.bindSetClause(exprs, update.Set)
	w.projectNewRow(exprs.builder.ProjectHoisted(w.Root), row)
	return w.bindReturning(update.Returning)
}

// writeBuilder accumulates the plan of a Write.
type writeBuilder struct {
	Write
	build.Relation
	// target has the row that RETURNING sees.
	target *rangeVar
	// exprs has the scope of target and of the tables that are joined to it.
	exprs *exprBinder
}

// bindSetClause binds assignments with exprs, and returns the target's new row. A multiple-column subquery is
// evaluated only for the rows that satisfy guard.
func (w *writeBuilder) bindSetClause(exprs *exprBinder, assignments []sql.Assignment, guard ...expr.Expr) []expr.Expr {
	row := make([]expr.Expr, len(w.Table.Columns))
	claimColumn := func(name sql.Ident, value sql.Expr) int {
		i := resolveColumnIndex(w.Table, name)
		if row[i] != nil {
			panic(sqlerr.New(sqlerr.SyntaxError, "multiple assignments to same column %q", name.Name))
		}
		checkAssignable(w.Table.Columns[i], value, "column %q can only be updated to DEFAULT")
		return i
	}
	for _, set := range exprs.scope.splitRowAssignments(assignments) {
		if set.Query == nil {
			i := claimColumn(set.Column, set.Value)
			row[i] = exprs.bindColumnValue(w.Table.Columns[i], set.Value)
			continue
		}
		// A single join ensures that all the values come from the same row.
		source := exprs.newSubqueryBinder().bindProjected(set.Query)
		checkValueCount(set, len(source.Outputs), set.Columns[0].Pos)
		w.Root = &logical.Join{Kind: logical.Single, Left: w.Root, Right: source.Root, Lateral: true, Conditions: guard}
		for n, o := range source.Outputs {
			i := claimColumn(set.Columns[n], nil)
			row[i] = exprs.stmt.coerceToColumn(w.Table.Columns[i], o.Value, o.Syntax)
		}
	}
	for i, old := range w.target.columns {
		if row[i] != nil {
			continue
		}
		if row[i] = old.column; exprs.stmt.widening.Original != nil {
			row[i] = exprs.stmt.convertNumeric(old.column, w.Table.Columns[i].Type)
		}
	}
	return row
}

// splitRowAssignments replaces each SET (a, b) = ROW(…) by one assignment per column.
func (s *nameScope) splitRowAssignments(assignments []sql.Assignment) (split []sql.Assignment) {
	for _, set := range assignments {
		if set.Row == nil {
			split = append(split, set)
			continue
		}
		fields := s.expandStarsInList(set.Row.Fields)
		checkValueCount(set, len(fields), set.Row.Position())
		for i, field := range fields {
			split = append(split, sql.Assignment{Column: set.Columns[i], Value: field})
		}
	}
	return split
}

func checkValueCount(set sql.Assignment, valueCount, pos int) {
	if valueCount != len(set.Columns) {
		panic(binderr.At(pos, sqlerr.SyntaxError, "number of columns does not match number of values"))
	}
}

// projectNewRow computes the new row over input, once, so that RETURNING sees the stored values.
func (w *writeBuilder) projectNewRow(input logical.Node, row []expr.Expr) {
	r := build.Relation{Root: input}
	for i, value := range row {
		r.Outputs = append(r.Outputs, build.Output{Name: w.Table.Columns[i].Name, Value: value})
	}
	r = r.WithColumns(w.exprs.builder.Plan.ProjectOutputs(r))
	for i, o := range r.Outputs {
		w.target.columns[i].column = o.Value.(*expr.Column)
	}
	w.Adds, w.Root, w.Outputs = true, r.Root, append(w.Outputs, r.Outputs...)
}

// bindReturning binds the RETURNING list, which may be empty, and completes the Write.
func (w *writeBuilder) bindReturning(returning []sql.Target) *Write {
	writtenCount, exprs := len(w.Outputs), w.exprs.forClause("RETURNING")
	if exprs.stmt.widening.Probe != nil {
		returning = nil
	}
	for _, target := range exprs.scope.expandStars(returning) {
		value := exprs.bind(target.Expr)
		w.Outputs = append(w.Outputs, build.Output{Name: exprs.stmt.outputNames.nameTarget(target), Value: value, Syntax: target.Expr})
	}
	if len(returning) > 0 && len(w.Outputs) == writtenCount {
		panic(sqlerr.New(sqlerr.SyntaxError, "RETURNING must have at least one column"))
	}
	if w.target.readCount > 0 {
		exprs.stmt.relations.recordAccess(w.Table, "SELECT")
	}
	w.Root = exprs.builder.ProjectHoisted(w.Root)
	w.Result = exprs.stmt.buildResult(w.Relation)
	w.Returning, w.MayNeedWiderScales = w.Fields[writtenCount:], exprs.stmt.mayNeedWiderScales
	return &w.Write
}

func resolveColumnIndex(t *catalog.Table, name sql.Ident) int {
	i := slices.IndexFunc(t.Columns, func(c catalog.Column) bool { return c.Name == name.Name })
	if i < 0 {
		panic(binderr.At(name.Pos, sqlerr.UndefinedColumn, "column %q of relation %q does not exist", name.Name, t.Name))
	}
	return i
}
