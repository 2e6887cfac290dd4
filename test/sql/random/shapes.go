package random

import (
	"fmt"
	"slices"
)

// generateSpecialShape returns a query whose answer depends on which expressions are the same key, or on the
// order in which clauses apply. Its columns have the returned kinds, the first of which is int.
func (g *generator) generateSpecialShape(outer []field, depth int) (query string, kinds []kind) {
	return oneOf(g, g.generateAliasedKeys, g.generateSetReturning, g.generateUsingGroups)(outer, depth)
}

// generateAliasedKeys groups by two names of one expression, given in a subquery, a CTE, a row of VALUES or the
// select list itself.
func (g *generator) generateAliasedKeys(outer []field, depth int) (string, []kind) {
	from, k := g.from(outer, depth-1), oneOf(g, keyKinds...)
	p := exprContext{own: from.fields, height: g.IntN(2)}
	value, other := g.expression(p, k), g.expression(p, "int")
	projection := fmt.Sprintf("SELECT %s AS a, %[1]s AS b, %s AS x FROM %s", value, other, from.text)
	source := oneOf(g,
		"("+projection+") s",
		"(WITH aliases AS ("+projection+") TABLE aliases) s",
		fmt.Sprintf("%s, LATERAL (VALUES (%s, %[2]s, %s)) s (a, b, x)", from.text, value, other),
		"("+projection+") r, LATERAL (VALUES (r.*)) s (a, b, x)",
	)
	s := selection{outputs: []string{"grouping(s.b, s.a)", "s.a", "s.b", oneOf(g, "sum(s.x)", "count(DISTINCT s.x)")}}
	keys := []string{"s.a", "s.b"}
	if g.IntN(3) == 0 {
		s.outputs, source = []string{"min(" + other + ")", value, value, "count(*)"}, from.text
		keys = []string{"2", "3"}
	}
	if g.IntN(2) == 0 {
		slices.Reverse(keys)
	}
	s.rest = " FROM " + source + g.generateGroupBy(keys, g.IntN(5) > 0)
	return s.String(), []kind{"int", k, k, "bigint"}
}

// generateSetReturning combines a set-returning function in the select list with DISTINCT [ON], a window
// function, ORDER BY and LIMIT. Rows that tie in ORDER BY expand to the same rows.
func (g *generator) generateSetReturning(outer []field, depth int) (string, []kind) {
	from, k := g.from(outer, depth-1), oneOf(g, keyKinds...)
	p := exprContext{own: from.fields, outer: outer, height: 1, depth: depth}
	argument, second := g.column(p, "int"), g.expression(p, k)
	if g.IntN(4) == 0 {
		second = g.window(p, k, "")
	}
	call := g.fill(exprContext{}, "", "generate_series({1|-1}, %s %% 4)", "generate_series(%s %% 3, -1, -1) / 2", "cpu unnest(ARRAY[%s, 2, NULL])")
	s := selection{
		distinct: oneOf(g, "", "DISTINCT ", "DISTINCT ON (1) ", "DISTINCT ON (1) ", "DISTINCT ON (2, 1) "),
		outputs:  []string{g.expression(p, "int"), second, argument, fmt.Sprintf(call, argument)},
		rest:     " FROM " + from.text,
	}
	// Ordering by the function's column makes it run before the sort, and DISTINCT needs that for a total order.
	sortedColumns := oneOf(g, 3, 3, 4)
	if s.distinct == "DISTINCT " {
		sortedColumns = 4
	}
	limit := g.fill(exprContext{}, "", "", "", " LIMIT {1|4|10} OFFSET {0|2}", " FETCH FIRST {1|4} ROWS WITH TIES")
	return s.String() + g.totalOrder(sortedColumns) + limit, []kind{"int", k, "int", "int"}
}

// generateUsingGroups selects a USING column, and groups by it or by the join's inputs, whose types may differ.
func (g *generator) generateUsingGroups(_ []field, _ int) (string, []kind) {
	// The second kind is the common one.
	inputKinds := oneOf(g, [2]kind{"int", "int"}, [2]kind{"int", "bigint"}, [2]kind{"int", "float8"}, [2]kind{"text", "text"})
	merged := inputKinds[1]
	if g.IntN(2) == 0 {
		slices.Reverse(inputKinds[:])
	}
	var inputs [2]string
	for i, k := range inputKinds {
		table := g.aliased(g.table())
		inputs[i] = fmt.Sprintf("(SELECT %s AS k, id FROM %s)", g.column(exprContext{own: table.fields}, k), table.text)
	}
	join := oneOf(g, "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	keys := oneOf(g, []string{"k"}, []string{"a.k", "b.k"})
	s := selection{
		outputs: []string{"max(a.id)", "k", "count(b.k)"},
		rest:    fmt.Sprintf(" FROM %s a %s %s b USING (k)%s", inputs[0], join, inputs[1], g.generateGroupBy(keys, g.IntN(2) == 0)),
	}
	return s.String(), []kind{"int", merged, "bigint"}
}
