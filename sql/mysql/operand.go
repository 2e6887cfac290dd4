package mysql

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/sql"
)

// MySQL converts an operand implicitly, by its context. This file has one method for each such conversion.

func newRuleCall(pos sql.Pos, name sql.MySQLRule, args ...sql.Expr) sql.Expr {
	return call(pos, string(name), args...)
}

func call(pos sql.Pos, name string, args ...sql.Expr) *sql.Call {
	return &sql.Call{Pos: pos, Name: name, Args: args}
}

func number(pos sql.Pos, digits string) sql.Expr {
	return &sql.Literal{Pos: pos, Kind: column.Numeric, Text: digits}
}

func quoted(pos sql.Pos, text string) sql.Expr { return &sql.Literal{Pos: pos, Text: text} }

func cast(e sql.Expr, to column.TypeID) sql.Expr {
	return &sql.Cast{Pos: sql.Pos(e.Position()), Arg: e, Type: to.Type()}
}

func stringLiteral(node ast.ExprNode) (string, bool) {
	if value, ok := node.(*driver.ValueExpr); ok && value.Kind() == driver.KindString {
		return value.GetString(), true
	}
	return "", false
}

// integerLiteral also reads a negative number.
func integerLiteral(node ast.ExprNode) (int64, bool) {
	sign := int64(1)
	if unary, ok := node.(*ast.UnaryOperationExpr); ok && unary.Op.String() == "minus" {
		node, sign = unary.V, -1
	}
	if value, ok := node.(*driver.ValueExpr); ok && value.Kind() == driver.KindInt64 {
		return sign * value.GetInt64(), true
	}
	return 0, false
}

func isNull(node ast.ExprNode) bool {
	value, ok := node.(*driver.ValueExpr)
	return ok && value.Kind() == driver.KindNull
}

func (t *translator) literal(n *driver.ValueExpr) sql.Expr {
	switch pos := t.at(n); n.Kind() {
	case driver.KindNull:
		return &sql.Literal{Pos: pos, Null: true}
	case driver.KindInt64:
		return number(pos, strconv.FormatInt(n.GetInt64(), 10))
	case driver.KindUint64:
		return number(pos, strconv.FormatUint(n.GetUint64(), 10))
	case driver.KindMysqlDecimal:
		return number(pos, n.GetMysqlDecimal().String())
	case driver.KindFloat64:
		return cast(quoted(pos, strconv.FormatFloat(n.GetFloat64(), 'g', -1, 64)), column.Float8)
	case driver.KindString:
		rejectIf(!isUTF8(n.Type.GetCharset()) || pgcodec.CheckEncoding(n.GetString()) != nil, n, "a string that is not UTF-8, or that holds NUL,")
		return quoted(pos, n.GetString())
	default:
		panic(newUnsupportedError(n, "a hexadecimal or bit literal"))
	}
}

func isUTF8(charset string) bool { return slices.Contains([]string{"", "utf8", "utf8mb4"}, charset) }

// condition returns nil for an absent node.
func (t *translator) condition(node ast.ExprNode) sql.Expr {
	if node == nil {
		return nil
	}
	if _, isString := stringLiteral(node); isString {
		return newRuleCall(t.at(node), sql.MySQLTruth, t.number(node))
	}
	return newRuleCall(t.at(node), sql.MySQLTruth, t.expr(node))
}

func (t *translator) value(node ast.ExprNode) sql.Expr {
	return newRuleCall(t.at(node), sql.MySQLValue, t.expr(node))
}

// displayValue translates a value that is output, grouped or converted to text. MySQL computes a quotient with
// more digits than its type has, and rounds only at these points.
func (t *translator) displayValue(node ast.ExprNode) sql.Expr {
	before := t.divisionCount
	value := t.value(node)
	if t.divisionCount == before || t.inferringScale {
		return value
	}
	t.inferringScale = true
	model := t.value(node)
	t.inferringScale, t.divisionCount = false, before
	return newRuleCall(t.at(node), sql.MySQLRoundForDisplay, value, model)
}

