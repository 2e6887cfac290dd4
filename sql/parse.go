package sql

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	pgparser "github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Parse returns the statements of text, which are none if it is blank. Whatever the tree cannot
// express is error 0A000.
func Parse(text string) (_ []Statement, err error) {
	defer sqlerr.Catch(&err)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)
	}
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	tree, err := pg.Parse(text)
	if err != nil {
		return nil, parseError(text, err)
	}
	var statements []Statement
	for _, raw := range tree.Stmts {
		t := translator{text: text[raw.StmtLocation:], start: position(raw.StmtLocation), version: tree.Version, referenceCounts: map[string]int{}}
		if raw.StmtLen > 0 {
			t.text = t.text[:raw.StmtLen]
		}
		statements = append(statements, t.statement(raw.Stmt))
	}
	return statements, nil
}

// translator converts the PostgreSQL parse tree of one statement into this package's AST. It reports an error
// by panicking with a *sqlerr.Error, which Parse recovers.
type translator struct {
	// text is the statement, which starts at position start.
	text  string
	start int
	// version is that of the parser's tree.
	version int32
	// referenceCounts counts the unqualified relation names seen so far in FROM clauses.
	referenceCounts map[string]int
}

func parseError(text string, err error) error {
	var syntax *pgparser.Error
	// The grammar's own stack and the decoder of its tree have limits too.
	if !errors.As(err, &syntax) || strings.HasPrefix(syntax.Message, "memory exhausted") {
		return newDepthError()
	}
	code := sqlerr.SyntaxError
	switch {
	case strings.Contains(syntax.Message, "not yet implemented"), strings.Contains(syntax.Message, "not implemented"):
		code = sqlerr.FeatureNotSupported
	case strings.HasPrefix(syntax.Message, "invalid byte sequence"):
		code = sqlerr.CharacterNotInRepertoire
	case strings.HasPrefix(syntax.Message, "precision for type float"):
		code = sqlerr.InvalidParameterValue
	}
	return sqlerr.New(code, "%s", syntax.Message).At(bytePosition(text, syntax.Cursorpos))
}

// bytePosition converts a 1-based count of characters.
func bytePosition(text string, characters int) int {
	if characters <= 0 {
		return 0
	}
	for offset := range text {
		if characters--; characters == 0 {
			return offset + 1
		}
	}
	return len(text) + 1
}

// position converts the parser's locations, which count bytes from 0 and are -1 if unknown.
func position(location int32) int { return int(location) + 1 }

func toPos(location int32) Pos { return Pos(position(location)) }

// rejectIf panics with error 0A000, naming feature, if used is set.
func rejectIf(used bool, feature string, pos int) {
	if used {
		panic(sqlerr.Unsupported("%s", feature).At(pos))
	}
}

// unsupportedNode names a node after its type: CreateRoleStmt is "CREATE ROLE".
func unsupportedNode(node *pg.Node) *sqlerr.Error {
	_, name, _ := strings.Cut(fmt.Sprintf("%T", node.GetNode()), "Node_")
	var words strings.Builder
	for i, r := range strings.TrimSuffix(name, "Stmt") {
		if i > 0 && unicode.IsUpper(r) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToUpper(r))
	}
	spelledOut := strings.NewReplacer(
		" SEQ ", " SEQUENCE ", " TRIG ", " TRIGGER ", " MAT ", " MATERIALIZED ",
		" CREATEDB ", " CREATE DATABASE ", " DROPDB ", " DROP DATABASE ", " RULE ", " CREATE RULE ",
		" DEFINE ", " creating an aggregate, an operator or a type ",
	).Replace(" " + words.String() + " ")
	return sqlerr.Unsupported("%s", strings.TrimSpace(spelledOut))
}

func mapNodes[T any](nodes []*pg.Node, translate func(*pg.Node) T) []T {
	if len(nodes) == 0 {
		return nil
	}
	results := make([]T, len(nodes))
	for i, node := range nodes {
		results[i] = translate(node)
	}
	return results
}

func getNames(nodes []*pg.Node) []string {
	return mapNodes(nodes, func(node *pg.Node) string { return node.GetString_().GetSval() })
}

// builtinName returns the name of a function, operator or type, all of which are in pg_catalog.
func builtinName(nodes []*pg.Node, pos int) string {
	parts := getNames(nodes)
	if len(parts) > 2 || len(parts) == 2 && parts[0] != "pg_catalog" {
		panic(sqlerr.Unsupported("the qualified name %s", strings.Join(parts, ".")).At(pos))
	}
	return parts[len(parts)-1]
}

// databaseName is the only database, and so the only one that a name may be qualified by.
const databaseName = "gsql"

func relationName(r *pg.RangeVar) Name {
	pos := position(r.Location)
	rejectIf(r.Catalogname != "" && r.Catalogname != databaseName, "a cross-database reference", pos)
	rejectIf(r.Relpersistence == "u", "UNLOGGED", pos)
	name := Name{Schema: r.Schemaname, Name: r.Relname, Pos: pos}
	if r.Relpersistence == "t" {
		if name.Schema != "" && name.Schema != TemporarySchema {
			panic(sqlerr.New(sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema").At(pos))
		}
		name.Schema = TemporarySchema
	}
	return name
}
