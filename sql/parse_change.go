package sql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func (t *translator) insert(n *pg.InsertStmt) *Insert {
	rejectIf(n.Override == pg.OverridingKind_OVERRIDING_USER_VALUE, "OVERRIDING USER VALUE", 0)
	insert := &Insert{Columns: mapNodes(n.Cols, assignedColumn), Overrides: n.Override == pg.OverridingKind_OVERRIDING_SYSTEM_VALUE}
	insert.With = t.translateWithClause(n.WithClause, func() {
		insert.change = t.change(n.Relation, n.ReturningList)
		if n.SelectStmt != nil {
			insert.Query = t.subquery(n.SelectStmt)
		}
		if n.OnConflictClause != nil {
			insert.OnConflict = t.onConflict(n.OnConflictClause)
		}
	})
	return insert
}

func (t *translator) onConflict(n *pg.OnConflictClause) *OnConflict {
	pos := position(n.Location)
	rejectIf(n.Infer.GetWhereClause() != nil, "a condition on the target of ON CONFLICT", pos)
	clause := &OnConflict{Constraint: n.Infer.GetConname(), Set: t.assignments(n.TargetList), Where: t.expr(n.WhereClause)}
	clause.Columns = mapNodes(n.Infer.GetIndexElems(), func(node *pg.Node) Ident {
		rejectIf(node.GetIndexElem().Expr != nil, "an expression as the target of ON CONFLICT", pos)
		return Ident{Name: node.GetIndexElem().Name, Pos: pos}
	})
	if len(clause.Set) > 0 && !clause.HasTarget() {
		panic(sqlerr.New(sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).").At(pos))
	}
	return clause
}

func (t *translator) update(n *pg.UpdateStmt) *Update {
	update := &Update{}
	update.With = t.translateWithClause(n.WithClause, func() {
		update.change, update.Set = t.change(n.Relation, n.ReturningList), t.assignments(n.TargetList)
		update.From, update.Where = mapNodes(n.FromClause, t.from), t.expr(n.WhereClause)
	})
	return update
}

func (t *translator) delete(n *pg.DeleteStmt) *Delete {
	deletion := &Delete{}
	deletion.With = t.translateWithClause(n.WithClause, func() {
		deletion.change = t.change(n.Relation, n.ReturningList)
		deletion.From, deletion.Where = mapNodes(n.UsingClause, t.from), t.expr(n.WhereClause)
	})
	return deletion
}

func (t *translator) change(table *pg.RangeVar, returning []*pg.Node) change {
	return change{Table: TableRef{Name: relationName(table), Alias: alias(table.Alias)}, Returning: mapNodes(returning, t.target)}
}

func assignedColumn(node *pg.Node) Ident {
	target := node.GetResTarget()
	rejectIf(len(target.Indirection) > 0, "assignment to a part of a column", position(target.Location))
	return Ident{Name: target.Name, Pos: position(target.Location)}
}

// assignments groups the columns that share a row or a subquery, which the parser repeats for each.
func (t *translator) assignments(nodes []*pg.Node) (list []Assignment) {
	for i, node := range nodes {
		value := node.GetResTarget().Val
		switch multiple := value.GetMultiAssignRef(); {
		case multiple == nil:
			list = append(list, Assignment{Column: assignedColumn(node), Value: t.expr(value)})
		case multiple.Colno == 1:
			list = append(list, t.multipleAssignment(mapNodes(nodes[i:i+int(multiple.Ncolumns)], assignedColumn), multiple.Source))
		}
	}
	return list
}

// multipleAssignment translates SET (columns) = source.
func (t *translator) multipleAssignment(columns []Ident, source *pg.Node) Assignment {
	if link := source.GetSubLink(); link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return Assignment{Columns: columns, Query: t.subquery(link.Subselect)}
	}
	rejectIf(source.GetRowExpr() == nil, "setting several columns from anything but a list or a subquery", columns[0].Pos)
	return Assignment{Columns: columns, Row: t.expr(source).(*Row)}
}