var (
	floatSyntax     = regexp.MustCompile(`^ *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *$`)
	integerSyntax   = regexp.MustCompile(`^-?\d+$`)
	timestampSyntax = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?([ T]\d\d?:\d\d?(:\d\d?(\.\d*)?)?)?$`)
)

func (t *translator) number(node ast.ExprNode) sql.Expr {
	if text, isString := stringLiteral(node); isString {
		rejectIf(!floatSyntax.MatchString(text), node, "a string that is not all a number, as a number,")
		return cast(t.expr(node), column.Float8)
	}
	return newRuleCall(t.at(node), sql.MySQLNumber, t.expr(node))
}

func (t *translator) integer(node ast.ExprNode) sql.Expr {
	text, isString := stringLiteral(node)
	rejectIf(isString && !integerSyntax.MatchString(text), node, "a string that is not an integer, as an integer,")
	return cast(t.number(node), column.Int4)
}

func (t *translator) text(node ast.ExprNode) sql.Expr {
	return newRuleCall(t.at(node), sql.MySQLText, t.displayValue(node))
}

// temporal is a date, a timestamp or a time of day.
func (t *translator) temporal(node ast.ExprNode) sql.Expr {
	text, isString := stringLiteral(node)
	switch parts := timestampSyntax.FindStringSubmatch(text); {
	case formatsDay(node):
		return cast(t.expr(node), column.Date)
	case !isString:
		return newRuleCall(t.at(node), sql.MySQLTemporal, t.expr(node))
	case parts == nil:
		panic(newUnsupportedError(node, "a date that is not written as YYYY-MM-DD"))
	case parts[1] == "":
		return cast(t.expr(node), column.Date)
	default:
		return cast(t.expr(node), column.Timestamp)
	}
}

var dayFormat = regexp.MustCompile(`^%Y-(%m|\d\d)-(%d|\d\d)( .*)?$`)

// formatParts matches the format of a DATE_FORMAT that writes a date, perhaps with a time. It returns
// nil for any other node.
func formatParts(node ast.ExprNode) []string {
	if n, ok := node.(*ast.FuncCallExpr); ok && n.FnName.L == "date_format" && len(n.Args) == 2 {
		format, _ := stringLiteral(n.Args[1])
		return dayFormat.FindStringSubmatch(format)
	}
	return nil
}

func formatsDay(node ast.ExprNode) bool {
	parts := formatParts(node)
	return parts != nil && parts[3] == ""
}

// branchResults translates the results of a CASE, IF or COALESCE. If one is a string literal, all become
// strings.
func (t *translator) branchResults(nodes ...ast.ExprNode) []sql.Expr {
	if slices.ContainsFunc(nodes, func(node ast.ExprNode) bool { _, isString := stringLiteral(node); return isString }) {
		return mapSlice(nodes, t.text)
	}
	return mapSlice(nodes, t.value)
}

// comparisonOperand translates an operand that is compared with others.
func (t *translator) comparisonOperand(node ast.ExprNode, others ...ast.ExprNode) sql.Expr {
	switch n := node.(type) {
	case *ast.SubqueryExpr:
		return t.expr(node) // which may stand for a row
	case *ast.RowExpr:
		row := &sql.Row{Pos: t.at(node)}
		for i, field := range n.Values {
			var beside []ast.ExprNode
			for _, other := range others {
				if other, ok := other.(*ast.RowExpr); ok && i < len(other.Values) {
					beside = append(beside, other.Values[i])
				}
			}
			row.Fields = append(row.Fields, t.comparisonOperand(field, beside...))
		}
		return row
	}
	args := []sql.Expr{t.value(node)}
	if formatParts(node) != nil && len(others) > 0 {
		return newRuleCall(t.at(node), sql.MySQLCompareWithTemporal, append(args, mapSlice(others, t.value)...)...)
	}
	for _, other := range others {
		if _, isString := stringLiteral(other); isString {
			args = append(args, t.expr(other))
		}
	}
	if len(args) == 1 {
		return args[0]
	}
	return newRuleCall(t.at(node), sql.MySQLCompareWithLiterals, args...)
}
