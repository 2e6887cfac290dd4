package mysql

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/gsqld/gsqld/sql"
)

// expr translates an expression. Where MySQL gives 0 or 1, the result may be a boolean.
func (t *translator) expr(node ast.ExprNode) sql.Expr {
	defer t.descend()()
	switch pos := t.at(node); n := node.(type) {
	case *driver.ValueExpr:
		return t.literal(n)
	case *driver.ParamMarkerExpr:
		before, _ := slices.BinarySearch(t.markers, n.Offset)
		return &sql.Param{Pos: pos, Number: before + 1}
	case *ast.ColumnNameExpr:
		return t.column(n)
	case *ast.ParenthesesExpr:
		return t.expr(n.Expr)
	case *ast.UnaryOperationExpr:
		return t.unary(n)
	case *ast.BinaryOperationExpr:
		return t.binary(n)
	case *ast.CaseExpr:
		return t.caseExpr(n)
	case *ast.SubqueryExpr:
		return &sql.Subquery{Pos: pos, Query: t.query(n, false)}
	case *ast.FuncCallExpr:
		return t.function(n)
	case *ast.FuncCastExpr:
		return t.cast(n)
	case *ast.AggregateFuncExpr:
		return t.aggregate(n)
	case *ast.WindowFuncExpr:
		return t.windowFunction(n)
	default:
		return t.predicate(node)
	}
}

func (t *translator) predicate(node ast.ExprNode) sql.Expr {
	switch pos := t.at(node); n := node.(type) {
	case *ast.IsNullExpr:
		return &sql.Is{Pos: pos, Arg: t.value(n.Expr), Predicate: sql.IsNull, Negated: n.Not}
	case *ast.IsTruthExpr:
		return &sql.Is{Pos: pos, Arg: t.condition(n.Expr), Predicate: [...]sql.Predicate{sql.IsFalse, sql.IsTrue}[n.True], Negated: n.Not}
	case *ast.BetweenExpr:
		return &sql.Between{Pos: pos, Arg: t.comparisonOperand(n.Expr, n.Left, n.Right), Low: t.comparisonOperand(n.Left, n.Expr), High: t.comparisonOperand(n.Right, n.Expr), Negated: n.Not}
	case *ast.PatternInExpr:
		in := &sql.Quantified{Pos: pos, Symbol: "=", Left: t.comparisonOperand(n.Expr, n.List...)}
		if query := queryOf(n); query != nil {
			in.Query = t.query(query, false)
		} else {
			in.List = mapSlice(n.List, func(item ast.ExprNode) sql.Expr { return t.comparisonOperand(item, n.Expr) })
		}
		if n.Not {
			in.Symbol, in.All = "<>", true
		}
		return in
	case *ast.CompareSubqueryExpr:
		rejectIf(n.Op == opcode.NullEQ, node, "<=> with ANY or ALL")
		return &sql.Quantified{Pos: pos, Symbol: comparisons[n.Op], All: n.All, Left: t.comparisonOperand(n.L), Query: t.query(n.R, false)}
	case *ast.ExistsSubqueryExpr:
		return negatedIf(n.Not, &sql.Subquery{Pos: pos, Query: t.query(n.Sel, false), Exists: true})
	case *ast.PatternLikeOrIlikeExpr:
		like := &sql.Operator{Pos: pos, Symbol: "~~", Left: t.text(n.Expr), Right: t.text(n.Pattern)}
		if !n.IsLike {
			like.Symbol = "~~*"
		}
		if n.Escape != '\\' {
			like.Right = call(pos, "like_escape", like.Right, quoted(pos, string(rune(n.Escape))))
		}
		return negatedIf(n.Not, like)
	case *ast.PatternRegexpExpr:
		return negatedIf(n.Not, t.regexpMatch(n.Expr, n.Pattern))
	case *ast.VariableExpr:
		panic(newUnsupportedError(node, "a variable"))
	default:
		panic(newUnsupportedError(node, "this kind of expression"))
	}
}

// queryOf returns the subquery of an IN, or nil. A second pair of brackets does not make it a list.
func queryOf(n *ast.PatternInExpr) ast.ExprNode {
	if len(n.List) == 1 {
		if query, ok := n.List[0].(*ast.SubqueryExpr); ok {
			return query
		}
	}
	return n.Sel
}

func negatedIf(negated bool, e sql.Expr) sql.Expr {
	if negated {
		return &sql.Not{Pos: sql.Pos(e.Position()), Arg: e}
	}
	return e
}

