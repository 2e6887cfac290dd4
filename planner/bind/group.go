package bind

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// groupBinder binds the GROUP BY of one SELECT, and collects its aggregates. While the select list, HAVING and
// ORDER BY are bound, an expression that matches a key becomes the key's column. A read of any other input column
// is recorded, and is an error if the query turns out to be grouped.
type groupBinder struct {
	// input binds the keys and the aggregates' arguments.
	input      *exprBinder
	keys       []groupKey
	aggregates []expr.Aggregate
	ungrouped  []ungroupedRead
	// series are the set-returning calls among the keys.
	series []table.Series
	// sets is nil unless there are several grouping sets.
	sets *groupingSets
	// orderedSetWindows sort each group's rows before aggregation, for the ordered-set aggregates.
	orderedSetWindows *window.Set
}

// ungroupedRead is a read, after grouping, of a column that is not a key.
type ungroupedRead struct {
	*resolvedColumn
	bySubquery bool
}

// newGroupBinder binds the GROUP BY of sel, whose columns from can see and whose select list is targets.
func newGroupBinder(from *exprBinder, sel *sql.Select, targets []sql.Target) *groupBinder {
	g := &groupBinder{input: from.forClause("GROUP BY"), orderedSetWindows: window.NewSet(from.stmt.plan.NewExprBuilder())}
	g.input.series, g.input.inlineMergedColumns = &g.series, sel.Grouped
	if len(sel.GroupBy) > 0 {
		g.initSets(g.expandSets(&sql.GroupingSet{Items: sel.GroupBy}, targets), sel.DistinctSets)
	}
	g.input.scope.clause, g.input.series = aggregateArgumentClause, nil
	return g
}

// Accumulate implements aggregate.Accumulator.
func (g *groupBinder) Accumulate(a expr.Aggregate, t column.Type) expr.Expr {
	return g.input.builder.Plan.AddAggregate(&g.aggregates, a, t)
}

// resolveColumn returns the key that r refers to. A column that depends functionally on a grouped primary key
// becomes a key itself. Any other is recorded as ungrouped.
func (g *groupBinder) resolveColumn(r *resolvedColumn, bySubquery bool) expr.Expr {
	if len(g.keys) > 0 {
		value := r.inline()
		if index := slices.IndexFunc(g.keys, func(k groupKey) bool { return !k.duplicate && expr.Equal(k.Value, value) }); index >= 0 {
			return g.keys[index].Column
		}
		if r.merged != nil {
			return r.merged.substituteInputs(func(input attribute) expr.Expr {
				return g.resolveColumn(&resolvedColumn{Pos: r.Pos, attribute: input}, bySubquery)
			})
		}
	}
	if len(r.primaryKey) > 0 && !slices.ContainsFunc(r.primaryKey, g.isMissingFromASet) {
		g.keys = append(g.keys, g.newKey(r.name, r.column, nil))
		return g.keys[len(g.keys)-1].Column
	}
	g.ungrouped = append(g.ungrouped, ungroupedRead{r, bySubquery})
	return r.column
}

// isMissingFromASet reports whether some grouping set lacks the column c.
func (g *groupBinder) isMissingFromASet(c *expr.Column) bool {
	return !slices.ContainsFunc(g.keys, func(k groupKey) bool { return k.Value == expr.Expr(c) && k.absentFromSets == nil })
}

// matchKey returns the column of the key that e equals, or else bind(e).
func (g *groupBinder) matchKey(e sql.Expr, bind func(sql.Expr) expr.Expr) expr.Expr {
	if index := slices.IndexFunc(g.keys, func(k groupKey) bool { return k.isTarget(e) }); index >= 0 {
		return g.keys[index].Column
	}
	for _, key := range g.keys {
		if key.computed && !key.duplicate && g.input.scope.equalSyntax(key.syntax, e) {
			return key.Column
		}
	}
	before := len(g.ungrouped)
	bound := bind(e)
	// With grouping sets, a key can be NULL where the keys that it is computed from are not.
	if len(g.ungrouped) == before && g.sets == nil {
		return bound
	}
	for _, key := range g.keys {
		if key.computed && !key.duplicate && g.equalsOverInput(bound, key.Value) {
			g.ungrouped = g.ungrouped[:before]
			return key.Column
		}
	}
	return bound
}

