package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator writes one query, or the tables.
type generator struct {
	*rand.Rand
	aliases int
	// ctes are the WITH queries that FROM may name.
	ctes []relation
	// cpuOnly is set once something is used that need not run on the GPU.
	cpuOnly bool
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// exprContext is where an expression stands.
type exprContext struct {
	// own are the columns of the query's own FROM, and outer those of the queries around it.
	own, outer []field
	// height is how many operators may still nest, and depth how many subqueries.
	height, depth int
}

func (p exprContext) listVisibleFields() []field { return slices.Concat(p.own, p.outer) }

// local is for the arguments of aggregates, which would belong to an outer query if they read only its columns.
func (p exprContext) local() exprContext { return exprContext{own: p.own, height: min(p.height, 1)} }

func ofKind(fields []field, k kind) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.kind != k })
}

func (g *generator) constant(k kind) string {
	if g.IntN(12) == 0 {
		return "NULL::" + string(k)
	}
	return g.quoted(k, 100) + "::" + string(k)
}

// column returns a constant if there is no column of the kind.
func (g *generator) column(p exprContext, k kind) string {
	candidates := ofKind(p.own, k)
	if outer := ofKind(p.outer, k); len(candidates) == 0 || len(outer) > 0 && g.IntN(4) == 0 {
		candidates = outer
	}
	if len(candidates) == 0 {
		return g.constant(k)
	}
	name := oneOf(g, candidates...).name
	if strings.HasSuffix(name, ".v") {
		return name + "::text"
	}
	return name
}

func (g *generator) expression(p exprContext, k kind) string {
	templates := total[k]
	switch draw := g.IntN(20); {
	case p.height <= 0 && draw < 4, draw == 0:
		return g.constant(k)
	case p.height <= 0, draw < 7 && k != "bool", draw < 3:
		return g.column(p, k)
	case k == "interval":
	case draw < 9 && p.depth > 0 && k == "bool":
		templates = testsOfSubqueries
	case draw == 19 && p.depth > 0:
		templates = scalarSubqueries
	case draw >= 17, draw >= 14 && k != "bool":
		templates = anyKind
	}
	return "(" + g.fill(p, k, templates...) + ")"
}

// fill picks a template of kind k, and replaces its placeholders.
func (g *generator) fill(p exprContext, k kind, templates ...string) string {
	template, cpuOnly := strings.CutPrefix(oneOf(g, templates...), "cpu ")
	g.cpuOnly = g.cpuOnly || cpuOnly
	p.height--
	kinds, columns := map[string]kind{"T": k, "U": oneOf(g, keyKinds...)}, map[string]string{}
	var text strings.Builder
	for {
		plain, rest, found := strings.Cut(template, "{")
		if text.WriteString(plain); !found {
			return text.String()
		}
		name, rest, _ := strings.Cut(rest, "}")
		switch template = rest; {
		case strings.Contains(name, "|"):
			text.WriteString(oneOf(g, strings.Split(name, "|")...))
		case name[0] == '@':
			if columns[name] == "" {
				columns[name] = g.storedColumn(p, kind(name[1:]))
			}
			text.WriteString(columns[name])
		case name[0] == '?':
			outputs := slices.Repeat([]kind{kinds[name[1:2]]}, len(name)-1)
			fmt.Fprintf(&text, "(%s)", g.query(p.listVisibleFields(), p.depth-1, outputs))
		case kinds[name] != "":
			text.WriteString(g.expression(p, kinds[name]))
		default:
			text.WriteString(g.expression(p, kind(name)))
		}
	}
}

// storedColumn returns a column of a table, whose numerics are small enough to multiply, or else a
// constant. It returns no constant integer, which PostgreSQL would divide by in spite of a guard.
func (g *generator) storedColumn(p exprContext, k kind) string {
	stored := slices.DeleteFunc(ofKind(p.listVisibleFields(), k), func(f field) bool { return strings.Contains(f.name, ".c") })
	switch {
	case len(stored) > 0:
		return oneOf(g, stored...).name
	case k == "int":
		return "3"
	default:
		return g.constant(k)
	}
}

// aggregate returns a call of one, which is for a window if ordered ones are ruled out.
func (g *generator) aggregate(p exprContext, k kind, mayBeOrdered bool) string {
	templates := aggregates[k]
	switch {
	case mayBeOrdered && g.IntN(10) == 0:
		templates = orderedAggregates
	case mayBeOrdered && k == "text" && g.IntN(3) == 0:
		value := g.expression(p.local(), k)
		g.cpuOnly = true
		return g.filtered(p, fmt.Sprintf("string_agg(%s %s, ',' ORDER BY %[2]s %s)", oneOf(g, "", "DISTINCT"), value, oneOf(g, "ASC", "DESC")))
	case templates == nil:
		templates = []string{"{min|max}({T})"}
	}
	call := g.fill(exprContext{own: p.own, height: 2}, k, templates...)
	if !mayBeOrdered {
		call = strings.Replace(call, "(DISTINCT ", "(", 1)
	}
	return g.filtered(p, call)
}

func (g *generator) filtered(p exprContext, call string) string {
	if g.IntN(5) > 0 {
		return call
	}
	return call + " FILTER (WHERE " + g.expression(p.local(), "bool") + ")"
}

const direction = " {ASC|DESC} {||NULLS FIRST|NULLS LAST}"

// window returns a call of a window function. unique, unless it is empty, is a key that breaks ties.
func (g *generator) window(p exprContext, k kind, unique string) string {
	p = exprContext{own: p.own, height: 2}
	partition, order := g.fill(p, k, "", "PARTITION BY {U} ", "PARTITION BY {bool}, {int} "), g.fill(p, k, "ORDER BY {U}"+direction)
	call, frame := g.aggregate(p, k, false), g.fill(p, k, peerFrames...)
	switch draw := g.IntN(8); {
	case draw < 3 && unique != "":
		order, frame = order+", "+unique, g.fill(p, k, rowFrames...)
		if numbering := map[kind]string{"bigint": "row_number()", "int": "ntile(3)"}[k]; draw == 0 && numbering != "" {
			call = numbering
		} else if draw < 2 {
			call = g.fill(p, k, positionalFunctions...)
		}
	case draw == 3:
		order = g.fill(p, k, "ORDER BY {int}"+direction, "ORDER BY {bigint}"+direction, "ORDER BY {numeric}"+direction, "ORDER BY {float8}"+direction)
		frame = g.fill(p, k, "RANGE BETWEEN {0|1|100} PRECEDING AND {1 PRECEDING|CURRENT ROW|2 FOLLOWING}")
	case draw == 4:
		order = g.fill(p, k, "ORDER BY {date}"+direction, "ORDER BY {timestamp}"+direction)
		frame = g.fill(p, k, "RANGE BETWEEN {'1 mon'|'10 days'} PRECEDING AND {CURRENT ROW|'1 year' FOLLOWING}")
	case draw == 5 && k == "bigint":
		call = oneOf(g, "rank()", "dense_rank()")
	case draw == 5 && k == "float8":
		call = oneOf(g, "percent_rank()", "cume_dist()")
	}
	return fmt.Sprintf("%s OVER (%s%s %s)", call, partition, order, frame)
}
