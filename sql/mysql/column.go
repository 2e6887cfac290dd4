package mysql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gsqld/gsqld/sql"
)

// selectScope is the state of the SELECT being translated.
type selectScope struct {
	outermost bool
	// fields is the select list, in the clauses that may use its aliases within an expression.
	fields    []*ast.SelectField
	groupKeys []*ast.ByItem
	// inHaving is set where an alias hides a column that is not a key. Elsewhere a column hides an alias.
	inHaving bool
	// aggregated is set once an aggregate has been met.
	aggregated bool
	// assigned are the columns that an UPDATE has set so far.
	assigned []string
}

// bareName returns the name of an unqualified column, or "".
func bareName(node ast.ExprNode) string {
	if ref, ok := node.(*ast.ColumnNameExpr); ok && ref.Name.Table.L == "" {
		return ref.Name.Name.L
	}
	return ""
}

// findSelectField returns the entry of the select list that node names, or nil.
func (t *translator) findSelectField(node ast.ExprNode) *ast.SelectField {
	for _, field := range t.fields {
		if name := bareName(node); name != "" && field.Expr != nil && strings.ToLower(t.outputName(field)) == name {
			return field
		}
	}
	return nil
}

func (t *translator) column(n *ast.ColumnNameExpr) sql.Expr {
	name := bareName(n)
	// Drivers for PostgreSQL write parameters as $1, which MySQL takes for a name.
	if position, err := strconv.Atoi(strings.TrimPrefix(name, "$")); err == nil && name[0] == '$' {
		rejectIf(len(t.markers) > 0, n, "mixing ? and $n")
		return &sql.Param{Pos: t.at(n), Number: position}
	}
	rejectIf(slices.Contains(t.assigned, n.Name.Name.L), n, "reading a column that the same UPDATE has set")
	ref := &sql.ColumnRef{Pos: t.at(n), Schema: n.Name.Schema.L, Table: n.Name.Table.L, Name: n.Name.Name.L}
	field := t.findSelectField(n)
	if field == nil || bareName(field.Expr) == name {
		return ref
	}
	fields := t.fields
	t.fields = nil
	aliased := t.displayValue(field.Expr)
	t.fields = fields
	if t.inHaving && !slices.ContainsFunc(t.groupKeys, func(key *ast.ByItem) bool { return bareName(key.Expr) == name }) {
		return aliased
	}
	return newRuleCall(ref.Pos, sql.MySQLColumnOr, ref, aliased)
}
