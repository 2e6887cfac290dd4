package bind

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// bindOnConflict joins the proposed rows of an INSERT, which w.target has so far, to the stored rows.
func (w *writeBuilder) bindOnConflict(clause *sql.OnConflict) {
	w.Arbiters = findArbiters(w.Table, clause)
	if clause.HasTarget() {
		w.exprs.stmt.relations.recordAccess(w.Table, "SELECT")
	}
	proposed := newRangeVar(w.target.columns, sql.Alias{Name: "excluded"})
	if len(clause.Set) == 0 {
		for _, key := range w.Arbiters {
			w.joinStoredRows(logical.Anti, proposed, key)
		}
		return
	}
	w.exprs.stmt.relations.recordAccess(w.Table, "UPDATE")
	stored := w.joinStoredRows(logical.Left, proposed, w.Arbiters[0])
	for i, c := range stored.Columns {
		w.target.columns[i].column = c
	}
	stored.Position = w.exprs.builder.Plan.NewBigintColumn("position")
	w.restoreTargetScales()
	isNew, exprs := fold.IsNull(stored.Position), w.exprs.forClause("UPDATE")
	exprs.scope.rangeVars = concatRangeVars(exprs.scope.rangeVars, []*rangeVar{proposed})
	if clause.Where != nil {
		condition := exprs.bindCondition(clause.Where, "WHERE")
		w.Root = build.Filter(exprs.builder.ProjectHoisted(w.Root), fold.If(isNew, expr.Bool(true), condition))
	}
	row := w.bindSetClause(exprs, clause.Set, fold.Not(isNew))
	for i, value := range row {
		row[i] = fold.If(isNew, proposed.columns[i].column, value)
	}
	w.Removes, w.Outputs = true, []build.Output{{Name: "position", Value: stored.Position}}
	w.projectNewRow(exprs.builder.ProjectHoisted(w.Root), row)
}

// joinStoredRows joins a scan of the table to the proposed rows by key, and returns the scan. A row that violates
// a constraint matches nothing, so that it proceeds as a new row and is rejected as one.
func (w *writeBuilder) joinStoredRows(kind logical.JoinKind, proposed *rangeVar, key catalog.Key) *logical.Scan {
	stored := w.exprs.builder.Plan.ScanTable(w.Table)
	conditions := sliceutil.Map(key.Columns, func(i int) expr.Expr {
		return w.exprs.builder.Funcs.Apply("=", 0, proposed.columns[i].column, stored.Columns[i])
	})
	w.Root = &logical.Join{Kind: kind, Left: w.Root, Right: stored, Conditions: append(conditions, w.bindConstraints(proposed, key)...)}
	return stored
}

// bindConstraints returns the NOT NULL and CHECK conditions for a proposed row whose key has no NULL.
func (w *writeBuilder) bindConstraints(proposed *rangeVar, key catalog.Key) (conditions []expr.Expr) {
	for i, c := range w.Table.Columns {
		if c.NotNull && !slices.Contains(key.Columns, i) {
			conditions = append(conditions, fold.Not(fold.IsNull(proposed.columns[i].column)))
		}
	}
	for _, c := range w.Table.Checks {
		exprs := w.exprs.stmt.newQueryBinder().newExprBinder("", proposed)
		condition := exprs.bindCheck(c)
		w.Root, conditions = exprs.builder.ProjectHoisted(w.Root), append(conditions, fold.Coalesce(condition, expr.Bool(true)))
	}
	return conditions
}

// findArbiters returns the key that clause names, or all of t's keys if it names none.
func findArbiters(t *catalog.Table, clause *sql.OnConflict) []catalog.Key {
	if !clause.HasTarget() {
		return t.Keys
	}
	columns := sliceutil.Map(clause.Columns, func(name sql.Ident) int { return resolveColumnIndex(t, name) })
	slices.Sort(columns)
	columns = slices.Compact(columns)
	for _, key := range t.Keys {
		isNamed := clause.Constraint != "" && key.Name == clause.Constraint && !key.IndexOnly
		if isNamed || slices.Equal(slices.Sorted(slices.Values(key.Columns)), columns) {
			return []catalog.Key{key}
		}
	}
	if clause.Constraint != "" {
		panic(sqlerr.New(sqlerr.UndefinedObject, "constraint %q for table %q does not exist", clause.Constraint, t.Name))
	}
	panic(sqlerr.New(sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
}
