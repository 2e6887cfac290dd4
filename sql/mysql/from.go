package mysql

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gsqld/gsqld/sql"
)

func (t *translator) from(clause *ast.TableRefsClause) []sql.From {
	if clause == nil {
		return nil
	}
	return []sql.From{t.relation(clause.TableRefs)}
}

func (t *translator) relation(node ast.ResultSetNode) sql.From {
	defer t.descend()()
	switch n := node.(type) {
	case *ast.Join:
		if n.Right == nil {
			return t.relation(n.Left)
		}
		kind := map[ast.JoinType]sql.JoinKind{ast.LeftJoin: sql.LeftJoin, ast.RightJoin: sql.RightJoin}[n.Tp]
		join := &sql.Join{Kind: kind, Left: t.relation(n.Left), Right: t.relation(n.Right), Natural: n.NaturalJoin}
		if join.Using = mapSlice(n.Using, func(c *ast.ColumnName) string { return c.Name.L }); n.On != nil {
			join.On = t.condition(n.On.Expr)
		}
		return join
	case *ast.TableSource:
		alias := sql.Alias{Name: n.AsName.L}
		if table, ok := n.Source.(*ast.TableName); ok {
			return &sql.TableRef{Name: t.tableName(table), Alias: alias}
		}
		return &sql.DerivedTable{Query: t.query(n.Source, false), Alias: alias}
	default:
		panic(newUnsupportedError(nil, "this kind of table"))
	}
}

// tableName ignores hints about indexes, which never change an answer.
func (t *translator) tableName(n *ast.TableName) sql.Name {
	rejectIf(len(n.PartitionNames) > 0 || n.TableSample != nil || n.AsOf != nil, nil, "PARTITION, TABLESAMPLE or AS OF")
	if n.Schema.L == "" {
		t.referenceCounts[n.Name.L]++
	}
	return sql.Name{Schema: n.Schema.L, Name: n.Name.L}
}
