package overload

import (
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// FormatValue returns the output text of e, which for boolean and character(n) differs from its cast to text.
func (r *Resolver) FormatValue(e expr.Expr) expr.Expr {
	cast := r.types.Cast(e, column.Text)
	switch t := e.Type(); {
	case t.ID == column.Bool:
		return r.Apply("left", 0, cast, fold.Int4(1))
	case t.ID == column.Char && t.Length > 0:
		return r.Apply("rpad", 0, cast, fold.Int4(t.Length))
	default:
		return cast
	}
}

// FormatRecord returns the output text of a record with the given fields.
func (r *Resolver) FormatRecord(fields []expr.Expr) expr.Expr {
	parts := []expr.Expr{fold.Text("(")}
	for i, field := range fields {
		if i > 0 {
			parts = append(parts, fold.Text(","))
		}
		parts = append(parts, fold.Coalesce(fold.Call(newRecordFieldFunction(), r.FormatValue(field)), fold.Text("")))
	}
	return r.Reduce("||", 0, append(parts, fold.Text(")")))
}

// newRecordFieldFunction returns the function that quotes a field within a record's output text.
func newRecordFieldFunction() *function.Function {
	t := column.Text.Type()
	return &function.Function{
		Name: "record_field", Args: []column.Type{t}, Result: t,
		Eval: function.MapInfallible1(func(field string) string {
			if field != "" && !strings.ContainsAny(field, "\"\\(), \t\n\v\f\r") {
				return field
			}
			return `"` + strings.ReplaceAll(strings.ReplaceAll(field, `\`, `\\`), `"`, `""`) + `"`
		}),
	}
}
