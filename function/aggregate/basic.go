package aggregate

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

func expandCount(c *Call) expr.Expr {
	arg := expr.Bool(true)
	if len(c.Args) > 0 {
		arg = c.b.Types.DefaultToText(c.Args[0])
	}
	counted := c.addOperand(arg)
	return c.accumulate(expr.Count, counted, nil)
}

// CountRecords expands count of a record. presence is NULL where the record itself is. A record whose fields are
// NULL is counted, and DISTINCT treats such fields as equal. fields are bound with bindField.
func (c *Call) CountRecords(presence expr.Expr, fields []sql.Expr, bindField func(sql.Expr) expr.Expr) expr.Expr {
	counted := c.addOperand(presence)
	for _, field := range fields {
		if value := c.b.Types.DefaultToText(bindField(field)); c.distinctKeys != nil {
			c.addOperand(value)
		}
	}
	return c.accumulate(expr.Count, counted, nil)
}

// accumulateSum sums the argument in a type that is wide enough. It also returns the operand.
func (c *Call) accumulateSum() (sum, operand expr.Expr) {
	sumKind := c.Args[0].Type().ID
	switch sumKind {
	case column.Int2, column.Int4:
		sumKind = column.Int8
	case column.Int8:
		sumKind = column.Numeric
	case column.Float4:
		sumKind = column.Float8
	case column.Numeric, column.Float8, column.Interval:
	case column.Unknown:
		panic(binderr.AmbiguousFunction(c.syntax, c.Args...))
	default:
		panic(binderr.UndefinedFunction(c.syntax, c.Args...))
	}
	operand = c.addOperand(c.Args[0])
	return c.accumulate(expr.Sum, c.b.Cast(operand, sumKind), nil), operand
}

func expandSum(c *Call) expr.Expr {
	total, _ := c.accumulateSum()
	if c.Args[0].Type().ID == column.Float4 {
		return c.b.Cast(total, column.Float4)
	}
	return total
}

// expandAvg cannot divide by zero, because the sum of no values is NULL.
func expandAvg(c *Call) expr.Expr {
	total, operand := c.accumulateSum()
	if total.Type().ID == column.Int8 {
		total = c.b.Cast(total, column.Numeric)
	}
	return c.b.Funcs.Apply("/", c.syntax.Position(), total, c.accumulate(expr.Count, operand, nil))
}

func defineMinMax(op expr.AggregateOp) Definition {
	return Definition{ArgCount: 1, Expand: func(c *Call) expr.Expr {
		arg := c.b.Types.DefaultToText(c.Args[0])
		switch arg.Type().ID {
		case column.Bool, column.Bytea, column.UUID, column.JSON, column.JSONB, column.Void:
			panic(binderr.UndefinedFunction(c.syntax, arg))
		case column.Varchar, column.Name:
			return c.b.Cast(c.accumulate(op, c.applyFilter(arg), nil), column.Text)
		default:
			binderr.Check(arg.Type().ID.CheckKey(), c.syntax.Position())
			return c.accumulate(op, c.applyFilter(arg), nil)
		}
	}}
}

// defineBoolean defines AND as the minimum, or OR as the maximum, of booleans.
func defineBoolean(op expr.AggregateOp) Definition {
	return Definition{ArgCount: 1, Expand: func(c *Call) expr.Expr {
		if k := c.Args[0].Type().ID; k != column.Bool && k != column.Unknown {
			panic(binderr.UndefinedFunction(c.syntax, c.Args...))
		}
		return c.accumulate(op, c.applyFilter(c.b.Cast(c.Args[0], column.Bool)), nil)
	}}
}

// addIntegerOperand checks that the argument is an integer, and returns its operand.
func (c *Call) addIntegerOperand() expr.Expr {
	switch k := c.Args[0].Type().ID; {
	case k == column.Unknown:
		panic(binderr.AmbiguousFunction(c.syntax, c.Args...))
	case !k.IsInteger():
		panic(binderr.UndefinedFunction(c.syntax, c.Args...))
	}
	return c.addOperand(c.Args[0])
}

func defineBitwise(op expr.AggregateOp) Definition {
	return Definition{ArgCount: 1, Expand: func(c *Call) expr.Expr { return c.accumulate(op, c.addIntegerOperand(), nil) }}
}

// expandBitAnd applies De Morgan's law, since the engines have no primitive for AND.
func expandBitAnd(c *Call) expr.Expr {
	return c.b.Call("~", c.accumulate(expr.BitOr, c.b.Call("~", c.addIntegerOperand()), nil))
}
