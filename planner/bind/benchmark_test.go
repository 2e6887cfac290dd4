package bind

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/sql"
)

func formatList(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func BenchmarkLongLists(b *testing.B) {
	for _, c := range []struct{ name, text string }{
		{"integers", "SELECT 1 FROM t WHERE b IN (" + formatList(100_000, "%d") + ")"},
		{"strings", "SELECT 1 FROM t WHERE s NOT IN (" + formatList(100_000, "'%d'") + ")"},
		{"numerics", "SELECT 1 FROM t WHERE n IN (" + formatList(100_000, "%d.5") + ")"},
		{"array", "SELECT 1 FROM t WHERE i = ANY('{" + formatList(100_000, "%d") + "}')"},
		{"constructor", "SELECT 1 FROM t WHERE i = ANY(ARRAY[" + formatList(100_000, "%d") + "])"},
		{"values", "VALUES " + formatList(20_000, "(%[1]d, 'x%[1]d', %[1]d.25, date '2020-01-01', NULL)")},
	} {
		statements, err := sql.Parse(c.text)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(c.name+"/parse", func(b *testing.B) {
			for b.Loop() {
				if _, err := sql.Parse(c.text); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c.name+"/bind", func(b *testing.B) {
			env := Env{Catalog: new(testCatalog), Functions: &function.Env{Zone: time.UTC}}
			for b.Loop() {
				if _, err := Query(env, statements[0].(*sql.Query), nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkStatements(b *testing.B) {
	for _, c := range []struct{ name, text string }{
		{"constant", "SELECT 1"},
		{"lookup", "SELECT s, n FROM t WHERE i = 5"},
		{"insert", "INSERT INTO t (i, s) VALUES (1, 'a')"},
		{"report", `SELECT s, sum(n * (1 - n)), avg(b), rank() OVER (ORDER BY count(*)) FROM t JOIN t u USING (s, n, b)
			WHERE t.d < date '2020-01-01' AND lower(s) IN ('a', 'b') AND EXISTS (SELECT FROM t w WHERE w.i = u.i)
			GROUP BY s ORDER BY 2 DESC LIMIT 10`},
	} {
		statements, err := sql.Parse(c.text)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(c.name, func(b *testing.B) {
			env := Env{Catalog: fixedCatalog{table: new(testCatalog).Relation("", "t")}, Functions: &function.Env{Zone: time.UTC}}
			for b.Loop() {
				if _, err := bindStatement(env, statements[0], nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// fixedCatalog resolves every name to one table, without allocating.
type fixedCatalog struct {
	*testCatalog
	table catalog.Relation
}

func (c fixedCatalog) Relation(_, _ string) catalog.Relation { return c.table }
