package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func (t *translator) createTable(n *pg.CreateStmt) *CreateTable {
	rejectIf(n.Partspec != nil || n.Partbound != nil, "partitioning", 0)
	rejectIf(len(n.InhRelations) > 0, "INHERITS", 0)
	rejectIf(n.OfTypename != nil, "a typed table", 0)
	rejectStorageOptions(n.Options, n.Oncommit, n.Tablespacename, n.AccessMethod)
	create := &CreateTable{Name: relationName(n.Relation), IfNotExists: n.IfNotExists}
	for _, node := range n.TableElts {
		if constraint := node.GetConstraint(); constraint != nil {
			t.constraint(&create.Constraints, constraint)
			continue
		}
		if clause := node.GetTableLikeClause(); clause != nil {
			create.Likes = append(create.Likes, like(clause, len(create.Columns)))
			continue
		}
		create.Columns = append(create.Columns, t.columnDef(node.GetColumnDef(), &create.Constraints))
	}
	return create
}

// like leaves out the options for what no table has, such as STORAGE.
func like(n *pg.TableLikeClause, after int) Like {
	// The options are numbered from 1, in the order of their bits.
	includes := func(option pg.TableLikeOption) bool { return n.Options&(1<<(option-1)) != 0 }
	return Like{
		Source: relationName(n.Relation), After: after,
		Comments: includes(pg.TableLikeOption_CREATE_TABLE_LIKE_COMMENTS),
		Checks:   includes(pg.TableLikeOption_CREATE_TABLE_LIKE_CONSTRAINTS),
		Defaults: includes(pg.TableLikeOption_CREATE_TABLE_LIKE_DEFAULTS),
		Identity: includes(pg.TableLikeOption_CREATE_TABLE_LIKE_IDENTITY),
		Indexes:  includes(pg.TableLikeOption_CREATE_TABLE_LIKE_INDEXES),
	}
}

// columnDef adds the column's constraints to a list.
func (t *translator) columnDef(n *pg.ColumnDef, constraints *Constraints) ColumnDef {
	def := ColumnDef{Field: column.Field{Name: n.Colname}, Pos: position(n.Location)}
	if kind := serialKind(n.TypeName); kind != column.Unknown {
		def.Type, def.NotNull, def.Sequence = kind.Type(), true, &SequenceOptions{Start: 1, Increment: 1}
	} else {
		def.Type = typeName(n.TypeName)
	}
	rejectIf(n.Compression != "" || n.StorageName != "" || len(n.Fdwoptions) > 0, "a column's storage option", def.Pos)
	if n.CollClause != nil {
		checkCollation(n.CollClause)
	}
	nullable := false
	for _, node := range n.Constraints {
		switch constraint := node.GetConstraint(); constraint.Contype {
		case pg.ConstrType_CONSTR_NOTNULL:
			def.NotNull = true
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_DEFAULT:
			checkNoDefault(def)
			def.Default, def.DefaultText = t.expr(constraint.RawExpr), t.exprText(constraint.RawExpr)
		case pg.ConstrType_CONSTR_IDENTITY:
			checkNoDefault(def)
			def.NotNull, def.Sequence = true, identity(constraint)
		default:
			t.constraint(constraints, constraint, def.Name)
		}
	}
	if nullable && def.NotNull {
		panic(sqlerr.New(sqlerr.SyntaxError, "conflicting NULL/NOT NULL declarations for column %q", def.Name).At(def.Pos))
	}
	return def
}

func checkNoDefault(def ColumnDef) {
	if def.Default != nil || def.Sequence != nil {
		panic(sqlerr.New(sqlerr.SyntaxError, "multiple default values specified for column %q", def.Name).At(def.Pos))
	}
}

const selectPrefix = "SELECT "

// exprText returns a text that ParseExpr reads as the expression.
func (t *translator) exprText(node *pg.Node) string {
	query := &pg.SelectStmt{TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(node, 0)}, Op: pg.SetOperation_SETOP_NONE}
	raw := &pg.RawStmt{Stmt: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}}
	text, err := pg.Deparse(&pg.ParseResult{Version: t.version, Stmts: []*pg.RawStmt{raw}})
	if err != nil {
		panic(sqlerr.From(err))
	}
	return strings.TrimPrefix(text, selectPrefix)
}

// ParseExpr reads a ColumnDef's DefaultText.
func ParseExpr(text string) (Expr, error) {
	statements, err := Parse(selectPrefix + text)
	if err != nil {
		return nil, err
	}
	return statements[0].(*Query).Body.(*Select).Targets[0].Expr, nil
}
