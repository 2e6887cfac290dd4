package bind

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// Violations binds a query over rows, which have a table's columns. It returns those that violate one of checks,
// each followed by the index of the first that it violates.
func Violations(env Env, rows *catalog.VirtualTable, checks []catalog.Check) (_ *Result, err error) {
	defer sqlerr.Catch(&err)
	stmt := newStatement(env, nil)
	r := stmt.plan.ScanVirtual(rows)
	queries := stmt.newQueryBinder()
	exprs := queries.newExprBinder("", queries.from().newFromItem(r, sql.Alias{}).rangeVars...)
	failed := fold.Int4(-1)
	for i, c := range slices.Backward(checks) {
		failed = fold.If(fold.Not(exprs.bindCheck(c)), fold.Int4(int32(i)), failed)
	}
	r = build.Relation{Root: exprs.builder.ProjectHoisted(r.Root), Outputs: append(r.Outputs, build.Output{Name: "check", Value: failed})}
	r = r.WithColumns(stmt.plan.ProjectOutputs(r))
	r.Root = build.Filter(r.Root, stmt.funcs.Apply(">=", 0, r.Outputs[len(r.Outputs)-1].Value, fold.Int4(0)))
	return stmt.buildResult(r), nil
}

// AllRows binds a query of all columns of t, for the server's own use. It records no access.
func AllRows(env Env, t *catalog.Table) *Result {
	stmt := newStatement(env, nil)
	return stmt.buildResult(build.NewRelation(stmt.plan.ScanTable(t)))
}

// CheckColumns validates the constraint c of t. It returns the index of the column that is named at each position
// of c's text.
func CheckColumns(env Env, t *catalog.Table, c catalog.Check) (_ map[int]int, err error) {
	defer sqlerr.Catch(&err)
	env.Stored = true
	stmt := newStatement(env, nil)
	scan, found := stmt.plan.ScanTable(t), map[int]int{}
	stmt.onReference = func(c *expr.Column, pos int) { found[pos] = slices.Index(scan.Columns, c) }
	newTableExprBinder(stmt, "", scan).bindCheck(c)
	if stmt.queryCount > 0 {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot use subquery in check constraint")
	}
	return found, nil
}

// newTableExprBinder returns a binder for a clause of a definition of the table that scan reads.
func newTableExprBinder(stmt *statement, clause string, scan *logical.Scan) *exprBinder {
	queries := stmt.newQueryBinder()
	t := queries.from().newFromItem(build.NewRelation(scan), sql.Alias{Name: scan.Table.Name}).rangeVars[0]
	t.schema = scan.Table.Schema
	return queries.newExprBinder(clause, t)
}

// bindCheck binds the condition of the CHECK constraint c.
func (b *exprBinder) bindCheck(c catalog.Check) expr.Expr {
	syntax, err := sql.ParseExpr(c.Text)
	binderr.Check(err, 0)
	defer b.builder.Types.UseStoredZone(c.Zone)()
	b.scope.clause = "check constraints"
	return b.bindCondition(syntax, "CHECK")
}
