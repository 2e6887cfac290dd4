package bind

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// expandView binds the definition of view in place of its name, which is at pos.
func (b fromBinder) expandView(view *catalog.View, pos int) build.Relation {
	b.stmt.relations.pushView(view, pos)
	r, err := b.bindViewQuery(view)
	b.stmt.relations.popView()
	if err != nil {
		repositioned := *sqlerr.From(err)
		repositioned.Position = pos // The original position refers to the view's text.
		panic(&repositioned)
	}
	// A star expands to more columns than it did if a system relation that the view reads has gained some.
	if len(r.Outputs) != len(view.Fields) {
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "view %q reads a relation that has since gained columns", view.Name).
			WithHint("Create it again."))
	}
	for i, field := range view.Fields {
		r.Outputs[i].Name = field.Name
	}
	return r
}

func (b fromBinder) bindViewQuery(view *catalog.View) (_ build.Relation, err error) {
	defer sqlerr.Catch(&err)
	statements, err := sql.Parse(view.Query)
	if err != nil {
		return build.Relation{}, err
	}
	defer b.stmt.types.UseStoredZone(view.Zone)()
	return b.stmt.newQueryBinder().bindQuery(statements[0].(*sql.Query)), nil
}

// ViewReads reports whether the definition of view itself refers to t.Columns[index], by name or by a star.
func ViewReads(env Env, view *catalog.View, t *catalog.Table, index int) (reads bool, err error) {
	defer sqlerr.Catch(&err)
	stmt := newStatement(env, nil)
	var scanned []*expr.Column
	stmt.relations.onScan = func(found *catalog.Table, columns []*expr.Column) {
		if found.ID == t.ID && len(stmt.relations.viewStack) == 1 {
			scanned = append(scanned, columns[index])
		}
	}
	stmt.onReference = func(c *expr.Column, _ int) {
		reads = reads || len(stmt.relations.viewStack) == 1 && slices.Contains(scanned, c)
	}
	stmt.newQueryBinder().from().expandView(view, 0)
	return reads, nil
}
