package mysql

import (
	"fmt"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/sql"
)

// expandTemplate translates node by template: an expression in PostgreSQL's grammar in which each argument is
// wrapped in its conversion, such as text($1) or number($2). A template never contains user text.
func (t *translator) expandTemplate(node ast.ExprNode, template string, args ...ast.ExprNode) sql.Expr {
	if t.templates[template] == nil {
		statements, err := sql.Parse("SELECT " + template)
		if err != nil {
			panic(fmt.Sprintf("template %s: %v", template, err))
		}
		t.templates[template] = statements[0].(*sql.Query).Body.(*sql.Select).Targets[0].Expr
	}
	f := templateExpander{translator: t, pos: t.at(node), args: args, used: make([]bool, len(args))}
	return f.copy(t.templates[template])
}

type templateExpander struct {
	*translator
	pos  sql.Pos
	args []ast.ExprNode
	used []bool
}

func (f templateExpander) copy(e sql.Expr) sql.Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *sql.Literal:
		return &sql.Literal{Pos: f.pos, Kind: e.Kind, Text: e.Text, Null: e.Null}
	case *sql.Operator:
		return &sql.Operator{Pos: f.pos, Symbol: e.Symbol, Left: f.copy(e.Left), Right: f.copy(e.Right)}
	case *sql.BoolExpr:
		return &sql.BoolExpr{Pos: f.pos, And: e.And, Args: mapSlice(e.Args, f.copy)}
	case *sql.Is:
		return &sql.Is{Pos: f.pos, Arg: f.copy(e.Arg), Predicate: e.Predicate, Negated: e.Negated}
	case *sql.Cast:
		return &sql.Cast{Pos: f.pos, Arg: f.copy(e.Arg), Type: e.Type}
	case *sql.Case:
		return &sql.Case{Pos: f.pos, Else: f.copy(e.Else), Whens: mapSlice(e.Whens, func(when sql.When) sql.When {
			return sql.When{Condition: f.copy(when.Condition), Result: f.copy(when.Result)}
		})}
	case *sql.Call:
		if len(e.Args) == 1 {
			if param, ok := e.Args[0].(*sql.Param); ok {
				return f.argument(e.Name, param.Number-1)
			}
		}
		return call(f.pos, e.Name, mapSlice(e.Args, f.copy)...)
	default:
		panic(fmt.Sprintf("a template has a %T", e))
	}
}

// argument translates argument i with the named conversion. It is translated again for each use.
func (f templateExpander) argument(conversion string, i int) (e sql.Expr) {
	node, randCallCount := f.args[i], f.randCallCount
	switch conversion {
	case "truth":
		e = f.condition(node)
	case "displayed":
		e = f.displayValue(node)
	case "number":
		e = f.number(node)
	case "double":
		e = cast(f.number(node), column.Float8)
	case "whole":
		e = f.integer(node)
	case "text":
		e = f.text(node)
	case "temporal":
		e = f.temporal(node)
	case "day":
		e = cast(f.temporal(node), column.Date)
	case "clock":
		e = newRuleCall(f.pos, sql.MySQLDateAsTimestamp, f.temporal(node))
	default:
		panic("a template needs an argument as " + conversion)
	}
	rejectIf(f.used[i] && f.randCallCount > randCallCount, node, "RAND() in this place")
	f.used[i] = true
	return e
}
