package bind

import (
	"slices"

	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// expandAfterSort applies ORDER BY and DISTINCT ON to root, and only then evaluates the select list's
// set-returning functions, as PostgreSQL does. It reports false, and changes nothing, if there is no such
// function or a sort key depends on one.
func (l *selectList) expandAfterSort(root logical.Node, order ordering) (_ build.Relation, postponed bool) {
	if len(*l.exprs.series) == 0 {
		return build.Relation{}, false
	}
	var keyReads, postponedColumns expr.Set
	for _, key := range order.keys {
		addReadsWithSubqueries(&keyReads, l.outputs[key.outputIndex].Value)
	}
	for _, a := range slices.Backward(l.exprs.builder.Hoisted) {
		if keyReads.Has(a.Column) {
			addReadsWithSubqueries(&keyReads, a.Value)
		}
	}
	for _, call := range *l.exprs.series {
		postponedColumns.Add(call.Column)
	}
	if keyReads.Overlaps(postponedColumns) {
		return build.Relation{}, false
	}

	// A volatile expression has a new value in each expanded row.
	mustPostpone := func(e expr.Expr) bool {
		var reads expr.Set
		addReadsWithSubqueries(&reads, e)
		return reads.Overlaps(postponedColumns) || expr.IsVolatile(e)
	}
	var beforeSort, afterSort []expr.Assignment
	for _, a := range l.exprs.builder.Hoisted {
		if keyReads.Has(a.Column) || !mustPostpone(a.Value) {
			beforeSort = append(beforeSort, a)
		} else {
			afterSort = append(afterSort, a)
			postponedColumns.Add(a.Column)
		}
	}
	sorted := &selectList{exprs: l.exprs, outputs: slices.Clone(l.outputs), visibleCount: l.visibleCount}
	var postponedOutputs []int
	for i, o := range l.outputs[:l.visibleCount] {
		if !order.hasKey(i) && mustPostpone(o.Value) {
			postponedOutputs, sorted.outputs[i].Value = append(postponedOutputs, i), expr.Null(o.Value.Type())
		}
	}
	r := sorted.buildPlan(build.Project(root, beforeSort), order)
	r.Root = build.Project(table.Expand(l.exprs.builder.Plan, r.Root, *l.exprs.series), afterSort)
	for _, i := range postponedOutputs {
		r.Outputs[i] = l.outputs[i]
	}
	return r, true
}

// addReadsWithSubqueries adds to reads the columns that e reads, including those that its subqueries read.
func addReadsWithSubqueries(reads *expr.Set, e expr.Expr) {
	expr.Walk(e, func(part expr.Expr) {
		switch part := part.(type) {
		case *expr.Column:
			reads.Add(part)
		case *logical.Subquery:
			if part.Value != nil {
				addReadsWithSubqueries(reads, part.Value)
			}
			logical.Walk(part.Root, func(n logical.Node) {
				for _, inner := range logical.Expressions(n) {
					addReadsWithSubqueries(reads, inner)
				}
			})
		}
	})
}
