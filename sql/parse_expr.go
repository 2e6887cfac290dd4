package sql

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// expr returns nil for an absent node.
func (t *translator) expr(node *pg.Node) Expr {
	switch n := node.GetNode().(type) {
	case nil:
		return nil
	case *pg.Node_AConst:
		return literal(n.AConst)
	case *pg.Node_ParamRef:
		return &Param{Pos: toPos(n.ParamRef.Location), Number: int(n.ParamRef.Number)}
	case *pg.Node_SetToDefault:
		return &Default{Pos: toPos(n.SetToDefault.Location)}
	case *pg.Node_ColumnRef:
		return columnRef(n.ColumnRef)
	case *pg.Node_AExpr:
		return t.operator(n.AExpr)
	case *pg.Node_BoolExpr:
		return t.translateBoolExpr(n.BoolExpr)
	case *pg.Node_NullTest:
		negated := n.NullTest.Nulltesttype == pg.NullTestType_IS_NOT_NULL
		return &Is{Pos: toPos(n.NullTest.Location), Arg: t.expr(n.NullTest.Arg), Predicate: IsNull, Negated: negated}
	case *pg.Node_BooleanTest:
		test, negated := strings.CutPrefix(strings.TrimPrefix(n.BooleanTest.Booltesttype.String(), "IS_"), "NOT_")
		return &Is{Pos: toPos(n.BooleanTest.Location), Arg: t.expr(n.BooleanTest.Arg), Predicate: Predicate(test), Negated: negated}
	case *pg.Node_SubLink:
		return t.subLink(n.SubLink)
	case *pg.Node_CaseExpr:
		return t.caseExpr(n.CaseExpr)
	case *pg.Node_TypeCast:
		return t.cast(n.TypeCast)
	case *pg.Node_CollateClause:
		checkCollation(n.CollateClause)
		return t.expr(n.CollateClause.Arg)
	case *pg.Node_RowExpr:
		return &Row{Pos: toPos(n.RowExpr.Location), Fields: mapNodes(n.RowExpr.Args, t.expr)}
	case *pg.Node_FuncCall:
		return t.call(n.FuncCall)
	case *pg.Node_GroupingFunc:
		return &Call{Pos: toPos(n.GroupingFunc.Location), Name: "grouping", Args: mapNodes(n.GroupingFunc.Args, t.expr)}
	case *pg.Node_CoalesceExpr:
		return &Call{Pos: toPos(n.CoalesceExpr.Location), Name: "coalesce", Args: mapNodes(n.CoalesceExpr.Args, t.expr)}
	case *pg.Node_MinMaxExpr:
		name := strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_"))
		return &Call{Pos: toPos(n.MinMaxExpr.Location), Name: name, Args: mapNodes(n.MinMaxExpr.Args, t.expr)}
	case *pg.Node_SqlvalueFunction:
		return valueFunction(n.SqlvalueFunction)
	case *pg.Node_AArrayExpr:
		return &Array{Pos: toPos(n.AArrayExpr.Location), Elements: mapNodes(n.AArrayExpr.Elements, t.expr)}
	case *pg.Node_AIndirection:
		return t.indirection(n.AIndirection)
	default:
		panic(unsupportedNode(node))
	}
}

func (t *translator) list(node *pg.Node) []Expr { return mapNodes(node.GetList().GetItems(), t.expr) }

func literal(n *pg.A_Const) *Literal {
	result := &Literal{Pos: toPos(n.Location), Null: n.Isnull}
	switch v := n.Val.(type) {
	case *pg.A_Const_Ival:
		result.Kind, result.Text = column.Numeric, strconv.Itoa(int(v.Ival.GetIval()))
	case *pg.A_Const_Fval:
		result.Kind, result.Text = column.Numeric, v.Fval.GetFval()
	case *pg.A_Const_Boolval:
		result.Kind, result.Text = column.Bool, strconv.FormatBool(v.Boolval.GetBoolval())
	case *pg.A_Const_Sval:
		result.Text = v.Sval.GetSval()
	case *pg.A_Const_Bsval:
		panic(sqlerr.Unsupported("a bit string").At(result.Position()))
	}
	return result
}

func columnRef(n *pg.ColumnRef) *ColumnRef {
	parts := padQualifiedName(getNames(n.Fields), 3, position(n.Location))
	star := n.Fields[len(n.Fields)-1].GetAStar() != nil
	return &ColumnRef{Pos: toPos(n.Location), Schema: parts[0], Table: parts[1], Name: parts[2], Star: star}
}

