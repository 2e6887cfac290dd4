package mysql

import (
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gsqld/gsqld/sql"
)

func (t *translator) changedTable(clause *ast.TableRefsClause) sql.TableRef {
	table, ok := t.relation(clause.TableRefs).(*sql.TableRef)
	rejectIf(!ok, nil, "changing the rows of a join")
	return *table
}

func columnName(c *ast.ColumnName) sql.Ident { return sql.Ident{Name: c.Name.L} }

// assignedValue translates a value that is assigned to a column. 0 and 1 stay untyped, and conditions stay
// booleans, so that both suit a boolean column.
func (t *translator) assignedValue(node ast.ExprNode) sql.Expr {
	if d, ok := node.(*ast.DefaultExpr); ok && d.Name == nil {
		return &sql.Default{Pos: t.at(node)}
	}
	if n, ok := integerLiteral(node); ok && (n == 0 || n == 1) {
		return quoted(t.at(node), strconv.FormatInt(n, 10))
	}
	return t.expr(node)
}

func (t *translator) insert(n *ast.InsertStmt) sql.Statement {
	rejectIf(n.IsReplace || n.IgnoreErr || len(n.OnDuplicate)+len(n.PartitionNames) > 0, nil, "REPLACE, IGNORE, PARTITION or ON DUPLICATE KEY")
	insert := &sql.Insert{Columns: mapSlice(n.Columns, columnName)}
	switch insert.Table = t.changedTable(n.Table); {
	case n.Select != nil:
		t.inserting = true
		insert.Query = t.query(n.Select, true)
	case len(n.Lists) > 1 || len(n.Lists[0]) > 0:
		insert.Query = &sql.Query{Body: &sql.Values{Rows: mapSlice(n.Lists, func(row []ast.ExprNode) []sql.Expr {
			rejectIf(len(row) == 0, nil, "an empty row among several")
			return mapSlice(row, t.assignedValue)
		})}}
	}
	return insert
}

func (t *translator) update(n *ast.UpdateStmt) sql.Statement {
	rejectIf(n.Order != nil || n.Limit != nil || n.IgnoreErr, nil, "UPDATE with ORDER BY, LIMIT or IGNORE")
	update := &sql.Update{}
	update.With = t.translateWithClause(n.With, func() {
		update.Table, update.Where = t.changedTable(n.TableRefs), t.condition(n.Where)
		for _, assignment := range n.List {
			update.Set = append(update.Set, sql.Assignment{Column: columnName(assignment.Column), Value: t.assignedValue(assignment.Expr)})
			// In MySQL, later assignments would see the new value.
			t.assigned = append(t.assigned, assignment.Column.Name.L)
		}
	})
	return update
}

func (t *translator) delete(n *ast.DeleteStmt) sql.Statement {
	rejectIf(n.Order != nil || n.Limit != nil || n.IgnoreErr || n.IsMultiTable, nil, "DELETE with ORDER BY, LIMIT, IGNORE or several tables")
	deletion := &sql.Delete{}
	deletion.With = t.translateWithClause(n.With, func() { deletion.Table, deletion.Where = t.changedTable(n.TableRefs), t.condition(n.Where) })
	return deletion
}