// regexpMatch is REGEXP. In MySQL's patterns \b is a word's edge, and a dot does not match a line's end.
func (t *translator) regexpMatch(text, pattern ast.ExprNode) sql.Expr {
	source, isString := stringLiteral(pattern)
	rejectIf(!isString, pattern, "a regular expression that is not a literal")
	var out strings.Builder
	for i, brackets := 0, 0; i < len(source); i++ {
		fragment := source[i : i+1]
		switch {
		case fragment == `\` && i+1 < len(source):
			i++
			rejectIf(strings.ContainsAny(source[i:i+1], "yYvZmMcuUx0123456789"), pattern, `the escape \`+source[i:i+1])
			fragment = strings.NewReplacer("b", "y", "B", "Y").Replace(source[i-1 : i+1])
		case brackets == 0 && strings.HasPrefix(source[i:], "(?"):
			rejectIf(!strings.HasPrefix(source[i:], "(?:") && (i > 0 || !strings.HasPrefix(source, "(?i)")), pattern, "this kind of group")
		case brackets > 0 && source[i] > unicode.MaxASCII:
			rejectIf(strings.HasPrefix(source, "(?i)"), pattern, "a case-insensitive set of non-ASCII characters")
		case fragment == "[":
			rejectIf(brackets > 0 && !strings.HasPrefix(source[i:], "[:"), pattern, "a nested set of characters")
			brackets++
		case fragment == "]":
			brackets = max(brackets-1, 0)
		case fragment == "." && brackets == 0:
			fragment = `[^\n\r]`
		case fragment == "$" && brackets == 0:
			fragment = `(?:\n?$)`
		}
		out.WriteString(fragment)
	}
	return &sql.Operator{Pos: t.at(text), Symbol: "~", Left: t.text(text), Right: quoted(t.at(pattern), out.String())}
}

// unsigned is the template of a 64-bit pattern read without a sign, as MySQL's bit operators give it.
func unsigned(bits string) string {
	return "mod((" + bits + ") + 18446744073709551616, 18446744073709551616)"
}

func (t *translator) unary(n *ast.UnaryOperationExpr) sql.Expr {
	switch n.Op {
	case opcode.Plus:
		return t.expr(n.V)
	case opcode.Minus:
		return t.expandTemplate(n, "-number($1)", n.V)
	case opcode.BitNeg:
		return t.expandTemplate(n, unsigned("~number($1)::bigint"), n.V)
	default:
		return negatedIf(true, t.condition(n.V))
	}
}

var comparisons = map[opcode.Op]string{opcode.EQ: "=", opcode.NE: "<>", opcode.LT: "<", opcode.LE: "<=", opcode.GT: ">", opcode.GE: ">="}

var operators = map[opcode.Op]string{
	opcode.Plus:     "number($1) + number($2)",
	opcode.Minus:    "number($1) - number($2)",
	opcode.Mul:      "number($1) * number($2)",
	opcode.Mod:      "number($1) % nullif(number($2), 0)",
	opcode.LogicXor: "truth($1) <> truth($2)",
	opcode.And:      unsigned("number($1)::bigint & number($2)::bigint"),
	opcode.Or:       unsigned("number($1)::bigint | number($2)::bigint"),
	opcode.Xor:      unsigned("number($1)::bigint # number($2)::bigint"),
}

func (t *translator) binary(n *ast.BinaryOperationExpr) sql.Expr {
	switch pos := t.at(n); {
	case n.Op == opcode.LogicAnd, n.Op == opcode.LogicOr:
		// A chain is flat, however long it is.
		operands := []ast.ExprNode{n.R, n.L}
		for left, ok := n.L.(*ast.BinaryOperationExpr); ok && left.Op == n.Op; left, ok = left.L.(*ast.BinaryOperationExpr) {
			operands = append(operands[:len(operands)-1], left.R, left.L)
		}
		slices.Reverse(operands)
		return &sql.BoolExpr{Pos: pos, And: n.Op == opcode.LogicAnd, Args: mapSlice(operands, t.condition)}
	case n.Op == opcode.NullEQ:
		return &sql.Distinct{Pos: pos, Left: t.comparisonOperand(n.L, n.R), Right: t.comparisonOperand(n.R, n.L), Negated: true}
	case comparisons[n.Op] != "":
		return &sql.Operator{Pos: pos, Symbol: comparisons[n.Op], Left: t.comparisonOperand(n.L, n.R), Right: t.comparisonOperand(n.R, n.L)}
	case n.Op == opcode.Div:
		return t.quotient(pos, t.number(n.L), t.number(n.R))
	case n.Op == opcode.IntDiv:
		return newRuleCall(pos, sql.MySQLDiv, t.number(n.L), t.number(n.R))
	default:
		rejectIf(operators[n.Op] == "", n, "shifting bits")
		return t.expandTemplate(n, operators[n.Op], n.L, n.R)
	}
}

func (t *translator) quotient(pos sql.Pos, dividend, divisor sql.Expr) sql.Expr {
	if t.divisionCount++; t.inferringScale {
		return newRuleCall(pos, sql.MySQLQuotientModel, dividend, divisor)
	}
	return newRuleCall(pos, sql.MySQLQuotient, dividend, divisor)
}

func (t *translator) caseExpr(n *ast.CaseExpr) sql.Expr {
	tests := mapSlice(n.WhenClauses, func(when *ast.WhenClause) ast.ExprNode { return when.Expr })
	outcomes := mapSlice(n.WhenClauses, func(when *ast.WhenClause) ast.ExprNode { return when.Result })
	if n.ElseClause != nil {
		outcomes = append(outcomes, n.ElseClause)
	}
	e, results, test := &sql.Case{Pos: t.at(n)}, t.branchResults(outcomes...), t.condition
	if n.Value != nil {
		e.Arg, test = t.comparisonOperand(n.Value, tests...), func(node ast.ExprNode) sql.Expr { return t.comparisonOperand(node, n.Value) }
	}
	for i, node := range tests {
		e.Whens = append(e.Whens, sql.When{Condition: test(node), Result: results[i]})
	}
	if n.ElseClause != nil {
		e.Else = results[len(tests)]
	}
	return e
}
