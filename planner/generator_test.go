package planner_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// randomSchema has tables of different sizes, so that build sides vary, with and without NULLs.
const randomSchema = `
CREATE TABLE t0 (a int, b int, c bigint);
CREATE TABLE t1 (a int, b int, c bigint);
CREATE TABLE t2 (a int, b int, c bigint);
CREATE TABLE t3 (a int, b int, c bigint);
CREATE TABLE t4 (a int, b int, c bigint);
INSERT INTO t1 VALUES (0, 1, NULL), (1, NULL, 2), (NULL, 2, 2);
INSERT INTO t2 VALUES (0, 0, 1), (1, 2, 3), (2, 2, 0), (3, 1, 4);
INSERT INTO t3 SELECT i % 5, nullif(i % 4, 3), i FROM generate_series(1, 9) i;
INSERT INTO t4 SELECT nullif(i % 7, 6), i % 3, nullif(i % 6, 5) FROM generate_series(1, 14) i`

// generator writes queries that have a deterministic result and raise no error, if short-circuit evaluation is preserved.
type generator struct {
	*rand.Rand
	aliasCount int
}

func newGenerator(seed uint64) *generator { return &generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

// scope is the aliases that an expression may name, innermost last. Each has the columns a, b and c.
type scope []string

func (g *generator) pickOne(choices ...string) string { return choices[g.IntN(len(choices))] }

// expandTemplate picks a template, and replaces its placeholders with random parts.
func (g *generator) expandTemplate(s scope, depth int, templates ...string) string {
	var text strings.Builder
	same := ""
	for i, part := range strings.Split(g.pickOne(templates...), "$") {
		switch {
		case i%2 == 0:
			text.WriteString(part)
		case part == "same":
			if same == "" {
				same = g.generateColumn(s)
			}
			text.WriteString(same)
		default:
			text.WriteString(g.generatePart(part, s, depth))
		}
	}
	return text.String()
}

func (g *generator) generatePart(name string, s scope, depth int) string {
	switch name {
	case "column":
		return g.generateColumn(s)
	case "number":
		return fmt.Sprint(g.IntN(4))
	case "compare":
		return g.pickOne("=", "=", "=", "<>", "<", ">=")
	case "value":
		return g.generateValue(s, depth-1)
	case "condition":
		return g.generateCondition(s, depth-1)
	default:
		return "(" + g.generateQuery(s, depth-1) + ")"
	}
}

func (g *generator) generateColumn(s scope) string {
	return s[max(g.IntN(len(s)), g.IntN(len(s)))] + "." + g.pickOne("a", "b", "c")
}

func (g *generator) generateValue(s scope, depth int) string {
	if depth <= 0 || g.IntN(3) > 0 {
		return g.expandTemplate(s, depth, "$column$", "$column$", "$column$", "$column$", "$number$", "($column$ + 1)", "coalesce($column$, 1)")
	}
	return g.expandTemplate(s, depth,
		"(SELECT count(*) FROM $query$ q)",
		"(SELECT max(a) + count(b) FROM $query$ q)",
		"(SELECT a FROM $query$ q ORDER BY a DESC LIMIT 1 OFFSET $number$)",
		"(SELECT $column$ FROM t2 q WHERE q.a = $column$)",
		"CASE WHEN $same$ <> 0 THEN (SELECT min(12 / $same$ + a) FROM $query$ q) ELSE $value$ END",
		"CASE WHEN $same$ = 2 THEN 0 ELSE (SELECT a FROM t2 q WHERE q.b = $same$) END",
		"CASE WHEN $condition$ THEN $value$ END",
		"coalesce($value$, $value$)")
}

func (g *generator) generateCondition(s scope, depth int) string {
	if depth <= 0 || g.IntN(2) > 0 {
		return g.expandTemplate(s, depth, "$column$ $compare$ $value$", "$column$ = $column$", "$column$ $compare$ $number$",
			"$column$ IS NULL", "$column$ IS NOT NULL", "$column$ IN (1, 2)", "$column$ IS NOT DISTINCT FROM $column$")
	}
	return g.expandTemplate(s, depth,
		"EXISTS $query$", "NOT EXISTS $query$",
		"$value$ IN (SELECT a FROM $query$ q)", "$value$ NOT IN (SELECT b FROM $query$ q)",
		"($column$, $column$) NOT IN (SELECT a, c FROM $query$ q)",
		"$column$ $compare$ ALL (SELECT c FROM $query$ q)",
		"($condition$ AND $condition$)", "($condition$ OR $condition$)", "($condition$) IS NULL",
		"($same$ = 1 AND $condition$ OR $same$ = 2 AND $condition$)",
		"$value$ $compare$ $value$")
}

// generateFrom returns a FROM clause, and its aliases after the outer ones.
func (g *generator) generateFrom(outer scope, depth int) (string, scope) {
	text, s := "", slices.Clone(outer)
	for i := range 1 + g.IntN(2)*g.IntN(3) {
		kind := g.pickOne("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		forbidsLateral := kind == "RIGHT JOIN" || kind == "FULL JOIN"
		relation := "t" + g.pickOne("0", "1", "1", "2", "2", "3", "3", "4", "4")
		switch {
		case depth <= 0 || g.IntN(4) > 0:
		case forbidsLateral:
			relation = "(" + g.generateQuery(outer, depth-1) + ")"
		default:
			relation = "LATERAL (" + g.generateQuery(s, depth-1) + ")"
		}
		g.aliasCount++
		alias := fmt.Sprint("r", g.aliasCount)
		if s = append(s, alias); i == 0 {
			text = relation + " " + alias
			continue
		}
		text += fmt.Sprintf(" %s %s %s ON %s = %s", kind, relation, alias, g.generateColumn(s[len(outer):len(s)-1]), g.generateColumn(scope{alias}))
		if g.IntN(3) == 0 && kind == "FULL JOIN" {
			text += " AND " + g.generateCondition(s, 0)
		} else if g.IntN(3) == 0 && kind != "FULL JOIN" {
			text += " AND " + g.generateCondition(s, depth-1)
		}
	}
	return text, s
}

// generateQuery returns a query with the columns a, b and c.
func (g *generator) generateQuery(outer scope, depth int) string {
	from, s := g.generateFrom(outer, depth)
	rest := " FROM " + from + g.expandTemplate(s, depth+1, "", " WHERE $condition$", " WHERE $condition$", " WHERE $condition$ AND $condition$")
	own := s[len(outer):]
	switch g.IntN(10) {
	case 0:
		return g.expandTemplate(own, 0, "SELECT count(*) a, max($column$) b, count(DISTINCT $column$) c") + rest
	case 1:
		return g.expandTemplate(own, 0, "SELECT $column$ a, count(DISTINCT $column$) b, min($column$) c") + rest + " GROUP BY 1"
	case 2:
		return g.generateSelectList(s, depth) + rest + g.expandTemplate(s, 0, " ORDER BY 1, 2 DESC, 3 LIMIT 2 OFFSET $number$")
	case 3:
		return g.generateSelectList(s, 0) + rest + g.pickOne(" UNION ", " UNION ALL ", " EXCEPT ALL ") + "(" + g.generateQuery(outer, depth-1) + ")"
	case 4:
		return strings.Replace(g.generateSelectList(s, 0), "SELECT", "SELECT DISTINCT ON (1)", 1) + rest + " ORDER BY 1, 2, 3"
	default:
		return g.generateSelectList(s, depth) + rest
	}
}

func (g *generator) generateSelectList(s scope, depth int) string {
	return fmt.Sprintf("SELECT %s a, %s b, %s c", g.generateValue(s, depth), g.generateColumn(s), g.generateValue(s, 0))
}
