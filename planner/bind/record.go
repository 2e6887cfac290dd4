package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// record is a row in a position where a value is expected: ROW(…), a range variable's name or table.*. There is
// no composite type, so each construct that accepts a record expands it over the fields.
type record struct {
	names  []string
	fields []sql.Expr
	// presence returns an expression that is NULL in the rows that an outer join has null-extended. It is nil if
	// there can be none.
	presence func() sql.Expr
}

// resolveRecord returns the record that e denotes, or nil if e is not one.
func (s *nameScope) resolveRecord(e sql.Expr) *record {
	if row, ok := e.(*sql.Row); ok {
		r := &record{fields: s.expandStarsInList(row.Fields)}
		for i := range r.fields {
			r.names = append(r.names, "f"+strconv.Itoa(i+1))
		}
		return r
	}
	ref, ok := e.(*sql.ColumnRef)
	if !ok {
		return nil
	}
	level, t := s.resolveWholeRow(ref)
	if t == nil || t.isScalarFunction {
		return nil
	}
	r := &record{}
	for _, a := range t.columns {
		r.names, r.fields = append(r.names, a.name), append(r.fields, s.newReference(level, t, a, ref.Pos))
	}
	if t.presenceColumn != nil {
		r.presence = func() sql.Expr {
			a := attribute{tableName: t.name, name: "*", column: t.presenceColumn()}
			if len(t.columns) > 0 {
				a.primaryKey = t.columns[0].primaryKey
			}
			return s.newReference(level, t, a, ref.Pos)
		}
	}
	return r
}

// resolveWholeRow returns the range variable whose whole row ref denotes, or nil. A column takes precedence over
// a range variable of the same name.
func (s *nameScope) resolveWholeRow(ref *sql.ColumnRef) (*nameScope, *rangeVar) {
	if ref.Star && ref.Table != "" {
		return s.resolveQualifier(ref)
	}
	if ref.Star || ref.Table != "" {
		return nil, nil
	}
	hasColumn := func(t *rangeVar) bool { return !t.isJoinInput && slices.ContainsFunc(t.columns, hasName(ref.Name)) }
	for level := s; level != nil; level = level.outer {
		if slices.ContainsFunc(level.rangeVars, hasColumn) {
			return nil, nil
		}
	}
	return s.findRangeVar("", ref.Name)
}

// recordBinder binds the expressions that accept a record: field selection, and conversion to JSON or text.
type recordBinder struct {
	exprs   *exprBinder
	scope   *nameScope
	builder *build.ExprBuilder
}

// bindPresence returns an expression that is NULL where r as a whole is, and true elsewhere.
func (b recordBinder) bindPresence(r *record) expr.Expr {
	if r.presence == nil {
		return expr.Bool(true)
	}
	return b.exprs.bind(r.presence())
}

// nullIfAbsent returns value, or NULL where r as a whole is.
func (b recordBinder) nullIfAbsent(r *record, value expr.Expr) expr.Expr {
	if r.presence == nil {
		return value
	}
	return fold.When(b.bindPresence(r), value)
}

// acceptsRecords reports whether the function name converts its arguments to JSON.
func acceptsRecords(name string) bool {
	return slices.Contains([]string{"to_json", "json_build_object", "json_build_array", "json_agg", "json_object_agg"},
		strings.Replace(name, "jsonb", "json", 1))
}

// bindJSONArgument binds e, converting it to a JSON object if it is a record.
func (b recordBinder) bindJSONArgument(e sql.Expr) expr.Expr {
	if r := b.scope.resolveRecord(e); r != nil {
		return b.convertToJSON(r)
	}
	return b.exprs.bind(e)
}

func (b recordBinder) convertToJSON(r *record) expr.Expr {
	parts := []expr.Expr{fold.Text("{")}
	for i, field := range r.fields {
		key := string(pgjson.AppendQuoted(nil, r.names[i])) + ":"
		if i > 0 {
			key = "," + key
		}
		value := b.builder.Call("to_json", b.builder.Types.DefaultToText(b.bindJSONArgument(field)))
		parts = append(parts, fold.Text(key), fold.Coalesce(b.builder.Cast(value, column.Text), fold.Text("null")))
	}
	return b.nullIfAbsent(r, b.builder.Cast(b.builder.Funcs.Reduce("||", 0, append(parts, fold.Text("}"))), column.JSON))
}

func (b recordBinder) bindRowToJSON(call *sql.Call) expr.Expr {
	if len(call.Args) == 2 {
		panic(sqlerr.Unsupported("row_to_json with line feeds").At(call.Position()))
	}
	if len(call.Args) == 1 {
		if r := b.scope.resolveRecord(call.Args[0]); r != nil {
			return b.convertToJSON(r)
		}
	}
	panic(binderr.UndefinedFunction(call, sliceutil.Map(call.Args, b.exprs.bind)...))
}

// bindTextArgument binds e, converting it to text if it is a record.
func (b recordBinder) bindTextArgument(e sql.Expr) expr.Expr {
	if r := b.scope.resolveRecord(e); r != nil {
		return b.nullIfAbsent(r, b.builder.Funcs.FormatRecord(sliceutil.Map(r.fields, b.bindTextArgument)))
	}
	return b.exprs.bind(e)
}

// bindFieldSelection binds (record).name, also for the records of a set-returning function.
func (b recordBinder) bindFieldSelection(e *sql.FieldOf) expr.Expr {
	if e.Star {
		panic(newRowAsValueError(e))
	}
	if r := b.scope.resolveRecord(e.Arg); r != nil {
		return b.exprs.bind(r.fields[findFieldIndex(e, r.names)])
	}
	row, _ := b.exprs.bind(e.Arg).(*expr.Column)
	fields := b.exprs.stmt.recordFields[row]
	if fields == nil {
		panic(sqlerr.Unsupported("selecting a field of this value").At(binderr.StartOf(e.Arg)))
	}
	return fields[findFieldIndex(e, sliceutil.Map(fields, func(a attribute) string { return a.name }))].column
}

func findFieldIndex(e *sql.FieldOf, names []string) int {
	index := slices.Index(names, e.Name)
	if index < 0 {
		panic(binderr.At(binderr.StartOf(e.Arg), sqlerr.UndefinedColumn, "could not identify column %q in record data type", e.Name))
	}
	return index
}

func newRowAsValueError(e sql.Expr) error {
	return sqlerr.Unsupported("this use of a row as a value").WithHint("Name its columns, cast it to text, or use to_json.").At(e.Position())
}
