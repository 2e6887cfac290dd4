package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func (t *translator) subquery(node *pg.Node) *Query {
	if node.GetSelectStmt() == nil {
		panic(unsupportedNode(node).WithDetail("Only a query may stand here."))
	}
	return t.query(node.GetSelectStmt())
}

func (t *translator) query(n *pg.SelectStmt) *Query {
	if n.IntoClause != nil {
		panic(sqlerr.New(sqlerr.SyntaxError, "SELECT ... INTO is not allowed here").At(position(n.IntoClause.Rel.Location)))
	}
	rejectIf(len(n.LockingClause) > 0, "row locking", 0)
	query := &Query{WithTies: n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES}
	query.With = t.translateWithClause(n.WithClause, func() {
		query.Body, query.OrderBy = t.body(n), mapNodes(n.SortClause, t.orderItem)
		query.Limit, query.Offset = t.expr(n.LimitCount), t.expr(n.LimitOffset)
	})
	return query
}

// translateWithClause translates a WITH clause, which may be nil, and calls rest to translate the statement in its scope.
func (t *translator) translateWithClause(n *pg.WithClause, rest func()) []CTE {
	ctes := mapNodes(n.GetCtes(), t.cte)
	rest()
	for i := range ctes {
		ctes[i].Recursive = n.Recursive
		ctes[i].ReferenceCount += t.referenceCounts[ctes[i].Name]
	}
	return ctes
}

// cte initializes Mentions to the negated count of references before the CTE's scope. with then adds the
// total.
func (t *translator) cte(node *pg.Node) CTE {
	n := node.GetCommonTableExpr()
	rejectIf(n.SearchClause != nil || n.CycleClause != nil, "SEARCH or CYCLE", position(n.Location))
	cte := CTE{Name: n.Ctename, Columns: getNames(n.Aliascolnames), Query: t.subquery(n.Ctequery), Pos: position(n.Location)}
	cte.ReferenceCount = -t.referenceCounts[cte.Name]
	return cte
}

func (t *translator) orderItem(node *pg.Node) OrderItem {
	n := node.GetSortBy()
	rejectIf(n.SortbyDir == pg.SortByDir_SORTBY_USING, "ORDER BY with USING", position(n.Location))
	item := OrderItem{Expr: t.expr(n.Node), Descending: n.SortbyDir == pg.SortByDir_SORTBY_DESC}
	item.NullsFirst = n.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST ||
		n.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_DEFAULT && item.Descending
	return item
}

func (t *translator) body(n *pg.SelectStmt) Body {
	switch {
	case n.Op != pg.SetOperation_SETOP_NONE:
		operator := SetOperator(strings.TrimPrefix(n.Op.String(), "SETOP_"))
		return &SetOperation{Operator: operator, All: n.All, Left: t.query(n.Larg), Right: t.query(n.Rarg)}
	case len(n.ValuesLists) > 0:
		return &Values{Rows: mapNodes(n.ValuesLists, t.list)}
	}
	body := &Select{
		Targets: mapNodes(n.TargetList, t.target), From: mapNodes(n.FromClause, t.from), Where: t.expr(n.WhereClause),
		GroupBy: mapNodes(n.GroupClause, t.groupItem), Grouped: len(n.GroupClause) > 0, Having: t.expr(n.HavingClause),
		DistinctSets: n.GroupDistinct, Windows: mapNodes(n.WindowClause, t.namedWindow),
	}
	// Plain DISTINCT comes as a list of one empty node.
	if body.Distinct = len(n.DistinctClause) > 0 && n.DistinctClause[0].GetNode() == nil; !body.Distinct {
		body.DistinctOn = mapNodes(n.DistinctClause, t.expr)
	}
	return body
}

func (t *translator) target(node *pg.Node) Target {
	n := node.GetResTarget()
	return Target{Expr: t.expr(n.Val), Alias: n.Name}
}

