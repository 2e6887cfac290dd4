package bind

import (
	"github.com/gsqld/gsqld/function/aggregate"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// aggregateArgumentClause is the clause name of an aggregate's arguments.
const aggregateArgumentClause = "an aggregate's argument"

// findGroups returns the groups that call aggregates over: those of the innermost query whose columns it reads.
func (b callBinder) findGroups(call *sql.Call, construct string) *groupBinder {
	owner := b.findOwningScope(call)
	switch {
	case owner.clause == aggregateArgumentClause:
		panic(binderr.At(call.Position(), sqlerr.GroupingError, "aggregate function calls cannot be nested"))
	case owner.groups == nil:
		panic(binderr.At(call.Position(), sqlerr.GroupingError, "%s are not allowed in %s", construct, owner.clause))
	}
	return owner.groups
}

// findOwningScope binds the arguments of call tentatively, and returns the innermost scope whose columns they read.
func (b callBinder) findOwningScope(call *sql.Call) *nameScope {
	if !b.scope.hasOuterRangeVars() {
		return b.scope
	}
	for level := b.scope.outer; level != nil; level = level.outer {
		if g := level.groups; g != nil {
			defer func(ungrouped []ungroupedRead) { g.ungrouped = ungrouped }(g.ungrouped)
		}
	}
	trial := b.exprs.forClause(aggregateArgumentClause)
	innermostRead := b.scope.trackReads()
	sliceutil.Map(call.Args, trial.records().bindTextArgument)
	sliceutil.Map(call.OrderBy, func(item sql.OrderItem) expr.Expr { return trial.bind(item.Expr) })
	if call.Filter != nil {
		trial.bind(call.Filter)
	}
	if owner := innermostRead(); owner != nil {
		return owner
	}
	return b.scope
}

// bindAggregate binds a call of an ordinary aggregate. b must be the binder of the aggregate's input rows.
func (b callBinder) bindAggregate(call *sql.Call, accumulator aggregate.Accumulator) expr.Expr {
	definition, _ := aggregate.Find(call.Name)
	bound := aggregate.NewCall(b.builder, call, accumulator)
	bound.IsRecord = func(e sql.Expr) bool { return b.scope.resolveRecord(e) != nil }
	var counted *record
	if call.Name == "count" && len(call.Args) == 1 && call.OrderBy == nil {
		counted = b.scope.resolveRecord(call.Args[0])
	}
	if counted == nil {
		bound.Args = b.bindArguments(call)
	}
	if call.Filter != nil {
		bound.Filter = b.builder.HoistUnlessRepeatable(b.exprs.bindCondition(call.Filter, "FILTER"))
	}
	switch {
	case counted != nil:
		return bound.CountRecords(b.exprs.records().bindPresence(counted), counted.fields, b.exprs.bind)
	case len(bound.Args) == definition.ArgCount && call.ArgNames == nil:
	case call.Name != "count" || len(bound.Args) > 0:
		panic(binderr.UndefinedFunction(call, bound.Args...))
	case !call.Star:
		panic(binderr.At(call.Position(), sqlerr.WrongObjectType, "count(*) must be used to call a parameterless aggregate function"))
	}
	for _, item := range call.OrderBy {
		bound.AddSortKey(item, b.builder.Types.DefaultToText(b.exprs.bind(item.Expr)))
	}
	return definition.Expand(bound)
}

// bindOrderedSetAggregate binds a call that has WITHIN GROUP, or that needs it.
func (b callBinder) bindOrderedSetAggregate(call *sql.Call) expr.Expr {
	pos := call.Position()
	definition, isOrderedSet := aggregate.FindOrderedSet(call.Name)
	switch _, isOrdinary := aggregate.Find(call.Name); {
	case isOrdinary:
		panic(binderr.At(pos, sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", call.Name))
	case !isOrderedSet:
		panic(sqlerr.Unsupported("%s with WITHIN GROUP", call.Name).At(pos))
	case !call.WithinGroup:
		panic(binderr.At(pos, sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", call.Name))
	case call.Over != nil:
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", call.Name))
	}
	g := b.findGroups(call, "aggregate functions")
	bound := aggregate.NewCall(g.input.builder, call, g)
	if call.Filter != nil {
		bound.Filter = g.input.bindCondition(call.Filter, "FILTER")
	}
	// Binding the direct arguments here checks that they read only grouped columns, which have the same values
	// before grouping.
	sliceutil.Map(call.Args, b.exprs.bind)
	bound.Args = sliceutil.Map(call.Args, g.input.bind)
	for _, item := range call.OrderBy {
		bound.Args = append(bound.Args, g.input.bind(item.Expr))
	}
	return definition.Expand(bound, aggregate.Groups{Keys: g.listInputKeys(), Windows: g.orderedSetWindows, HasGroupingSets: g.sets != nil})
}
