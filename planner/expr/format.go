package expr

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/internal/generic"
)

// maxFormattedValues is the number of values of an IN list that are printed.
const maxFormattedValues = 10

// IsOperator reports whether a function's name is a symbol.
func IsOperator(name string) bool { return !strings.ContainsFunc(name, unicode.IsLetter) }

// Formatter formats expressions in SQL-like syntax. The function itself returns a column's name.
type Formatter func(*Column) string

// Format returns e's text.
func (f Formatter) Format(e Expr) string {
	switch e := e.(type) {
	case *Column:
		return f(e)
	case *Const:
		return formatValue(e.Value)
	case *Call:
		return f.formatCall(e)
	case *And:
		return f.formatOperands(e.Args, " AND ")
	case *Or:
		return f.formatOperands(e.Args, " OR ")
	case *Not:
		return "NOT " + f.formatOperand(e.Arg)
	case *IsNull:
		return f.formatOperand(e.Arg) + " IS NULL"
	case *NotDistinct:
		return f.formatOperands(e.Children(), " IS NOT DISTINCT FROM ")
	case *Coalesce:
		return "COALESCE(" + f.formatList(e.Args) + ")"
	case *In:
		return f.formatOperand(e.Arg) + " IN (" + formatValues(e.Values) + ")"
	case *Case:
		var text strings.Builder
		for _, b := range e.Branches {
			fmt.Fprintf(&text, " WHEN %s THEN %s", f.Format(b.When), f.Format(b.Then))
		}
		return "CASE" + text.String() + " ELSE " + f.Format(e.Else) + " END"
	default:
		return "(subquery)"
	}
}

func (f Formatter) formatCall(e *Call) string {
	switch name := e.Func.Name; {
	case e.Func.BinaryCoercible:
		return f.Format(e.Args[0])
	case name == function.CastName:
		return f.formatOperand(e.Args[0]) + name + e.Func.Result.ID.ShortName()
	case name == "[]", name == "[:]":
		return f.formatOperand(e.Args[0]) + "[" + f.formatOperands(e.Args[1:], ":") + "]"
	case name == "ARRAY":
		return "ARRAY[" + f.formatList(e.Args) + "]"
	case strings.HasSuffix(name, " ANY"), strings.HasSuffix(name, " ALL"):
		return f.formatOperand(e.Args[0]) + " " + name + "(" + f.formatList(e.Args[1:]) + ")"
	case !IsOperator(name):
		return name + "(" + f.formatList(e.Args) + ")"
	case len(e.Args) == 1:
		return name + f.formatOperand(e.Args[0])
	default:
		return f.formatOperands(e.Args, " "+name+" ")
	}
}

// formatOperand parenthesizes e unless its syntax is self-delimiting.
func (f Formatter) formatOperand(e Expr) string {
	switch e := e.(type) {
	case *Column, *Const, *Coalesce, *Case:
		return f.Format(e)
	case *Call:
		if e.Func.BinaryCoercible {
			return f.formatOperand(e.Args[0])
		}
		if e.Func.Name == function.CastName || !IsOperator(e.Func.Name) {
			return f.Format(e)
		}
	}
	return "(" + f.Format(e) + ")"
}

func (f Formatter) formatOperands(args []Expr, separator string) string {
	return strings.Join(generic.Map(args, f.formatOperand), separator)
}
func (f Formatter) formatList(args []Expr) string {
	return strings.Join(generic.Map(args, f.Format), ", ")
}

func formatValue(v column.Value) string {
	switch kind := v.Type.ID; {
	case v.Null:
		return "NULL"
	case kind == column.Bool:
		return fmt.Sprint(v.Int != 0)
	case kind.IsInteger() || kind == column.Numeric || kind.Physical() == column.PhysicalFloat64:
		return string(pgcodec.AppendText(nil, v, time.UTC))
	default:
		return "'" + strings.ReplaceAll(string(pgcodec.AppendText(nil, v, time.UTC)), "'", "''") + "'"
	}
}

func formatValues(values *column.Vector) string {
	var texts []string
	for i := range min(values.Len(), maxFormattedValues) {
		texts = append(texts, formatValue(values.Value(i)))
	}
	if more := values.Len() - maxFormattedValues; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, ", ")
}
