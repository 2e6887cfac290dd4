package build

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/bind/overload"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// ExprBuilder constructs the scalar expressions of one clause. An operand that must be evaluated only once
// per row, or must be a column, is hoisted into a projection below the clause's operator.
type ExprBuilder struct {
	Plan  *PlanBuilder
	Types *coerce.Coercer
	Funcs *overload.Resolver
	// Hoisted has the assignments that ProjectHoisted has yet to add to the plan.
	Hoisted []expr.Assignment
}

// NewExprBuilder returns a builder for one clause.
func (b *PlanBuilder) NewExprBuilder() *ExprBuilder {
	return &ExprBuilder{Plan: b, Types: b.Types, Funcs: b.Funcs}
}

// Call applies a function or operator that is known to accept args.
func (b *ExprBuilder) Call(name string, args ...expr.Expr) expr.Expr {
	return b.Funcs.Call(name, args...)
}

// Cast converts e to the type k by a cast that is known to exist.
func (b *ExprBuilder) Cast(e expr.Expr, k column.TypeID) expr.Expr { return b.Types.Cast(e, k) }

// ProjectHoisted returns input extended with the hoisted assignments, and clears them.
func (b *ExprBuilder) ProjectHoisted(input logical.Node) logical.Node {
	hoisted := b.Hoisted
	b.Hoisted = nil
	return Project(input, hoisted)
}

func (b *ExprBuilder) hoist(e expr.Expr) expr.Expr {
	b.Hoisted = append(b.Hoisted, b.Plan.Assign("operand", e))
	return b.Hoisted[len(b.Hoisted)-1].Column
}

// ToColumn returns a column that holds e, hoisting e unless it is a column or an equal expression is hoisted.
func (b *ExprBuilder) ToColumn(e expr.Expr) *expr.Column {
	if c, ok := e.(*expr.Column); ok {
		return c
	}
	if index := slices.IndexFunc(b.Hoisted, func(a expr.Assignment) bool { return expr.Equal(a.Value, e) }); index >= 0 {
		return b.Hoisted[index].Column
	}
	return b.hoist(e).(*expr.Column)
}

// ToKeyColumn is ToColumn for a value that rows are sorted or grouped by. syntax gives the position of an error.
func (b *ExprBuilder) ToKeyColumn(value expr.Expr, syntax sql.Expr) *expr.Column {
	binderr.Check(value.Type().ID.CheckKey(), binderr.StartOf(syntax))
	return b.ToColumn(value)
}

// HoistUnlessConstant returns e as a constant or a column.
func (b *ExprBuilder) HoistUnlessConstant(e expr.Expr) expr.Expr {
	if !fold.IsVariable(e) {
		return e
	}
	return b.ToColumn(e)
}

// HoistUnlessRepeatable returns e in a form that may occur several times in an expression.
func (b *ExprBuilder) HoistUnlessRepeatable(e expr.Expr) expr.Expr {
	if IsRepeatable(e) {
		return e
	}
	return b.ToColumn(e)
}

// HoistIfVolatile returns e or, if e is volatile, a column that holds its one value for the row.
func (b *ExprBuilder) HoistIfVolatile(e expr.Expr) expr.Expr {
	if !expr.IsVolatile(e) {
		return e
	}
	return b.hoist(e)
}
