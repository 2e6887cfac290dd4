package bind

import (
	"slices"
	"sync"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

func (b fromBinder) bindJoin(j *sql.Join, preceding []*rangeVar) fromItem {
	left := b.bindItem(j.Left, preceding)
	right, lateral := b.bindItemAfter(left, j.Right, preceding)
	if lateral && (j.Kind == sql.RightJoin || j.Kind == sql.FullJoin) {
		panic(sqlerr.New(sqlerr.InvalidColumnReference, "invalid reference to FROM-clause entry").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
	rangeVars := concatRangeVars(left.rangeVars, right.rangeVars)

	using := j.Using
	if j.Natural {
		using = findCommonNames(left.columns(), right.columns())
	}
	merged := b.bindUsing(j.Kind, using, left.columns(), right.columns())
	conditions := merged.conditions
	if j.On != nil {
		on := b.queries.newExprBinder("JOIN conditions", rangeVars...)
		conditions = build.SplitConjuncts(on.bindCondition(j.On, "JOIN/ON"))
		if len(on.builder.Hoisted) > 0 {
			panic(sqlerr.Unsupported("this use of a volatile function in a join condition").At(binderr.StartOf(j.On)))
		}
	}
	root := build.Project(b.buildJoin(j.Kind, left, right, conditions, lateral), merged.assignments)

	if j.Alias.Name != "" {
		return fromItem{root: root, rangeVars: []*rangeVar{newRangeVar(merged.columns, j.Alias)}}
	}
	if j.UsingAlias != "" {
		rangeVars = concatRangeVars(rangeVars, []*rangeVar{newRangeVar(merged.columns[:len(using)], sql.Alias{Name: j.UsingAlias})})
	}
	for _, t := range rangeVars {
		t.isJoinInput = true
	}
	rangeVars = slices.DeleteFunc(rangeVars, func(t *rangeVar) bool { return t.name == "" })
	return fromItem{root: root, rangeVars: append(rangeVars, &rangeVar{columns: merged.columns})}
}

func (b fromBinder) buildJoin(kind sql.JoinKind, left, right fromItem, conditions []expr.Expr, lateral bool) logical.Node {
	node := &logical.Join{Left: left.root, Right: right.root, Conditions: conditions, Lateral: lateral}
	switch kind {
	case sql.InnerJoin:
		if len(conditions) == 0 {
			return buildCrossJoin(left, right, lateral)
		}
	case sql.LeftJoin:
		node.Kind = logical.Left
		b.enablePresenceColumn(right.rangeVars, &node.Right)
	case sql.RightJoin:
		node.Kind, node.Left, node.Right = logical.Left, right.root, left.root
		b.enablePresenceColumn(left.rangeVars, &node.Right)
	case sql.FullJoin:
		node.Kind = logical.Full
		b.enablePresenceColumn(left.rangeVars, &node.Left)
		b.enablePresenceColumn(right.rangeVars, &node.Right)
	}
	return node
}

// enablePresenceColumn lets rangeVars, which are on the nullable side of an outer join, distinguish a null-extended
// row from a row of NULLs. The column is added to *side on first use, so that other plans need not prune it.
func (b fromBinder) enablePresenceColumn(rangeVars []*rangeVar, side *logical.Node) {
	getColumn := sync.OnceValue(func() *expr.Column {
		present := b.stmt.plan.Assign("present", expr.Bool(true))
		*side = build.Project(*side, []expr.Assignment{present})
		return present.Column
	})
	for _, t := range rangeVars {
		if t.presenceColumn == nil {
			t.presenceColumn = getColumn
		}
	}
}

// findCommonNames returns the USING list of a NATURAL join.
func findCommonNames(left, right []attribute) []string {
	var names []string
	for _, a := range left {
		if slices.ContainsFunc(right, hasName(a.name)) && !slices.Contains(names, a.name) {
			names = append(names, a.name)
		}
	}
	return names
}

// usingClause is a bound USING: the join's columns, the merged ones first, its conditions, and the assignments of
// the merged columns that are computed.
type usingClause struct {
	columns     []attribute
	conditions  []expr.Expr
	assignments []expr.Assignment
}

func (b fromBinder) bindUsing(joinKind sql.JoinKind, using []string, left, right []attribute) usingClause {
	var m usingClause
	for _, name := range using {
		if slices.ContainsFunc(m.columns, hasName(name)) {
			panic(sqlerr.New(sqlerr.DuplicateColumn, "column name %q appears more than once in USING clause", name))
		}
		l, r := findUsingColumn(left, name, "left"), findUsingColumn(right, name, "right")
		b.queries.outer.notifyReference(l.column, 0)
		b.queries.outer.notifyReference(r.column, 0)
		sides := b.stmt.types.Unify("JOIN/USING", []expr.Expr{l.column, r.column}, nil)
		m.conditions = append(m.conditions, b.stmt.funcs.Apply("=", 0, l.column, r.column))
		value, result := sides[0], l
		switch {
		case joinKind == sql.FullJoin:
			value = &expr.Coalesce{Args: sides}
		case joinKind == sql.RightJoin, joinKind == sql.InnerJoin && value != expr.Expr(l.column) && sides[1] == expr.Expr(r.column):
			value, result = sides[1], r
		}
		if value != expr.Expr(result.column) {
			computed := b.stmt.plan.Assign(name, value)
			m.assignments = append(m.assignments, computed)
			result = attribute{tableName: result.tableName, name: name, column: computed.Column, merged: &mergedColumn{value, []attribute{l, r}}}
		}
		m.columns = append(m.columns, result)
	}
	others := slices.DeleteFunc(slices.Concat(left, right), func(a attribute) bool { return slices.Contains(using, a.name) })
	m.columns = append(m.columns, others...)
	return m
}

// mergedColumn defines a USING column as an expression over the columns of inputs.
type mergedColumn struct {
	value  expr.Expr
	inputs []attribute
}

// substituteInputs returns m.value with each input that it reads replaced by the result of readInput.
func (m *mergedColumn) substituteInputs(readInput func(attribute) expr.Expr) expr.Expr {
	return expr.Transform(m.value, func(part expr.Expr) expr.Expr {
		for _, input := range m.inputs {
			if part == expr.Expr(input.column) {
				return readInput(input)
			}
		}
		return part
	})
}

// inline returns the attribute as an expression that reads no computed USING column.
func (a attribute) inline() expr.Expr {
	if a.merged == nil {
		return a.column
	}
	return a.merged.substituteInputs(attribute.inline)
}

func findUsingColumn(columns []attribute, name, side string) attribute {
	i := slices.IndexFunc(columns, hasName(name))
	if i < 0 {
		panic(sqlerr.New(sqlerr.UndefinedColumn, "column %q specified in USING clause does not exist in %s table", name, side))
	}
	if slices.ContainsFunc(columns[i+1:], hasName(name)) {
		panic(sqlerr.New(sqlerr.AmbiguousColumn, "common column name %q appears more than once in %s table", name, side))
	}
	return columns[i]
}
