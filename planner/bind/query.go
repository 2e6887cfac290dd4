package bind

import (
	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

const (
	// maxQueries limits the queries of a statement after views and CTEs are expanded, which can double them at each level.
	maxQueries = 20_000
	// maxOutputs is PostgreSQL's limit on a select list.
	maxOutputs = 1664
)

// queryBinder binds the queries that are nested directly in one scope.
type queryBinder struct {
	stmt  *statement
	outer *nameScope
}

func (b queryBinder) from() fromBinder { return fromBinder{b.stmt, b} }

// newExprBinder returns the binder for a clause of a query that reads rangeVars.
func (b queryBinder) newExprBinder(clause string, rangeVars ...*rangeVar) *exprBinder {
	return &exprBinder{stmt: b.stmt, scope: b.outer.newInner(clause, rangeVars...), builder: b.stmt.plan.NewExprBuilder()}
}

// withRangeVars returns a binder for queries that can also see rangeVars, from the given clause.
func (b queryBinder) withRangeVars(clause string, rangeVars ...*rangeVar) queryBinder {
	return queryBinder{b.stmt, b.outer.newInner(clause, rangeVars...)}
}

// bindQuery binds q with its WITH, ORDER BY and LIMIT.
func (b queryBinder) bindQuery(q *sql.Query) build.Relation {
	if b.stmt.queryCount++; b.stmt.queryCount > maxQueries {
		panic(sqlerr.New(sqlerr.StatementTooComplex, "statement expands to more than %d subqueries", maxQueries))
	}
	b.stmt.checkCanceled()
	b = b.bindWith(q.With)
	var r build.Relation
	var rangeVars []*rangeVar
	switch body := q.Body.(type) {
	case *sql.Select:
		r, rangeVars = b.bindSelect(body, q.OrderBy)
	case *sql.Values:
		r = b.bindResultOrder(b.bindValues(body), q.OrderBy, true)
	case *sql.SetOperation:
		r = b.bindResultOrder(b.bindSetOperation(body), q.OrderBy, false)
	}
	if len(r.Outputs) > maxOutputs {
		panic(sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", maxOutputs))
	}
	r.Root = b.bindLimit(r.Root, q, rangeVars)
	return r
}

// bindProjected binds q, and computes its outputs into columns of its root.
func (b queryBinder) bindProjected(q *sql.Query) build.Relation {
	r := b.bindQuery(q)
	return r.WithColumns(b.stmt.plan.ProjectOutputs(r))
}

// bindSelect binds a SELECT with its ORDER BY. It also returns the range variables of its FROM clause.
func (b queryBinder) bindSelect(sel *sql.Select, orderBy []sql.OrderItem) (build.Relation, []*rangeVar) {
	outerRead := b.outer.trackReads()
	from := b.from().bindClause(sel.From)
	root, exprs := from.root, b.newExprBinder("SELECT", from.rangeVars...)
	if sel.Where != nil {
		root = exprs.forClause("WHERE").bindFilter(root, sel.Where)
	}

	targets := exprs.scope.expandStars(sel.Targets)
	groups := newGroupBinder(exprs, sel, targets)
	list := &selectList{exprs: exprs, visibleCount: len(targets)}
	exprs.scope.groups, exprs.windows, exprs.series = groups, newWindowBinder(exprs, groups, sel.Windows), new([]table.Series)
	for _, target := range targets {
		value := exprs.bind(target.Expr)
		list.outputs = append(list.outputs, build.Output{Name: b.stmt.outputNames.nameTarget(target), Value: value, Syntax: target.Expr})
	}
	var having *exprBinder
	var havingCondition expr.Expr
	if sel.Having != nil {
		having = exprs.forClause("HAVING")
		having.scope.groups = groups
		havingCondition = having.bindCondition(sel.Having, "HAVING")
	}
	order := list.bindOrdering(orderBy, sel)

	if len(groups.aggregates) > 0 {
		checkNotRecursive(from.rangeVars)
	}
	if sel.Grouped || havingCondition != nil || len(groups.aggregates) > 0 {
		root = groups.buildPlan(root, outerRead() != nil)
	}
	if havingCondition != nil {
		root = build.Filter(having.builder.ProjectHoisted(root), havingCondition)
	}
	root = exprs.windows.set.BuildPlan(root)
	if len(orderBy) > 0 && !sel.Distinct && len(groups.series) == 0 {
		if r, postponed := list.expandAfterSort(root, order); postponed {
			return r, from.rangeVars
		}
	}
	return list.buildPlan(exprs.builder.ProjectHoisted(table.Expand(b.stmt.plan, root, *exprs.series)), order), from.rangeVars
}

// bindResultOrder sorts r, the result of VALUES or of a set operation. Only VALUES may be sorted by expressions.
func (b queryBinder) bindResultOrder(r build.Relation, orderBy []sql.OrderItem, allowExpressions bool) build.Relation {
	if len(orderBy) == 0 {
		return r
	}
	from := b.from().newFromItem(r, sql.Alias{})
	list := &selectList{exprs: b.newExprBinder("ORDER BY", from.rangeVars...), visibleCount: len(r.Outputs)}
	for _, a := range from.rangeVars[0].columns {
		list.outputs = append(list.outputs, build.Output{Name: a.name, Value: a.column})
	}
	order := list.bindOrdering(orderBy, &sql.Select{})
	if len(list.outputs) > list.visibleCount && !allowExpressions {
		pos := binderr.StartOf(list.outputs[list.visibleCount].Syntax)
		panic(binderr.At(pos, sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions."))
	}
	return list.buildPlan(list.exprs.builder.ProjectHoisted(from.root), order)
}
