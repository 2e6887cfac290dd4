// Package query authorizes, plans and runs the queries of one statement.
//
// A Query can only be obtained from a Planner, which first checks the privileges for every relation that the
// binder found. That is the single privilege check of queries, DML, COPY TO, cursors, EXPLAIN and exports.
package query

import (
	"context"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/sql"
)

// Planner plans queries against one statement's snapshot and settings.
type Planner struct {
	Env     bind.Env
	Checker *auth.Checker
	Options planner.Options
	Runtime Runtime
	// isDescribing is set during Describe.
	isDescribing bool
}

// Runtime is what a statement's queries use while they run.
type Runtime struct {
	// Config has the engines and the statement's memory budget.
	exec.Config
	Backend *monitor.Backend
	Leases  *ipcexport.Holder
}

// Describe calls bindStatement for a statement that will not be run, so table functions may lack their arguments.
func (p *Planner) Describe(bindStatement func(bind.Env) error) error {
	defer func(previous bool) { p.isDescribing = previous }(p.isDescribing)
	p.isDescribing = true
	return bindStatement(p.Env)
}

// IsDescribing reports whether a call of Describe is in progress.
func (p *Planner) IsDescribing() bool { return p.isDescribing }

// FindRelation returns the stored relation, system relation or sequence that name refers to.
func (p *Planner) FindRelation(name sql.Name) (_ catalog.Relation, err error) {
	defer sqlerr.Catch(&err)
	if relation := p.Env.Catalog.Relation(name.Schema, name.Name); relation != nil {
		return relation, nil
	}
	return nil, namespace.NewUndefinedRelationError(name)
}

// BindAndPlan is Plan for a query that is not bound yet. args are the values of its parameters.
func (p *Planner) BindAndPlan(tree *sql.Query, args []column.Value) (*Query, error) {
	bound, err := bind.Query(p.Env, tree, NewParams(args))
	if err != nil {
		return nil, err
	}
	return p.Plan(bound)
}

// Plan checks the privileges that bound requires, and plans it.
func (p *Planner) Plan(bound *bind.Result) (*Query, error) { return p.plan(bound, p.Options) }

// PlanGPUExport is Plan for a query whose result must end up in GPU memory.
func (p *Planner) PlanGPUExport(bound *bind.Result) (*Query, error) {
	options := p.Options
	options.Export = true
	return p.plan(bound, options)
}

// Authorize checks the privileges that bound requires. Plan calls it.
func (p *Planner) Authorize(bound *bind.Result) error {
	return p.Checker.Check(privileges.ListRequirements(bound.Accesses)...)
}

func (p *Planner) plan(bound *bind.Result, options planner.Options) (*Query, error) {
	if err := p.Authorize(bound); err != nil {
		return nil, err
	}
	plan, err := planner.Plan(bound.Query, options)
	if err != nil {
		return nil, err
	}
	return &Query{planner: p, Plan: plan, Fields: bound.Fields, Bytes: bound.Bytes}, nil
}

// Evaluate runs a small query that reads no table, and returns its columns. A running plan may call it.
func (p *Planner) Evaluate(ctx context.Context, bound *bind.Result) ([]*column.Vector, error) {
	q, err := p.Plan(bound)
	if err != nil {
		return nil, err
	}
	vectors := make([]*column.Vector, len(bound.Fields))
	for i, field := range bound.Fields {
		vectors[i] = column.VectorOf(field.Type)
	}
	return vectors, q.Run(ctx, func(batch *column.Batch) error {
		for i, vector := range vectors {
			vector.AppendVector(batch.Columns[i])
		}
		return nil
	})
}

// NewParams returns the binder's parameters for an execution with the given values.
func NewParams(values []column.Value) *bind.Params {
	params := &bind.Params{Types: make([]column.Type, len(values)), Values: append([]column.Value{}, values...)}
	for i, value := range values {
		params.Types[i] = value.Type
	}
	return params
}
