package random

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// relation is something that FROM can name.
type relation struct {
	text   string
	fields []field
}

func (g *generator) table() relation {
	r := relation{text: fmt.Sprint("t", oneOf(g, 0, 1, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4)), fields: []field{{"id", "int"}}}
	for _, f := range tableFields {
		r.fields = append(r.fields, f.field)
	}
	return r
}

func (g *generator) someKinds(least int) []kind {
	kinds := make([]kind, least+g.IntN(3))
	for i := range kinds {
		kinds[i] = oneOf(g, keyKinds...)
	}
	return kinds
}

func (g *generator) derived(outer []field, depth int) relation {
	if g.IntN(5) == 0 {
		// OFFSET keeps PostgreSQL 15 from pushing a filter into grouping sets, where it confuses aliases of one column.
		query, kinds := g.generateSpecialShape(outer, depth)
		return createSubqueryRelation("SELECT * FROM ("+query+") q OFFSET 0", kinds)
	}
	kinds := append([]kind{"int"}, g.someKinds(1)...)
	return createSubqueryRelation(g.query(outer, depth, kinds), kinds)
}

// createSubqueryRelation takes a query whose columns have the given kinds, and are named c0, c1 and so on.
func createSubqueryRelation(query string, kinds []kind) relation {
	r := relation{text: "(" + query + ")"}
	for i, k := range kinds {
		r.fields = append(r.fields, field{fmt.Sprint("c", i), k})
	}
	return r
}

// aliased gives r a name of its own.
func (g *generator) aliased(r relation) relation {
	g.aliases++
	alias := fmt.Sprint("r", g.aliases)
	named := relation{text: r.text + " " + alias}
	for _, f := range r.fields {
		named.fields = append(named.fields, field{alias + "." + f.name, f.kind})
	}
	return named
}

// equality returns a condition between a column of each side, both of which have an integer.
func (g *generator) equality(left, right []field) string {
	k := oneOf(g, keyKinds...)
	if len(ofKind(left, k)) == 0 || len(ofKind(right, k)) == 0 {
		k = "int"
	}
	return oneOf(g, ofKind(left, k)...).name + " = " + oneOf(g, ofKind(right, k)...).name
}

