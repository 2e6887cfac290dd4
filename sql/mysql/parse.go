// Package mysql parses the MySQL dialect with TiDB's parser and translates it into the AST of package sql.
// Most functions are translated by templates in PostgreSQL's syntax.
//
// Where MySQL's semantics depend on a type, the tree calls a sql.MySQLRule, which the binder applies. A
// construct whose semantics cannot be preserved is error 0A000.
package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver" // the parser's own values, without the rest of TiDB

	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

const (
	// maxBytes bounds a text, and so the height of the tree that TiDB's parser walks by
	// recursion. Go's stack holds that many of its frames.
	maxBytes = 1 << 20
	// maxDepth bounds the height of our own tree.
	maxDepth = 1000
)

var errTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").
	WithHint("The statement nests too many operators, functions, joins or set operations for the MySQL dialect.")

// sessionKeywords start the statements that are parsed with PostgreSQL's grammar, including the SET that
// restores that dialect.
var sessionKeywords = strings.Fields("abort begin commit deallocate discard end release reset rollback savepoint set show start")

// Parse returns the statements of text, which are none if it is blank.
func Parse(text string) ([]sql.Statement, error) {
	if err := pgcodec.CheckEncoding(text); err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a text in the MySQL dialect may have at most %d bytes", maxBytes)
	}
	var statements []sql.Statement
	for start, fragment := range split(text) {
		parse := func(fragment string) ([]sql.Statement, error) { return translate(fragment, start) }
		if slices.Contains(sessionKeywords, firstWord(fragment)) {
			parse = sql.Parse
		}
		parsed, err := parse(fragment)
		if err != nil {
			failure := *sqlerr.From(err)
			if failure.Position > 0 {
				failure.Position += start
			}
			return nil, &failure
		}
		statements = append(statements, parsed...)
	}
	return statements, nil
}

// translator converts TiDB's parse tree of one statement into the AST. It reports an error by panicking with a
// *sqlerr.Error.
type translator struct {
	// start is the statement's offset in the text. Positions in the tree include it, and those of errors do not.
	start int
	// markers are the offsets of the ? parameters, in order.
	markers []int
	// referenceCounts counts the unqualified names met so far in FROM clauses.
	referenceCounts map[string]int
	// templates holds those that have been parsed.
	templates map[string]sql.Expr
	// depth is the current node's depth. remainingNodes limits the size of the tree, because a function that
	// repeats its arguments doubles it at each level.
	depth, remainingNodes int
	// divisionCount and randCallCount count the divisions and the calls of RAND translated so far.
	divisionCount, randCallCount int
	// inferringScale is set while translating an expression that is used only for the scale of its type.
	inferringScale bool
	// recursive is set within a WITH RECURSIVE, whose first rows must already have the types of the later ones.
	recursive bool
	// inserting is set if the outermost query's rows are inserted instead of returned.
	inserting bool
	selectScope
}

func translate(text string, start int) (statements []sql.Statement, err error) {
	defer sqlerr.Catch(&err)
	for _, node := range parseTiDB(text) {
		t := &translator{start: start, referenceCounts: map[string]int{}, templates: map[string]sql.Expr{}, remainingNodes: 10_000 + 10*len(text)}
		node.Accept((*markerFinder)(t))
		slices.Sort(t.markers)
		statements = append(statements, t.statement(node))
	}
	return statements, nil
}

func parseTiDB(text string) []ast.StmtNode {
	nodes, err := func() (nodes []ast.StmtNode, err error) {
		defer sqlerr.Recover(&err) // The parser panics on a number of too many digits.
		nodes, _, err = parser.New().ParseSQL(text)
		return nodes, err
	}()
	if err == nil {
		return nodes
	}
	if strings.Contains(err.Error(), "nesting depth exceeds maximum") {
		panic(errTooDeep)
	}
	_, near, found := strings.Cut(err.Error(), `near `)
	if !found {
		panic(newUnsupportedError(nil, "what TiDB's parser cannot read").WithDetail("%s.", sqlerr.Excerpt(err.Error())))
	}
	near = near[1:max(strings.LastIndex(near, near[:1]), 1)] // without its quotes
	failure := sqlerr.New(sqlerr.SyntaxError, "syntax error at end of input")
	if words := strings.Fields(near); len(words) > 0 {
		failure = sqlerr.New(sqlerr.SyntaxError, "syntax error at or near %q", sqlerr.Excerpt(words[0]))
	}
	panic(failure.At(strings.LastIndex(text, near) + 1).WithHint("The session's dialect is MySQL's. SET gsql.dialect = postgresql changes that."))
}

type markerFinder translator

func (f *markerFinder) Enter(node ast.Node) (ast.Node, bool) {
	if marker, ok := node.(*driver.ParamMarkerExpr); ok {
		f.markers = append(f.markers, marker.Offset)
	}
	return node, false
}

func (f *markerFinder) Leave(node ast.Node) (ast.Node, bool) { return node, true }

func (t *translator) statement(node ast.StmtNode) sql.Statement {
	switch n := node.(type) {
	case *ast.SelectStmt, *ast.SetOprStmt:
		return t.query(n, true)
	case *ast.InsertStmt:
		return t.insert(n)
	case *ast.UpdateStmt:
		return t.update(n)
	case *ast.DeleteStmt:
		return t.delete(n)
	case *ast.ExplainStmt:
		asJSON := strings.EqualFold(n.Format, "json")
		rejectIf(n.Format != "" && !asJSON && !strings.EqualFold(n.Format, "row"), nil, "EXPLAIN FORMAT")
		_, nested := n.Stmt.(*ast.ExplainStmt)
		rejectIf(nested, nil, "EXPLAIN of EXPLAIN")
		return &sql.Explain{Statement: t.statement(n.Stmt), Analyze: n.Analyze, JSON: asJSON}
	default:
		panic(newUnsupportedError(nil, "this kind of statement").WithHint("It takes SELECT, INSERT, UPDATE, DELETE and EXPLAIN. For others, SET gsql.dialect = postgresql."))
	}
}

// descend increments depth and charges one node to remainingNodes. The caller defers the returned function.
func (t *translator) descend() func() {
	if t.depth, t.remainingNodes = t.depth+1, t.remainingNodes-1; t.depth > maxDepth || t.remainingNodes < 0 {
		panic(errTooDeep)
	}
	return func() { t.depth-- }
}

func (t *translator) at(node ast.Node) sql.Pos {
	return sql.Pos(t.start + node.OriginTextPosition() + 1)
}

// newUnsupportedError returns error 0A000 for feature, positioned at the expression at unless that is nil.
func newUnsupportedError(at ast.ExprNode, feature string) *sqlerr.Error {
	err := sqlerr.New(sqlerr.FeatureNotSupported, "%s is not supported in the MySQL dialect", feature)
	if at == nil {
		return err
	}
	return err.At(at.OriginTextPosition() + 1)
}

func rejectIf(used bool, at ast.ExprNode, feature string) {
	if used {
		panic(newUnsupportedError(at, feature))
	}
}

func mapSlice[T, R any](items []T, f func(T) R) (results []R) {
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}
