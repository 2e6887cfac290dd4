package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func rejectStorageOptions(options []*pg.Node, onCommit pg.OnCommitAction, tablespace, method string) {
	rejectIf(len(options) > 0, "a storage parameter", 0)
	rejectIf(onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && onCommit != pg.OnCommitAction_ONCOMMIT_PRESERVE_ROWS, "ON COMMIT", 0)
	rejectIf(tablespace != "", "TABLESPACE", 0)
	rejectIf(method != "", "a table access method", 0)
}

// checkCollation accepts only the names of the C collation.
func checkCollation(n *pg.CollateClause) {
	name := builtinName(n.Collname, position(n.Location))
	rejectIf(name != "C" && name != "POSIX" && name != "default", "collation "+name, position(n.Location))
}

func (t *translator) createTableAs(n *pg.CreateTableAsStmt) *CreateTableAs {
	rejectIf(n.Objtype != pg.ObjectType_OBJECT_TABLE, "CREATE MATERIALIZED VIEW", 0)
	into := n.Into
	rejectStorageOptions(into.Options, into.OnCommit, into.TableSpaceName, into.AccessMethod)
	return &CreateTableAs{
		Name: relationName(into.Rel), IfNotExists: n.IfNotExists, Columns: getNames(into.ColNames),
		Query: t.subquery(n.Query), WithNoData: into.SkipData,
	}
}

// selectStatement makes SELECT INTO a CREATE TABLE AS. In a set operation, the first SELECT has the INTO.
func (t *translator) selectStatement(n *pg.SelectStmt) Statement {
	first := n
	for first.Larg != nil {
		first = first.Larg
	}
	into := first.IntoClause
	if into == nil {
		return t.query(n)
	}
	first.IntoClause = nil
	return &CreateTableAs{Name: relationName(into.Rel), Query: t.query(n)}
}

func (t *translator) createView(n *pg.ViewStmt) *CreateView {
	rejectIf(len(n.Options) > 0, "a view's option", 0)
	rejectIf(n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION, "WITH CHECK OPTION", 0)
	offset, recursive := viewQueryOffset(t.text)
	view := &CreateView{
		Name: relationName(n.View), Replace: n.Replace, Columns: getNames(n.Aliases),
		Query: t.subquery(n.Query), Text: strings.TrimSpace(t.text[offset:]), TextPos: t.start + offset,
	}
	if recursive { // The parser has put the query in a WITH, which the text must have too.
		with := "WITH RECURSIVE " + QuoteWithColumns(view.Name.Name, view.Columns) + " AS ("
		view.Text, view.TextPos, view.Columns = with+view.Text+"\n) TABLE "+Quote(view.Name.Name), view.TextPos-len(with), nil
	}
	return view
}

// viewQueryOffset finds the first token after the AS of a CREATE VIEW.
func viewQueryOffset(statement string) (offset int, recursive bool) {
	scan, err := pg.Scan(statement)
	if err != nil {
		panic(sqlerr.From(err))
	}
	named := false
	for i, token := range scan.Tokens {
		if token.Token == pg.Token_AS && scan.Tokens[i-1].Token != pg.Token_ASCII_46 {
			return int(scan.Tokens[i+1].Start), recursive
		}
		named = named || token.Token == pg.Token_VIEW
		recursive = recursive || !named && token.Token == pg.Token_RECURSIVE
	}
	panic(sqlerr.New(sqlerr.InternalError, "CREATE VIEW has no AS"))
}

func createSchema(n *pg.CreateSchemaStmt) *CreateSchema {
	rejectIf(n.Authrole != nil, "AUTHORIZATION", 0)
	rejectIf(len(n.SchemaElts) > 0, "a statement within CREATE SCHEMA", 0)
	return &CreateSchema{Name: n.Schemaname, IfNotExists: n.IfNotExists}
}

func drop(n *pg.DropStmt) Statement {
	kind, cascade := objectKind(n.RemoveType), n.Behavior == pg.DropBehavior_DROP_CASCADE
	if kind == "SCHEMA" {
		return &DropSchema{Names: getNames(n.Objects), IfExists: n.MissingOk, Cascade: cascade}
	}
	rejectIf(kind != "TABLE" && kind != "VIEW" && kind != "INDEX" && kind != "SEQUENCE", "DROP "+kind, 0)
	dropped := mapNodes(n.Objects, func(node *pg.Node) Name {
		return listedRelation(getNames(node.GetList().Items))
	})
	if kind == "SEQUENCE" {
		return &DropSequence{Names: dropped, IfExists: n.MissingOk}
	}
	if kind == "INDEX" {
		return &DropIndex{Names: dropped, IfExists: n.MissingOk}
	}
	return &Drop{View: kind == "VIEW", IfExists: n.MissingOk, Cascade: cascade, Names: dropped}
}

func truncate(n *pg.TruncateStmt) *Truncate {
	tables := mapNodes(n.Relations, func(node *pg.Node) Name { return relationName(node.GetRangeVar()) })
	return &Truncate{Tables: tables, RestartIdentity: n.RestartSeqs}
}

func lock(n *pg.LockStmt) *Lock {
	const accessShare = 1
	rejectIf(n.Mode != accessShare, "LOCK TABLE in a mode other than ACCESS SHARE", 0)
	return &Lock{Tables: mapNodes(n.Relations, func(node *pg.Node) Name { return relationName(node.GetRangeVar()) })}
}

// padQualifiedName returns a dotted name as exactly count parts, of which the first is the schema.
func padQualifiedName(parts []string, count, pos int) []string {
	if len(parts) > count+1 {
		panic(sqlerr.New(sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, ".")).At(pos))
	}
	rejectIf(len(parts) > count && parts[0] != databaseName, "a cross-database reference", pos)
	return append(make([]string, count), parts...)[len(parts):]
}
