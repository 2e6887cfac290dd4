package bind

import (
	"cmp"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// tableFunctionBinder binds one FROM item that consists of function calls.
type tableFunctionBinder struct {
	exprs   *exprBinder
	scope   *nameScope
	builder *build.ExprBuilder
}

// newTableFunctionBinder returns a binder whose arguments can see the preceding range variables.
func newTableFunctionBinder(queries queryBinder, preceding []*rangeVar) tableFunctionBinder {
	exprs := queries.newExprBinder("functions in FROM", preceding...)
	return tableFunctionBinder{exprs, exprs.scope, exprs.builder}
}

// bindFunctionRef binds the calls of ref, which advance in lockstep. A scalar function returns one row.
func (b tableFunctionBinder) bindFunctionRef(ref *sql.FunctionRef) fromItem {
	alias := ref.Alias
	name, _ := b.exprs.stmt.outputNames.nameExpr(ref.Calls[0])
	alias.Name = cmp.Or(alias.Name, name)
	if call, ok := ref.Calls[0].(*sql.Call); ok && len(ref.Calls) == 1 && call.Over == nil {
		if f := b.exprs.stmt.relations.catalog.TableFunction(call.Name); f != nil {
			return b.exprs.newSubqueryBinder().from().newFromItem(b.addOrdinality(b.bindCatalogFunction(f, call), ref.Ordinality), alias)
		}
	}

	var calls []table.Series
	var columns []attribute
	for _, e := range ref.Calls {
		columns = append(columns, b.bindColumns(e, &calls)...)
	}
	scalar := len(columns) == 1 && !ref.Ordinality
	if len(columns) == 1 {
		columns[0].name = cmp.Or(calls[0].ColumnName, alias.Name)
	}
	if b.exprs.series = &calls; ref.Ordinality {
		ordinal := table.Series{ValueAt: func(index expr.Expr) expr.Expr { return b.builder.Call("+", index, fold.Int8(1)) }}
		columns = append(columns, attribute{name: "ordinality", column: b.exprs.newCallBinder().addSeries("ordinality", ordinal)})
	}
	hoisted := b.builder.Hoisted
	lateralJoin := func(input logical.Node) logical.Node {
		return table.Expand(b.builder.Plan, build.Project(input, hoisted), calls)
	}
	t := newRangeVar(columns, alias)
	t.isScalarFunction = scalar
	return fromItem{root: lateralJoin(b.builder.Plan.NewSingleRow()), rangeVars: []*rangeVar{t}, lateralJoin: lateralJoin}
}

// bindColumns binds the call e, appends its series to calls, and returns its columns.
func (b tableFunctionBinder) bindColumns(e sql.Expr, calls *[]table.Series) []attribute {
	name, _ := b.exprs.stmt.outputNames.nameExpr(e)
	if call, ok := e.(*sql.Call); !ok || table.Find(call.Name) == nil {
		b.exprs.series = nil
		value := b.builder.HoistUnlessConstant(b.builder.Types.DefaultToText(b.exprs.bind(e)))
		b.exprs.series = calls
		oneRow := table.Series{Count: fold.Int8(1), ValueAt: func(expr.Expr) expr.Expr { return value }}
		return []attribute{{name: name, column: b.exprs.newCallBinder().addSeries(name, oneRow)}}
	}
	b.exprs.series = calls
	value := b.exprs.bind(e).(*expr.Column)
	if fields := b.exprs.stmt.recordFields[value]; fields != nil {
		return fields
	}
	return []attribute{{name: cmp.Or((*calls)[len(*calls)-1].ColumnName, name), column: value}}
}

// addOrdinality adds the column of WITH ORDINALITY to r if ordinality is set.
func (b tableFunctionBinder) addOrdinality(r build.Relation, ordinality bool) build.Relation {
	if ordinality {
		w := window.New(b.builder, logical.Window{Input: r.Root})
		r.Outputs = append(r.Outputs, build.Output{Name: "ordinality", Value: b.builder.Call("+", w.RowInPartition(), fold.Int8(1))})
		r.Root = &w.Node
	}
	return r
}

// bindCatalogFunction calls f, a table function of the catalog, with the constant arguments of call.
func (b tableFunctionBinder) bindCatalogFunction(f catalog.TableFunction, call *sql.Call) build.Relation {
	checkPlainCall(call)
	args := make([]catalog.Argument, len(call.Args))
	isUntypedParam := sliceutil.Map(call.Args, func(arg sql.Expr) bool {
		_, param := arg.(*sql.Param)
		return param && b.exprs.bind(arg).Type().ID == column.Unknown && b.builder.Types.IsDescribing()
	})
	for i, arg := range call.Args {
		args[i].Value = b.bindConstantArgument(call, arg)
		if call.ArgNames != nil {
			args[i].Name = call.ArgNames[i]
		}
	}
	virtual, err := f(args)
	binderr.Check(err, call.Position())
	for i, arg := range call.Args {
		if isUntypedParam[i] && i < len(virtual.ArgTypes) {
			b.builder.Types.Params.Types[arg.(*sql.Param).Number-1] = virtual.ArgTypes[i]
		}
	}
	return b.builder.Plan.ScanVirtual(virtual)
}

// bindConstantArgument leaves a literal untyped, for the function to parse. A parameter must be described with
// some type, so an untyped one is described as text, and a text parameter is passed on as untyped.
func (b tableFunctionBinder) bindConstantArgument(call *sql.Call, arg sql.Expr) column.Value {
	bound := b.exprs.bind(arg)
	value := fold.RequireConstant(b.builder.Types.DefaultToText(bound), "the arguments of "+call.Name, binderr.StartOf(arg))
	if _, param := arg.(*sql.Param); bound.Type().ID == column.Unknown || param && value.Type.ID == column.Text {
		value.Type = column.Unknown.Type()
	}
	return value
}
