package bind

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// bindColumnValue binds value, which may be the keyword DEFAULT, for assignment to the column c.
func (b *exprBinder) bindColumnValue(c catalog.Column, value sql.Expr) expr.Expr {
	if _, ok := value.(*sql.Default); ok {
		return b.bindDefault(c)
	}
	return b.stmt.coerceToColumn(c, b.bind(value), value)
}

// coerceToColumn applies the assignment cast from value to the type of c. syntax gives the position of an error.
func (s *statement) coerceToColumn(c catalog.Column, value expr.Expr, syntax sql.Expr) expr.Expr {
	converted, err := s.types.Convert(value, c.Type, function.Assignment)
	if err != nil {
		panic(binderr.At(binderr.StartOf(syntax), sqlerr.DatatypeMismatch, "column %q is of type %s but expression is of type %s",
			c.Name, c.Type.ID, value.Type().ID).WithHint("You will need to rewrite or cast the expression."))
	}
	// A constant that fits has been folded, so only a cast that may fail is left as a call.
	if cast, isCall := converted.(*expr.Call); isCall && c.Type.CanWidenScale() && len(cast.Args) == 1 && converted != value {
		return s.observeScale(c, cast)
	}
	return converted
}

// bindDefault binds the default of the column c.
func (b *exprBinder) bindDefault(c catalog.Column) expr.Expr {
	if c.Sequence != nil && b.stmt.widening.Probe == nil {
		b.builder.Funcs.VolatileCallCount++
		return &expr.Call{Func: &function.Function{
			Name: "nextval", Result: c.Type, CanFail: true, Volatile: true, OrderSensitive: true,
			Eval: func(_ []*column.Vector, out *column.Vector) error { return c.Sequence.Allocate(out) },
		}}
	}
	if c.Default == "" {
		return expr.Null(c.Type)
	}
	syntax, err := sql.ParseExpr(c.Default)
	binderr.Check(err, 0)
	defer b.builder.Types.UseStoredZone(c.Zone)()
	return b.bindColumnValue(c, syntax)
}

// checkAssignable raises an error if value is assigned to a column that is GENERATED ALWAYS. The format message
// receives the column's name.
func checkAssignable(c catalog.Column, value sql.Expr, message string) {
	if _, isDefault := value.(*sql.Default); !isDefault && c.Sequence != nil && c.Sequence.Always {
		panic(sqlerr.New(sqlerr.GeneratedAlways, message, c.Name).
			WithDetail("Column %q is an identity column defined as GENERATED ALWAYS.", c.Name))
	}
}