func (t *translator) groupItem(node *pg.Node) Expr {
	switch set, row := node.GetGroupingSet(), node.GetRowExpr(); {
	case set != nil:
		kind := map[pg.GroupingSetKind]SetKind{
			pg.GroupingSetKind_GROUPING_SET_ROLLUP: Rollup, pg.GroupingSetKind_GROUPING_SET_CUBE: Cube,
			pg.GroupingSetKind_GROUPING_SET_SETS: Sets,
		}[set.Kind]
		return &GroupingSet{Pos: toPos(set.Location), Kind: kind, Items: mapNodes(set.Content, t.groupItem)}
	case row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST:
		return &GroupingSet{Pos: toPos(row.Location), Kind: List, Items: mapNodes(row.Args, t.groupItem)}
	default:
		return t.expr(node)
	}
}

// functionRef makes unnest(a, b) two calls.
func (t *translator) functionRef(n *pg.RangeFunction) *FunctionRef {
	ref := &FunctionRef{Ordinality: n.Ordinality, Alias: alias(n.Alias)}
	for _, function := range n.Functions {
		parts := function.GetList().GetItems()
		rejectIf(len(n.Coldeflist) > 0 || len(parts[1].GetList().GetItems()) > 0, "a column definition list", 0)
		e := t.expr(parts[0])
		call, ok := e.(*Call)
		if !ok || call.Name != "unnest" || len(call.Args) < 2 {
			ref.Calls = append(ref.Calls, e)
			continue
		}
		for i := range call.Args {
			one := *call
			one.Args = call.Args[i : i+1]
			ref.Calls = append(ref.Calls, &one)
		}
	}
	return ref
}

func (t *translator) from(node *pg.Node) From {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		if n.RangeVar.Schemaname == "" {
			t.referenceCounts[n.RangeVar.Relname]++
		}
		return &TableRef{Name: relationName(n.RangeVar), Alias: alias(n.RangeVar.Alias)}
	case *pg.Node_RangeTableSample:
		return t.sample(n.RangeTableSample)
	case *pg.Node_RangeSubselect:
		sub := n.RangeSubselect
		if sub.Alias == nil {
			panic(sqlerr.New(sqlerr.SyntaxError, "subquery in FROM must have an alias").
				WithHint("For example, FROM (SELECT ...) [AS] foo."))
		}
		return &DerivedTable{Query: t.subquery(sub.Subquery), Lateral: sub.Lateral, Alias: alias(sub.Alias)}
	case *pg.Node_RangeFunction:
		return t.functionRef(n.RangeFunction)
	case *pg.Node_JoinExpr:
		return t.join(n.JoinExpr)
	default:
		panic(unsupportedNode(node))
	}
}

func (t *translator) sample(n *pg.RangeTableSample) *TableRef {
	pos := position(n.Location)
	if method := builtinName(n.Method, pos); method != "bernoulli" && method != "system" {
		panic(sqlerr.New(sqlerr.UndefinedObject, "tablesample method %s does not exist", method).At(pos))
	}
	if len(n.Args) != 1 {
		panic(sqlerr.New(sqlerr.InvalidTablesampleArgument, "a tablesample method requires 1 argument, not %d", len(n.Args)).At(pos))
	}
	rejectIf(n.Repeatable != nil, "TABLESAMPLE with REPEATABLE", pos)
	ref := t.from(n.Relation).(*TableRef)
	ref.Sample = t.expr(n.Args[0])
	return ref
}

func (t *translator) join(n *pg.JoinExpr) *Join {
	join := &Join{
		Left: t.from(n.Larg), Right: t.from(n.Rarg), Natural: n.IsNatural, Using: getNames(n.UsingClause),
		UsingAlias: n.JoinUsingAlias.GetAliasname(), On: t.expr(n.Quals), Alias: alias(n.Alias),
	}
	switch n.Jointype {
	case pg.JoinType_JOIN_LEFT:
		join.Kind = LeftJoin
	case pg.JoinType_JOIN_RIGHT:
		join.Kind = RightJoin
	case pg.JoinType_JOIN_FULL:
		join.Kind = FullJoin
	}
	return join
}

func alias(n *pg.Alias) Alias {
	return Alias{Name: n.GetAliasname(), Columns: getNames(n.GetColnames())}
}