// from returns one to three joined relations.
func (g *generator) from(outer []field, depth int) (joined relation) {
	for i := range oneOf(g, 1, 1, 1, 2, 2, 2+min(max(depth, 0), 1)) {
		how := oneOf(g, "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		next := g.table()
		switch draw := g.IntN(10); {
		case draw < 3 && len(g.ctes) > 0:
			next = oneOf(g, g.ctes...)
		case draw == 3 && depth > 0 && (how == "JOIN" || how == "LEFT JOIN"):
			next = g.derived(slices.Concat(joined.fields, outer), depth-1)
			next.text = "LATERAL " + next.text
		case draw < 5 && draw > 2 && depth > 0:
			next = g.derived(outer, depth-1)
		}
		if next = g.aliased(next); i == 0 {
			joined = next
			continue
		}
		condition, p := g.equality(joined.fields, next.fields), exprContext{own: slices.Concat(joined.fields, next.fields), outer: outer, height: 2}
		switch draw := g.IntN(10); {
		case how == "FULL JOIN": // PostgreSQL needs an equality here, and one that no rewrite takes away.
			condition += g.fill(p, "bool", "", "", " AND ({bool} OR {@int} IS NULL)")
		case draw == 0:
			condition = strings.Replace(condition, " = ", oneOf(g, " < ", " IS NOT DISTINCT FROM "), 1) + g.fill(p, "bool", " AND {bool}")
		case draw == 1:
			condition += " AND " + g.equality(joined.fields, next.fields)
		case draw < 4:
			p.depth = depth - 1
			condition += g.fill(p, "bool", " AND {bool}", " AND {bool}", " OR {bool} AND {bool}")
		}
		joined = relation{text: fmt.Sprintf("%s %s %s ON %s", joined.text, how, next.text, condition), fields: p.own}
	}
	return joined
}

// selection is a SELECT up to HAVING.
type selection struct {
	distinct string
	outputs  []string
	rest     string
}

func (s selection) String() string {
	outputs := slices.Clone(s.outputs)
	for i := range outputs {
		outputs[i] += fmt.Sprint(" AS c", i)
	}
	return "SELECT " + s.distinct + strings.Join(outputs, ", ") + s.rest
}

// selection returns a query with columns of the given kinds, and if asked an inexact one after them.
func (g *generator) selection(outer []field, depth int, kinds []kind, inexact bool) (s selection) {
	from := g.from(outer, depth)
	p := exprContext{own: from.fields, outer: outer, height: 2 + g.IntN(2), depth: depth}
	var conditions []string
	if len(ofKind(outer, "int")) > 0 && g.IntN(2) == 0 {
		conditions = append(conditions, g.equality(p.own, outer))
	}
	for range oneOf(g, 0, 0, 1, 1, 1, 2) {
		conditions = append(conditions, g.expression(p, "bool"))
	}
	if s.rest = " FROM " + from.text; conditions != nil {
		s.rest += " WHERE " + strings.Join(conditions, " AND ")
	}
	p.height--
	shape, unique := g.IntN(10), ""
	if shape < 3 {
		return g.grouped(s, p, kinds, inexact)
	}
	if !strings.Contains(from.text, "JOIN") && strings.HasSuffix(p.own[0].name, ".id") {
		unique = p.own[0].name
	}
	for _, k := range kinds {
		if shape < 5 && g.IntN(2) == 0 {
			s.outputs = append(s.outputs, g.window(p, k, unique))
		} else {
			s.outputs = append(s.outputs, g.expression(p, k))
		}
	}
	if inexact {
		s.outputs = append(s.outputs, g.fill(p, "", inexactValues...))
	} else if g.IntN(8) == 0 {
		s.distinct = "DISTINCT "
	}
	return s
}

// grouped completes a selection with keys and aggregates. The keys of grouping sets are columns.
func (g *generator) grouped(s selection, p exprContext, kinds []kind, inexact bool) selection {
	var keys []string
	sets := g.IntN(4) == 0
	for _, k := range kinds {
		switch columns := ofKind(p.own, k); {
		case g.IntN(2) == 0, sets && len(columns) == 0:
			s.outputs = append(s.outputs, g.aggregate(p, k, true))
		case sets && k == "int" && keys != nil && g.IntN(3) == 0:
			s.outputs = append(s.outputs, "grouping("+strings.Join(keys, ", ")+")")
		case sets:
			keys = append(keys, oneOf(g, columns...).name)
			s.outputs = append(s.outputs, keys[len(keys)-1]+"::"+string(k))
		default:
			keys = append(keys, g.expression(p.local(), k))
			s.outputs = append(s.outputs, keys[len(keys)-1])
		}
	}
	if inexact {
		s.outputs = append(s.outputs, g.filtered(p, g.fill(p.local(), "", inexactAggregates...)))
	}
	if keys != nil {
		s.rest += g.generateGroupBy(keys, sets)
	}
	if k := oneOf(g, keyKinds...); g.IntN(4) == 0 {
		s.rest += " HAVING " + g.aggregate(p, k, true) + g.fill(exprContext{outer: p.outer}, k, " {<|>=|<>} {T}", " IS {|NOT} NULL")
	}
	return s
}

func (g *generator) generateGroupBy(keys []string, withSets bool) string {
	list := strings.Join(keys, ", ")
	if withSets {
		list = oneOf(g, "ROLLUP ("+list+")", "CUBE ("+list+")", "GROUPING SETS ("+list+", ("+list+"), ())")
	}
	return " GROUP BY " + list
}

// totalOrder sorts by every column, so that only equal rows tie.
func (g *generator) totalOrder(columns int) string {
	keys := make([]string, columns)
	for i := range keys {
		keys[i] = fmt.Sprint(i+1, g.fill(exprContext{}, "", direction))
	}
	return " ORDER BY " + strings.Join(keys, ", ")
}

var extremes = regexp.MustCompile(`\b(min|max|bool_and|bool_or)\(`)

// query returns a query with columns of the given kinds, named c0, c1 and so on.
func (g *generator) query(outer []field, depth int, kinds []kind) string {
	s := g.selection(outer, depth, kinds, false)
	switch draw := g.IntN(16); {
	case draw < 2:
		return fmt.Sprintf("%s %s (%s)", s, g.fill(exprContext{}, "", "{UNION|UNION|INTERSECT|EXCEPT} {|ALL}"), g.query(outer, depth-1, kinds))
	case draw == 2:
		limits := []string{" LIMIT {0|1|3|10} OFFSET {0|0|2}", " FETCH FIRST {1|4} ROWS WITH TIES"}
		if extremes.MatchString(s.String()) {
			limits = limits[:1] // With ties, PostgreSQL 15's shortcut for these can fail with 21000.
		}
		return s.String() + g.totalOrder(len(kinds)) + g.fill(exprContext{}, "", limits...)
	case draw == 3:
		s.distinct = "DISTINCT ON (1) "
		return s.String() + g.totalOrder(len(kinds))
	default:
		return s.String()
	}
}

// next returns a whole query.
func (g *generator) next() (q Query) {
	switch draw, kinds := g.IntN(23), g.someKinds(1); {
	case draw < 3:
		// The row exists, since PostgreSQL fails on a constant even if no row needs it.
		from, last := g.aliased(g.table()), len(tableRows)-1
		value := g.fill(exprContext{own: from.fields, height: 2}, "", partial...)
		q.SQL, q.MayFail = fmt.Sprintf("SELECT %s FROM t%d r1 WHERE id = %d", value, last, g.IntN(tableRows[last])), true
	case draw < 6:
		from := g.aliased(g.table())
		q.SQL = fmt.Sprintf("SELECT id, %s FROM %s", g.expression(exprContext{own: from.fields, height: 4}, kinds[0]), from.text)
	case draw < 8:
		q.SQL, q.Inexact = g.selection(nil, 1, kinds, true).String(), true
	case draw < 10:
		q.SQL, q.Ordered = fmt.Sprintf("SELECT * FROM (%s) q%s", g.query(nil, 1, kinds), g.totalOrder(len(kinds))), true
	case draw < 12:
		cte := g.derived(nil, 1)
		g.ctes = []relation{{text: "w", fields: cte.fields}}
		q.SQL = "WITH w AS " + cte.text + " " + g.query(nil, 1, kinds)
	case draw < 15:
		q.SQL, _ = g.generateSpecialShape(nil, 1)
	default:
		q.SQL = g.query(nil, 1+g.IntN(2), kinds)
	}
	q.CPUOnly = g.cpuOnly
	return q
}
