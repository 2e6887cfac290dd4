package bind

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// exprBinder binds the scalar expressions of one clause.
type exprBinder struct {
	stmt    *statement
	scope   *nameScope
	builder *build.ExprBuilder

	// windows is set if the clause may contain window functions.
	windows *windowBinder
	// series is set if the clause may contain set-returning functions, and collects their calls.
	series *[]table.Series
	// inlineMergedColumns makes a computed USING column bind to its definition, so that a grouping key compares
	// equal in either form.
	inlineMergedColumns bool
}

// forClause returns a binder for another clause of the same query, in which aggregate, window and set-returning
// functions are not allowed.
func (b *exprBinder) forClause(clause string) *exprBinder {
	return queryBinder{b.stmt, b.scope.outer}.newExprBinder(clause, b.scope.rangeVars...)
}

// newSubqueryBinder returns the binder for the clause's subqueries.
func (b *exprBinder) newSubqueryBinder() queryBinder { return queryBinder{b.stmt, b.scope} }

// These return the binders of particular constructs, which bind their operands with b.

func (b *exprBinder) newCallBinder() callBinder     { return callBinder{b, b.scope, b.builder} }
func (b *exprBinder) comparisons() comparisonBinder { return comparisonBinder{b, b.scope, b.builder} }
func (b *exprBinder) records() recordBinder         { return recordBinder{b, b.scope, b.builder} }

// bind binds a scalar expression. The result may be a fold.Untyped.
func (b *exprBinder) bind(e sql.Expr) expr.Expr {
	if b.scope.groups != nil {
		return b.stmt.accountMemory(b.scope.groups.matchKey(e, b.bindNode))
	}
	return b.stmt.accountMemory(b.bindNode(e))
}

// bindNode binds e by its node type, without matching it against the grouping keys.
func (b *exprBinder) bindNode(e sql.Expr) expr.Expr {
	switch e := e.(type) {
	case *sql.Literal:
		return b.builder.Types.BindLiteral(e)
	case *sql.Param:
		return b.builder.Types.BindParam(e)
	case *sql.ColumnRef:
		return b.bindColumn(b.scope.resolveColumn(e))
	case *resolvedColumn:
		return b.bindColumn(e)
	case *sql.Cast:
		if constructor, ok := e.Arg.(*sql.Array); ok && e.Type.ID == e.Type.ID.Array() {
			return b.bindCastArrayConstructor(constructor, e)
		}
		if e.Type.ID.IsText() {
			return b.builder.Types.BindCast(b.records().bindTextArgument(e.Arg), e)
		}
		return b.builder.Types.BindCast(b.bind(e.Arg), e)
	case *sql.Array:
		return b.bindArrayConstructor(e)
	case *sql.Subscript:
		return b.bindSubscript(e)
	case *sql.Operator:
		return b.comparisons().bindOperator(e)
	case *sql.Call:
		return b.newCallBinder().bindCall(e)
	case *sql.BoolExpr:
		return b.bindLogic(e)
	case *sql.Not:
		return fold.Not(b.bindCondition(e.Arg, "NOT"))
	case *sql.Is:
		return b.bindIs(e)
	case *sql.Distinct:
		return b.comparisons().bindDistinctFrom(e)
	case *sql.Between:
		return b.comparisons().bindBetween(e)
	case *sql.Quantified:
		if e.Query != nil {
			return b.comparisons().bindQuantifiedSubquery(e)
		}
		if e.Array != nil {
			return b.comparisons().bindQuantifiedArray(e)
		}
		return b.comparisons().bindInList(e)
	case *sql.Subquery:
		return b.bindSubquery(e)
	case *sql.FieldOf:
		return b.records().bindFieldSelection(e)
	case *sql.Case:
		return b.bindCase(e)
	case *sql.Default:
		panic(binderr.At(e.Position(), sqlerr.SyntaxError, "DEFAULT is not allowed in this context"))
	default:
		panic(newRowAsValueError(e))
	}
}

// bindColumn counts a read of r. It returns r's column or, after grouping, the key that it resolves to.
func (b *exprBinder) bindColumn(r *resolvedColumn) expr.Expr {
	r.rangeVar.readCount++
	owner := r.owner
	if owner == nil {
		owner = b.scope
	}
	switch {
	case owner.groups != nil:
		return owner.groups.resolveColumn(r, owner != b.scope)
	case b.inlineMergedColumns && owner == b.scope:
		return r.inline()
	default:
		return r.column
	}
}

// bindAs binds e, which construct requires to have the type k.
func (b *exprBinder) bindAs(e sql.Expr, construct string, k column.TypeID, context function.CastContext) expr.Expr {
	bound := b.bind(e)
	converted, err := b.builder.Types.Convert(bound, k.Type(), context)
	if err != nil {
		panic(binderr.At(binderr.StartOf(e), sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, k, bound.Type().ID))
	}
	return converted
}

func (b *exprBinder) bindCondition(e sql.Expr, construct string) expr.Expr {
	return b.bindAs(e, construct, column.Bool, function.Implicit)
}

// bindFilter returns the rows of input that satisfy condition.
func (b *exprBinder) bindFilter(input logical.Node, condition sql.Expr) logical.Node {
	bound := b.bindCondition(condition, b.scope.clause)
	return build.Filter(b.builder.ProjectHoisted(input), bound)
}

