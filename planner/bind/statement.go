package bind

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/bind/overload"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// statement owns the components whose state spans a whole statement.
type statement struct {
	// ctx, if set, can cancel the binding.
	ctx         context.Context
	types       *coerce.Coercer
	funcs       *overload.Resolver
	plan        *build.PlanBuilder
	relations   *relationResolver
	outputNames outputNamer

	// origins has the columns that come directly from a table or a view.
	origins map[*expr.Column]column.Origin
	// recordFields has the fields of each column that represents a record.
	recordFields map[*expr.Column][]attribute
	// onReference, if set before the first scope is created, observes column references.
	onReference referenceObserver

	widening ScaleWidening
	// mayNeedWiderScales is for Write.MayNeedWiderScales.
	mayNeedWiderScales bool

	queryCount int
	// planBytes is the estimate for Result.Bytes.
	planBytes int64
}

func newStatement(env Env, params *Params) *statement {
	types := &coerce.Coercer{Env: env.Functions, Params: params, Stored: env.Stored}
	funcs := overload.NewResolver(types)
	return &statement{
		ctx: env.Context, widening: env.Widening, types: types, funcs: funcs,
		plan:         &build.PlanBuilder{Columns: &expr.ColumnAllocator{}, Types: types, Funcs: funcs},
		relations:    &relationResolver{catalog: env.Catalog},
		outputNames:  outputNamer{},
		origins:      map[*expr.Column]column.Origin{},
		recordFields: map[*expr.Column][]attribute{},
	}
}

// newQueryBinder returns a binder for a query that has no outer scope.
func (s *statement) newQueryBinder() queryBinder {
	return queryBinder{stmt: s, outer: &nameScope{onReference: s.onReference}}
}

// buildResult projects the outputs of r, and runs the checks that need the whole statement.
func (s *statement) buildResult(r build.Relation) *Result {
	branch := s.plan.ProjectOutputs(r)
	s.types.CheckOversizedNumbers()
	s.types.CheckParamTypes()
	result := &Result{Uses: s.relations.uses, Unqualified: s.relations.unqualified, Accesses: s.relations.accesses, Bytes: s.planBytes}
	result.Volatile = s.funcs.VolatileCallCount > 0
	result.Query = logical.Query{Root: branch.Root, Output: branch.Columns, Columns: s.plan.Columns}
	for i, c := range branch.Columns {
		result.Fields = append(result.Fields, column.Field{Name: r.Outputs[i].Name, Type: c.T, Origin: s.origins[c]})
	}
	return result
}

// accountMemory adds e to the estimate of the plan's memory, and returns e.
func (s *statement) accountMemory(e expr.Expr) expr.Expr {
	const bytesPerExpression = 400
	s.planBytes += bytesPerExpression
	switch e := e.(type) {
	case *expr.Const:
		s.planBytes += int64(len(e.Value.Str))
	case *fold.Untyped:
		s.planBytes += int64(len(e.Value.Str))
	}
	return e
}

func (s *statement) checkCanceled() {
	if s.ctx != nil {
		binderr.Check(s.ctx.Err(), 0)
	}
}
