package aggregate

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

func expandStringAgg(c *Call) expr.Expr {
	k := column.Text
	if c.Args[0].Type().ID == column.Bytea || c.Args[1].Type().ID == column.Bytea {
		k = column.Bytea
	}
	for _, arg := range c.Args {
		argKind := arg.Type().ID
		convertsToText := argKind.IsText() || argKind == column.InternalChar
		if argKind != k && argKind != column.Unknown && (k != column.Text || !convertsToText) {
			panic(binderr.UndefinedFunction(c.syntax, c.Args...))
		}
	}
	value, separator := c.addOperand(c.b.Cast(c.Args[0], k)), c.b.Cast(c.Args[1], k)
	if fold.IsVariable(separator) {
		separator = c.addOperand(separator)
	}
	return c.accumulate(expr.Concat, value, fold.Coalesce(separator, fold.Const(column.Value{Type: k.Type()})))
}

func expandArrayAgg(c *Call) expr.Expr {
	if c.Args[0].Type().ID == column.Unknown {
		panic(binderr.AmbiguousFunction(c.syntax, c.Args...))
	}
	binderr.CheckArrayElement(c.Args[0], c.syntax.Position())
	value := c.addOperand(c.Args[0])
	included := c.addFilterOperand()
	return c.accumulate(expr.List, value, included)
}

// defineJSONAgg defines an aggregate that builds a JSON array of one argument, or an object of two.
func defineJSONAgg(argCount int, result column.TypeID) Definition {
	return Definition{ArgCount: argCount, Expand: func(c *Call) expr.Expr { return c.b.Cast(buildJSONText(c), result) }}
}

// buildJSONText concatenates the texts of an array's elements or of an object's members.
func buildJSONText(c *Call) expr.Expr {
	var operands []expr.Expr
	for _, arg := range c.Args {
		operands = append(operands, c.addOperand(c.b.Types.DefaultToText(arg)))
	}
	constructor, opening, separator, closing := "json_build_array", "[", fold.Text(", "), "]"
	if len(operands) == 2 {
		constructor, opening, closing = "json_build_object", "{ ", " }"
	} else if operands[0].Type().ID.IsArray() || c.IsRecord(c.syntax.Args[0]) {
		separator = fold.If(fold.IsNull(operands[0]), separator, fold.Text(", \n "))
	}
	included, singleton := c.addFilterOperand(), c.b.Cast(c.b.Funcs.Apply(constructor, c.syntax.Position(), operands...), column.Text)
	part := c.b.Call("left", c.b.Call("substr", singleton, fold.Int4(2)), fold.Int4(-1))
	items := c.accumulate(expr.Concat, fold.When(included, part), separator)
	return c.b.Funcs.Reduce("||", 0, []expr.Expr{fold.Text(opening), items, fold.Text(closing)})
}
