package mysql

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/gsqld/gsqld/sql"
)

// query translates a SELECT or a set operation. The outermost one keeps the case of its columns'
// names, which elsewhere are folded, since MySQL ignores it.
func (t *translator) query(node ast.Node, outermost bool) *sql.Query {
	defer t.descend()()
	defer func(outer selectScope, quotients int) { t.selectScope, t.divisionCount = outer, quotients }(t.selectScope, t.divisionCount)
	t.selectScope = selectScope{outermost: outermost}
	q := &sql.Query{}
	switch n := node.(type) {
	case *ast.SelectStmt:
		q.With = t.translateWithClause(n.With, func() { t.selectStatement(q, n) })
	case *ast.SetOprStmt:
		q.With = t.translateWithClause(n.With, func() { t.setOperations(q, n.SelectList.Selects, n.OrderBy, n.Limit) })
	case *ast.SetOprSelectList:
		q.With = t.translateWithClause(n.With, func() { t.setOperations(q, n.Selects, n.OrderBy, n.Limit) })
	case *ast.SubqueryExpr:
		return t.query(n.Query, outermost)
	default:
		panic(newUnsupportedError(nil, "this kind of query"))
	}
	return q
}

// translateWithClause translates the CTEs and then, through rest, the statement in their scope.
func (t *translator) translateWithClause(n *ast.WithClause, rest func()) (ctes []sql.CTE) {
	if outer := t.recursive; n != nil {
		t.recursive = outer || n.IsRecursive
		ctes = mapSlice(n.CTEs, func(c *ast.CommonTableExpression) sql.CTE {
			cte := sql.CTE{Name: c.Name.L, Columns: mapSlice(c.ColNameList, foldName), Query: t.query(c.Query, false)}
			cte.Recursive, cte.ReferenceCount = n.IsRecursive, -t.referenceCounts[cte.Name]
			return cte
		})
		t.recursive = outer
	}
	rest()
	for i := range ctes {
		ctes[i].ReferenceCount += t.referenceCounts[ctes[i].Name]
	}
	return ctes
}

func foldName(name ast.CIStr) string { return name.L }

func (t *translator) selectStatement(q *sql.Query, n *ast.SelectStmt) {
	rejectIf(n.Kind != ast.SelectStmtKindSelect, nil, "TABLE or VALUES as a query")
	rejectIf(n.LockInfo != nil && n.LockInfo.LockType != ast.SelectLockNone, nil, "locking rows")
	rejectIf(n.SelectIntoOpt != nil, nil, "SELECT INTO")
	rejectIf(n.SelectStmtOpts != nil && n.CalcFoundRows, nil, "SQL_CALC_FOUND_ROWS")
	body := &sql.Select{Distinct: n.Distinct, From: t.from(n.From), Where: t.condition(n.Where), Targets: mapSlice(n.Fields.Fields, t.target)}
	for i := range n.WindowSpecs {
		window := t.window(&n.WindowSpecs[i])
		window.Name = n.WindowSpecs[i].Name.L
		body.Windows = append(body.Windows, window)
	}
	t.fields = n.Fields.Fields
	if body.Grouped = n.GroupBy != nil; body.Grouped {
		t.groupKeys = n.GroupBy.Items
		body.GroupBy = mapSlice(n.GroupBy.Items, func(item *ast.ByItem) sql.Expr {
			rejectIf(item.Desc, item.Expr, "DESC in GROUP BY")
			return t.key(item.Expr)
		})
		if n.GroupBy.Rollup {
			body.GroupBy = []sql.Expr{&sql.GroupingSet{Kind: sql.Rollup, Items: body.GroupBy}}
		}
	}
	q.Body = body
	t.orderAndLimit(q, n.OrderBy, n.Limit)
	if n.Having == nil {
		return
	}
	t.inHaving = true
	if having := t.condition(n.Having.Expr); body.Grouped || t.aggregated {
		body.Having = having
	} else if body.Where == nil {
		body.Where = having
	} else {
		body.Where = &sql.BoolExpr{And: true, Args: []sql.Expr{body.Where, having}}
	}
}

func (t *translator) target(field *ast.SelectField) sql.Target {
	if star := field.WildCard; star != nil {
		return sql.Target{Expr: &sql.ColumnRef{Pos: sql.Pos(t.start + field.Offset + 1), Schema: star.Schema.L, Table: star.Table.L, Star: true}}
	}
	if t.inserting && t.outermost {
		return sql.Target{Expr: t.expr(field.Expr), Alias: t.outputName(field)}
	}
	target := sql.Target{Expr: t.displayValue(field.Expr), Alias: t.outputName(field)}
	if t.recursive {
		target.Expr = newRuleCall(t.at(field.Expr), sql.MySQLWiden, target.Expr)
	}
	return target
}

