package bind

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// Retyped binds a query of the rows of t after changes have altered the types of columns. It records no access.
func Retyped(env Env, t *catalog.Table, changes []*sql.SetType) (_ *Result, err error) {
	defer sqlerr.Catch(&err)
	stmt := newStatement(env, nil)
	scan := stmt.plan.ScanTable(t)
	r, exprs, changed := build.NewRelation(scan), newTableExprBinder(stmt, "transform expressions", scan), map[int]bool{}
	for _, change := range changes {
		i := resolveColumnIndex(t, sql.Ident{Name: change.Name})
		if changed[i] {
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of column %q twice", change.Name)
		}
		changed[i], r.Outputs[i].Value = true, bindTransform(exprs, scan.Columns[i], change)
	}
	r.Root = exprs.builder.ProjectHoisted(r.Root)
	return stmt.buildResult(r), nil
}

// bindTransform converts value, or the USING expression of change if it has one, to the column's new type.
func bindTransform(b *exprBinder, value expr.Expr, change *sql.SetType) expr.Expr {
	subject, hint := "column", `You might need to specify "USING `+sql.Quote(change.Name)+"::"+change.Type.String()+`".`
	if change.Using != nil {
		value, subject, hint = b.bind(change.Using), "result of USING clause for column", "You might need to add an explicit cast."
	}
	if b.stmt.queryCount > 0 {
		panic(binderr.At(binderr.StartOf(change.Using), sqlerr.FeatureNotSupported, "cannot use subquery in transform expression"))
	}
	converted, err := b.builder.Types.Convert(value, change.Type, function.Assignment)
	if err != nil {
		panic(newNoCastError(subject, change.Field).WithHint("%s", hint))
	}
	return converted
}

// WithType returns c with the type t, to which c's default must be assignable.
func WithType(env Env, c catalog.Column, t column.Type) (_ catalog.Column, err error) {
	defer sqlerr.Catch(&err)
	old := c.Type.ID
	if c.Type = t; c.Default == "" {
		return c, nil
	}
	b := newStatement(env, nil).newQueryBinder().newExprBinder(defaultClause)
	defer b.builder.Types.UseStoredZone(c.Zone)()
	bind := func() expr.Expr {
		syntax, err := sql.ParseExpr(c.Default)
		binderr.Check(err, 0)
		return b.bind(syntax)
	}
	// A quoted literal was parsed as the column's old type, and keeps that type.
	if u, ok := bind().(*fold.Untyped); ok && !u.Value.Null && old != t.ID {
		c.Default, err = sql.RenameColumns(c.Default+"::"+sql.Quote(old.ShortName()), nil)
		binderr.Check(err, 0)
	}
	if _, err := b.builder.Types.Convert(bind(), t, function.Assignment); err != nil {
		return c, newNoCastError("default for column", c.Field)
	}
	return c, nil
}

func newNoCastError(subject string, to column.Field) *sqlerr.Error {
	return sqlerr.New(sqlerr.DatatypeMismatch, "%s %q cannot be cast automatically to type %s", subject, to.Name, to.Type.ID)
}
