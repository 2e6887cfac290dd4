package bind

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/function/aggregate"
	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/bind/mysql"
	"github.com/gsqld/gsqld/planner/bind/special"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// callBinder binds function calls: it finds the kind of function, checks that the clause allows it, binds the
// arguments and applies the function's definition.
type callBinder struct {
	exprs   *exprBinder
	scope   *nameScope
	builder *build.ExprBuilder
}

func (b callBinder) bindCall(call *sql.Call) expr.Expr {
	b.exprs.stmt.checkCanceled()
	if e := b.bindNonScalarCall(call); e != nil {
		return e
	}
	pos := call.Position()
	if isUnsupportedFunction(call.Name) {
		panic(sqlerr.Unsupported("function %s", call.Name).At(pos))
	}
	checkPlainCall(call)
	if rewritten := b.bindRewrittenCall(call); rewritten != nil {
		return rewritten
	}
	if call.ArgNames != nil {
		panic(sqlerr.Unsupported("naming the arguments of %s", call.Name).At(pos))
	}
	switch call.Name {
	case "current_timestamp":
		return b.builder.Funcs.Apply("now", pos)
	case "coalesce":
		defer b.exprs.forbidSeries("COALESCE")()
	}
	args := b.bindArguments(call)
	if expanded := special.Expand(b.builder, call, args); expanded != nil {
		return expanded
	}
	return b.builder.Funcs.Apply(call.Name, pos, args...)
}

// bindNonScalarCall binds a call of an aggregate, window or set-returning function, or of GROUPING. It returns nil
// for any other call.
func (b callBinder) bindNonScalarCall(call *sql.Call) expr.Expr {
	_, isAggregate := aggregate.Find(call.Name)
	_, isOrderedSet := aggregate.FindOrderedSet(call.Name)
	_, isWindow := window.Find(call.Name)
	switch {
	case isOrderedSet, call.WithinGroup && (isAggregate || isWindow):
		return b.bindOrderedSetAggregate(call)
	case call.Over != nil:
		return b.bindWindowCall(call)
	case isWindow:
		panic(binderr.At(call.Position(), sqlerr.WrongObjectType, "window function %s requires an OVER clause", call.Name))
	case isAggregate:
		groups := b.findGroups(call, "aggregate functions")
		return groups.input.newCallBinder().bindAggregate(call, groups)
	case call.Name == "grouping":
		return b.findGroups(call, "grouping operations").bindGroupingCall(call)
	case table.Find(call.Name) != nil:
		checkPlainCall(call)
		return b.bindSetReturningCall(call)
	default:
		return nil
	}
}

// bindArguments binds the arguments of call, converting records for a JSON function.
func (b callBinder) bindArguments(call *sql.Call) []expr.Expr {
	if acceptsRecords(call.Name) {
		return sliceutil.Map(call.Args, b.exprs.records().bindJSONArgument)
	}
	return sliceutil.Map(call.Args, b.exprs.bind)
}

// checkPlainCall raises an error if call has syntax that only an aggregate accepts.
func checkPlainCall(call *sql.Call) {
	var feature string
	switch {
	case call.Star:
		feature = call.Name + "(*)"
	case call.Distinct:
		feature = "DISTINCT"
	case call.Filter != nil:
		feature = "FILTER"
	case call.WithinGroup:
		feature = "WITHIN GROUP"
	case call.OrderBy != nil:
		feature = "ORDER BY"
	default:
		return
	}
	panic(binderr.At(call.Position(), sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function", feature, call.Name))
}

// bindRewrittenCall binds a call that is rewritten in terms of other functions, and that binds its own arguments.
// It returns nil for any other call.
func (b callBinder) bindRewrittenCall(call *sql.Call) expr.Expr {
	name, pos := call.Name, call.Position()
	switch {
	case strings.HasPrefix(name, sql.MySQLRulePrefix):
		return mysql.ApplyRule(b.builder, call, mysql.ArgumentBinder{Bind: b.exprs.bind, HasColumn: b.scope.hasColumn})
	case name == "make_interval":
		return b.bindMakeInterval(call)
	case call.ArgNames != nil:
		return nil
	case (name == "num_nulls" || name == "num_nonnulls") && len(call.Args) > 0:
		return b.builder.Funcs.Reduce("+", pos, sliceutil.Map(call.Args, func(arg sql.Expr) expr.Expr {
			return fold.If(fold.NotIf(name == "num_nonnulls", fold.IsNull(b.exprs.bind(arg))), fold.Int4(1), fold.Int4(0))
		}))
	case name == "row_to_json":
		return b.exprs.records().bindRowToJSON(call)
	case name == "quote_nullable" && len(call.Args) == 1:
		return fold.Coalesce(b.builder.Funcs.Apply("quote_literal", pos, b.exprs.bind(call.Args[0])), fold.Text("NULL"))
	case name == "overlaps" && len(call.Args) == 4:
		return b.builder.Share(sliceutil.Map(call.Args, b.exprs.bind), func(args []expr.Expr) expr.Expr {
			return special.Overlaps(b.builder, pos, args)
		})
	default:
		return nil
	}
}

// bindMakeInterval matches named arguments to parameters. The others default to zero.
func (b callBinder) bindMakeInterval(call *sql.Call) expr.Expr {
	names := strings.Fields("years months weeks days hours mins secs")
	args, given := slices.Repeat([]expr.Expr{fold.Int4(0)}, len(names)), map[int]bool{}
	for i, arg := range call.Args {
		index := i
		if call.ArgNames != nil && call.ArgNames[i] != "" {
			index = slices.Index(names, call.ArgNames[i])
		} else if call.ArgNames != nil && i > 0 && call.ArgNames[i-1] != "" {
			panic(binderr.At(binderr.StartOf(arg), sqlerr.SyntaxError, "positional argument cannot follow named argument"))
		}
		if index < 0 || index >= len(names) || given[index] {
			panic(binderr.At(call.Position(), sqlerr.UndefinedFunction, "make_interval takes %s, each at most once", strings.Join(names, ", ")))
		}
		args[index], given[index] = b.exprs.bind(arg), true
	}
	return b.builder.Funcs.Apply("make_interval", call.Position(), args...)
}

// bindSetReturningCall binds a call in a select list or in FROM, and returns the column of its values.
func (b callBinder) bindSetReturningCall(call *sql.Call) expr.Expr {
	if b.exprs.series == nil {
		panic(binderr.At(call.Position(), sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.scope.clause))
	}
	args := b.exprs.forClause("the arguments of " + call.Name)
	args.scope.groups, args.windows = b.scope.groups, b.exprs.windows
	series := table.Find(call.Name)(args.builder, call, sliceutil.Map(call.Args, args.bind))
	series.Syntax, series.Hoisted = call, args.builder.Hoisted
	value := b.addSeries(call.Name, series)
	for _, field := range series.Fields {
		c := b.addSeries(field.Name, table.Series{Syntax: call, Count: series.Count, ValueAt: field.ValueAt})
		b.exprs.stmt.recordFields[value] = append(b.exprs.stmt.recordFields[value], attribute{name: field.Name, column: c})
	}
	return value
}

// addSeries adds series to those of the clause, and returns its new column.
func (b callBinder) addSeries(name string, series table.Series) *expr.Column {
	series.Column = b.builder.Plan.Columns.New(name, series.ValueAt(fold.Int8(0)).Type())
	*b.exprs.series = append(*b.exprs.series, series)
	return series.Column
}