// outputName is the alias, or else the column's name, the string's value or the expression's text.
func (t *translator) outputName(field *ast.SelectField) string {
	name := field.AsName.O
	if ref, isColumn := field.Expr.(*ast.ColumnNameExpr); name == "" && isColumn {
		name = ref.Name.Name.O
	} else if value, isString := stringLiteral(field.Expr); name == "" && isString {
		name = value
	} else if name == "" {
		name = field.Text()
	}
	if t.outermost {
		return name
	}
	return strings.ToLower(name)
}

// setOperations joins a list of queries. INTERSECT binds more tightly than the others.
func (t *translator) setOperations(q *sql.Query, operands []ast.Node, order *ast.OrderByClause, limit *ast.Limit) {
	if len(operands) == 1 && order == nil && limit == nil {
		if only := t.query(operands[0], t.outermost); only.With == nil {
			*q = *only
			return
		}
	}
	var terms []*sql.Query
	var links []ast.SetOprType
	for i, operand := range operands {
		defer t.descend()()
		next, link := t.query(operand, t.outermost), getPrecedingSetOperator(operand)
		if i > 0 && (link == ast.Intersect || link == ast.IntersectAll) {
			terms[len(terms)-1] = combine(terms[len(terms)-1], link, next)
		} else {
			terms, links = append(terms, next), append(links, link)
		}
	}
	whole := terms[0]
	for i := 1; i < len(terms); i++ {
		whole = combine(whole, links[i], terms[i])
	}
	if q.Body = whole.Body; len(operands) == 1 {
		all := []sql.Target{{Expr: &sql.ColumnRef{Star: true}}}
		q.Body = &sql.Select{Targets: all, From: []sql.From{&sql.DerivedTable{Query: whole, Alias: sql.Alias{Name: "inner"}}}}
	}
	t.fields = firstFields(operands[0])
	t.orderAndLimit(q, order, limit)
}

func getPrecedingSetOperator(operand ast.Node) ast.SetOprType {
	var link *ast.SetOprType
	switch n := operand.(type) {
	case *ast.SelectStmt:
		link = n.AfterSetOperator
	case *ast.SetOprSelectList:
		link = n.AfterSetOperator
	}
	if link == nil {
		return ast.Union
	}
	return *link
}

func combine(left *sql.Query, link ast.SetOprType, right *sql.Query) *sql.Query {
	operator, all := strings.CutSuffix(link.String(), " ALL")
	return &sql.Query{Body: &sql.SetOperation{Operator: sql.SetOperator(operator), All: all, Left: left, Right: right}}
}

// firstFields returns the select list that names the columns of a set operation.
func firstFields(operand ast.Node) []*ast.SelectField {
	switch n := operand.(type) {
	case *ast.SelectStmt:
		return n.Fields.Fields
	case *ast.SetOprSelectList:
		return firstFields(n.Selects[0])
	default:
		return nil
	}
}

func (t *translator) orderAndLimit(q *sql.Query, order *ast.OrderByClause, limit *ast.Limit) {
	q.OrderBy = orderItems(order, func(node ast.ExprNode) sql.Expr {
		if field := t.findSelectField(node); field != nil {
			return &sql.ColumnRef{Pos: t.at(node), Name: t.outputName(field)}
		}
		if _, isColumn := node.(*ast.ColumnNameExpr); isColumn && bareName(node) == "" && !slices.ContainsFunc(t.fields, isStar) {
			return t.displayValue(node) // as in the select list, which DISTINCT holds it to
		}
		return t.key(node)
	})
	if limit != nil {
		q.Limit, q.Offset = t.count(limit.Count), t.count(limit.Offset)
	}
}

func isStar(field *ast.SelectField) bool { return field.WildCard != nil }

// orderItems takes NULL as less than any value.
func orderItems(order *ast.OrderByClause, key func(ast.ExprNode) sql.Expr) []sql.OrderItem {
	if order == nil {
		return nil
	}
	items := slices.DeleteFunc(slices.Clone(order.Items), func(item *ast.ByItem) bool { return isNull(item.Expr) })
	return mapSlice(items, func(item *ast.ByItem) sql.OrderItem {
		return sql.OrderItem{Expr: key(item.Expr), Descending: item.Desc, NullsFirst: !item.Desc}
	})
}

// key translates a key to group or sort by. A column stays bare, since it may name an output.
func (t *translator) key(node ast.ExprNode) sql.Expr {
	switch n := node.(type) {
	case *ast.PositionExpr:
		rejectIf(n.P != nil, node, "a parameter as a position")
		return number(t.at(node), strconv.Itoa(n.N))
	case *ast.ColumnNameExpr:
		return t.expr(node)
	default:
		return t.displayValue(node)
	}
}

// count translates a count of rows, which may be absent. MySQL's way to say "all" is 2⁶⁴ − 1.
func (t *translator) count(node ast.ExprNode) sql.Expr {
	switch n := node.(type) {
	case nil:
		return nil
	case *driver.ValueExpr:
		return number(t.at(node), strconv.FormatUint(min(n.GetUint64(), math.MaxInt64), 10))
	default:
		return t.expr(node)
	}
}