// bindConstant returns the value of the clause's argument e, which bind binds and which must fold to a constant.
func (b *exprBinder) bindConstant(e sql.Expr, bind func() expr.Expr) column.Value {
	return fold.RequireConstant(b.bindWithoutVariables(e, bind), b.scope.clause, binderr.StartOf(e))
}

// bindWithoutVariables returns bind(), which binds e. e must not read the columns of its own query.
func (b *exprBinder) bindWithoutVariables(e sql.Expr, bind func() expr.Expr) expr.Expr {
	innermostRead := b.scope.trackReads()
	bound := bind()
	if innermostRead() == b.scope {
		panic(binderr.At(binderr.StartOf(e), sqlerr.InvalidColumnReference, "argument of %s must not contain variables", b.scope.clause))
	}
	return bound
}

func (b *exprBinder) bindLogic(e *sql.BoolExpr) expr.Expr {
	keyword, combine := "OR", fold.Or
	if e.And {
		keyword, combine = "AND", fold.And
	}
	return combine(sliceutil.Map(e.Args, func(arg sql.Expr) expr.Expr { return b.bindCondition(arg, keyword) })...)
}

func (b *exprBinder) bindIs(e *sql.Is) expr.Expr {
	if e.Predicate == sql.IsNull {
		// A row IS NOT NULL only if none of its fields is NULL.
		fields := []sql.Expr{e.Arg}
		if r := b.scope.resolveRecord(e.Arg); r != nil {
			fields = r.fields
		}
		return fold.And(sliceutil.Map(fields, func(field sql.Expr) expr.Expr { return fold.NotIf(e.Negated, fold.IsNull(b.bind(field))) })...)
	}
	keywords := "IS "
	if e.Negated {
		keywords = "IS NOT "
	}
	arg := b.bindCondition(e.Arg, keywords+string(e.Predicate))
	if e.Predicate == sql.IsUnknown {
		return fold.NotIf(e.Negated, fold.IsNull(arg))
	}
	return fold.NotIf(e.Negated, fold.Coalesce(fold.NotIf(e.Predicate == sql.IsFalse, arg), expr.Bool(false)))
}

func (b *exprBinder) bindCase(e *sql.Case) expr.Expr {
	defer b.forbidSeries("CASE")()
	if e.Arg == nil {
		return b.bindCaseBranches(e, func(when sql.Expr) expr.Expr { return b.bindCondition(when, "CASE/WHEN") })
	}
	return b.builder.ShareOne(b.builder.Types.DefaultToText(b.bind(e.Arg)), func(arg expr.Expr) expr.Expr {
		return b.bindCaseBranches(e, func(when sql.Expr) expr.Expr {
			return b.builder.Funcs.Apply("=", binderr.StartOf(when), arg, b.bind(when))
		})
	})
}

// bindCaseBranches binds the branches of e, and each of their conditions with bindWhen.
func (b *exprBinder) bindCaseBranches(e *sql.Case, bindWhen func(when sql.Expr) expr.Expr) expr.Expr {
	// ELSE comes first, because it takes precedence in choosing the common type.
	results, syntax := []expr.Expr{&fold.Untyped{Value: column.Value{Null: true}}}, []sql.Expr{e.Else}
	branches := make([]expr.Branch, len(e.Whens))
	for i, when := range e.Whens {
		branches[i].When = bindWhen(when.Condition)
		results, syntax = append(results, b.bind(when.Result)), append(syntax, when.Result)
	}
	if e.Else != nil {
		results[0] = b.bind(e.Else)
	}
	results = b.builder.Types.Unify("CASE", results, syntax)
	for i := range branches {
		branches[i].Then = results[i+1]
	}
	return fold.Expr(&expr.Case{Branches: branches, Else: results[0]})
}

// bindSubquery binds EXISTS, ARRAY or a scalar subquery.
func (b *exprBinder) bindSubquery(e *sql.Subquery) expr.Expr {
	if e.Exists {
		r := b.newSubqueryBinder().bindQuery(e.Query)
		sliceutil.Map(build.OutputValues(r.Outputs), b.builder.Types.DefaultToText) // EXISTS ignores the outputs, but parameters need types.
		return &logical.Subquery{Kind: logical.Exists, Root: r.Root}
	}
	r := b.newSubqueryBinder().bindProjected(e.Query)
	if len(r.Outputs) != 1 {
		panic(binderr.At(e.Position(), sqlerr.SyntaxError, "subquery must return only one column"))
	}
	if e.Array {
		return b.builder.Plan.BuildArraySubquery(r, e.Position())
	}
	b.stmt.outputNames[e] = r.Outputs[0].Name
	return &logical.Subquery{Kind: logical.Scalar, Root: r.Root, Value: r.Outputs[0].Value}
}

// forbidSeries returns a function that raises an error if a set-returning function has been bound since the call
// of forbidSeries. construct is conditional, and the function's rows cannot be.
func (b *exprBinder) forbidSeries(construct string) func() {
	if b.series == nil {
		return func() {}
	}
	before := len(*b.series)
	return func() {
		if calls := *b.series; len(calls) > before {
			panic(binderr.At(calls[before].Syntax.Position(), sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", construct))
		}
	}
}