// equalsOverInput reports whether e, parts of which may already be keys, equals value over the input.
func (g *groupBinder) equalsOverInput(e, value expr.Expr) bool {
	return e.Type() == value.Type() && expr.Equal(value, expr.Transform(e, func(part expr.Expr) expr.Expr {
		for _, key := range g.keys {
			if part == expr.Expr(key.Column) {
				return key.Value
			}
		}
		return part
	}))
}

// listInputKeys returns the columns that identify a row's group before aggregation.
func (g *groupBinder) listInputKeys() []*expr.Column {
	keys := sliceutil.Map(g.keys, func(key groupKey) *expr.Column { return key.inputColumn })
	if g.sets != nil {
		keys = slices.Insert(keys, 0, g.sets.inputSetID)
	}
	return keys
}

// buildPlan returns the aggregation of input. correlated is set if the query reads an outer query's columns.
func (g *groupBinder) buildPlan(input logical.Node, correlated bool) logical.Node {
	if len(g.ungrouped) > 0 {
		panic(g.ungrouped[0].newError())
	}
	node := &logical.Aggregate{Aggregates: slices.Clone(g.aggregates)}
	for i, a := range node.Aggregates {
		if a.Op.IsOrdered() && a.Order == nil {
			node.Aggregates[i].Order = logical.Ordering(input)
		}
	}
	if input = table.Expand(g.input.builder.Plan, input, g.series); g.sets == nil && g.orderedSetWindows.IsEmpty() {
		node.Input = g.input.builder.ProjectHoisted(input)
		node.Keys = sliceutil.Map(g.keys, func(key groupKey) expr.Assignment { return key.Assignment })
		for i, key := range g.keys {
			if key.syntax != nil { // The other keys depend functionally on a primary key.
				g.input.builder.Plan.NormalizeGroupKey(node, i)
			}
		}
		return node
	}
	for i, key := range g.keys {
		if key.syntax != nil {
			binderr.CheckKeys(key.Column)
		}
		g.keys[i].Value = g.input.builder.ToColumn(key.Value)
	}
	if node.Input = g.input.builder.ProjectHoisted(input); g.sets != nil {
		if !correlated && len(g.sets.all) <= maxCascadedSets && g.canMergeGroups() {
			return g.newSetsPlanner().buildCascade(node.Input)
		}
		g.newSetsPlanner().expandInput(node, g.canMergeGroups())
	}
	var rows []expr.Assignment
	for _, key := range g.keys {
		if key.absentFromSets != nil {
			key.Value = key.selectBySet(g.sets.inputSetID, key.Value, expr.Null(key.inputColumn.T))
		}
		rows = append(rows, expr.Assignment{Column: key.inputColumn, Value: key.Value})
		node.Keys = append(node.Keys, expr.Assignment{Column: key.Column, Value: key.inputColumn})
	}
	if node.Input = g.orderedSetWindows.BuildPlan(build.Project(node.Input, rows)); g.sets != nil {
		return g.newSetsPlanner().addSetKey(node)
	}
	return node
}

func (r ungroupedRead) newError() *sqlerr.Error {
	name := r.name
	if r.tableName != "" {
		name = r.tableName + "." + name
	}
	if r.bySubquery {
		return binderr.At(r.Position(), sqlerr.GroupingError, "subquery uses ungrouped column %q from outer query", name)
	}
	return binderr.At(r.Position(), sqlerr.GroupingError,
		"column %q must appear in the GROUP BY clause or be used in an aggregate function", name)
}