func (t *translator) operator(n *pg.A_Expr) Expr {
	pos, left := toPos(n.Location), t.expr(n.Lexpr)
	symbol := builtinName(n.Name, pos.Position())
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		return &Operator{Pos: pos, Symbol: symbol, Left: left, Right: t.expr(n.Rexpr)}
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		all := n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL
		return &Quantified{Pos: pos, Symbol: symbol, All: all, Left: left, Array: t.expr(n.Rexpr)}
	case pg.A_Expr_Kind_AEXPR_IN:
		return &Quantified{Pos: pos, Symbol: symbol, All: symbol == "<>", Left: left, List: t.list(n.Rexpr)}
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return &Distinct{Pos: pos, Left: left, Right: t.expr(n.Rexpr), Negated: n.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT}
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return &Call{Pos: pos, Name: "nullif", Args: []Expr{left, t.expr(n.Rexpr)}}
	default: // the four kinds of BETWEEN, whose symbol is their keywords
		bounds := t.list(n.Rexpr)
		return &Between{
			Pos: pos, Arg: left, Low: bounds[0], High: bounds[1],
			Negated: strings.HasPrefix(symbol, "NOT"), Symmetric: strings.HasSuffix(symbol, "SYMMETRIC"),
		}
	}
}

func (t *translator) translateBoolExpr(n *pg.BoolExpr) Expr {
	args := mapNodes(n.Args, t.expr)
	if n.Boolop == pg.BoolExprType_NOT_EXPR {
		return &Not{Pos: toPos(n.Location), Arg: args[0]}
	}
	return &BoolExpr{Pos: toPos(n.Location), And: n.Boolop == pg.BoolExprType_AND_EXPR, Args: args}
}

func (t *translator) subLink(n *pg.SubLink) Expr {
	pos, query := toPos(n.Location), t.subquery(n.Subselect)
	switch n.SubLinkType {
	case pg.SubLinkType_EXPR_SUBLINK, pg.SubLinkType_EXISTS_SUBLINK:
		return &Subquery{Pos: pos, Query: query, Exists: n.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK}
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		symbol := "="
		if len(n.OperName) > 0 {
			symbol = builtinName(n.OperName, pos.Position())
		}
		all := n.SubLinkType == pg.SubLinkType_ALL_SUBLINK
		return &Quantified{Pos: pos, Symbol: symbol, All: all, Left: t.expr(n.Testexpr), Query: query}
	default:
		return &Subquery{Pos: pos, Query: query, Array: true}
	}
}

func (t *translator) caseExpr(n *pg.CaseExpr) *Case {
	whens := mapNodes(n.Args, func(node *pg.Node) When {
		return When{Condition: t.expr(node.GetCaseWhen().Expr), Result: t.expr(node.GetCaseWhen().Result)}
	})
	return &Case{Pos: toPos(n.Location), Arg: t.expr(n.Arg), Whens: whens, Else: t.expr(n.Defresult)}
}

func (t *translator) call(n *pg.FuncCall) *Call {
	pos := position(n.Location)
	rejectIf(n.FuncVariadic, "VARIADIC", pos)
	call := &Call{Pos: Pos(pos), Name: functionName(n.Funcname, pos), Star: n.AggStar, Distinct: n.AggDistinct, Filter: t.expr(n.AggFilter)}
	argNames := mapNodes(n.Args, func(node *pg.Node) string { return node.GetNamedArgExpr().GetName() })
	if slices.ContainsFunc(argNames, func(name string) bool { return name != "" }) {
		call.ArgNames = argNames
	}
	call.Args = mapNodes(n.Args, func(node *pg.Node) Expr {
		if named := node.GetNamedArgExpr(); named != nil {
			node = named.Arg
		}
		return t.expr(node)
	})
	t.callClauses(call, n)
	return call
}

// functionName lets through the one function that clients call in information_schema.
func functionName(nodes []*pg.Node, pos int) string {
	if parts := getNames(nodes); slices.Equal(parts, []string{"information_schema", "_pg_expandarray"}) {
		return parts[1]
	}
	return builtinName(nodes, pos)
}

// valueFunction translates a keyword such as CURRENT_DATE.
func valueFunction(n *pg.SQLValueFunction) Expr {
	keyword, hasPrecision := strings.CutSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N")
	rejectIf(keyword == "CURRENT_TIME", keyword, position(n.Location))
	call := &Call{Pos: toPos(n.Location), Name: strings.ToLower(keyword)}
	if !hasPrecision {
		return call
	}
	kind := map[string]column.TypeID{"CURRENT_TIMESTAMP": column.TimestampTZ, "LOCALTIMESTAMP": column.Timestamp, "LOCALTIME": column.Time}[keyword]
	return &Cast{Pos: call.Pos, Arg: call, Type: withFractionalPrecision(kind, int(n.Typmod))}
}
