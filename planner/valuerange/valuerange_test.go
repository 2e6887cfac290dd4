package valuerange_test

import (
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/internal/plantest"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// In the test catalog, s_count lies in [0, 99] and s_item in [0, 999999].
func TestAnalyzeTree(t *testing.T) {
	var unknown column.Range
	for query, expected := range map[string]column.Range{
		"SELECT s_count FROM sale":                                                  column.IntRange(0, 99),
		"SELECT s_count * 2 - 5 FROM sale":                                          column.IntRange(-5, 193),
		"SELECT s_item::bigint * s_item FROM sale":                                  column.IntRange(0, 999_999*999_999),
		"SELECT s_item * s_item FROM sale":                                          unknown, // may overflow
		"SELECT 10 / s_count FROM sale":                                             unknown, // may divide by zero
		"SELECT s_count::float8 FROM sale":                                          unknown,
		"SELECT coalesce(s_count + 1, -7) FROM sale":                                column.IntRange(-7, 100),
		"SELECT CASE WHEN s_item = 1 THEN 500 END FROM sale":                        column.IntRange(0, 500),
		"SELECT CASE WHEN 1 / s_item = 1 THEN 500 END FROM sale":                    unknown,
		"SELECT s_count + 1 FROM sale GROUP BY 1":                                   column.IntRange(1, 100),
		"WITH c AS (SELECT s_count + 1 n FROM sale) SELECT a.n + b.n FROM c a, c b": column.IntRange(2, 200),
	} {
		q := plantest.BindQuery(t, query)
		actual, ok := new(valuerange.Analysis).AnalyzeTree(q.Root).Derive(q.Output[0])
		if ok != (expected != unknown) || actual != expected {
			t.Errorf("%s: got %v, %t, expected %v", query, actual, ok, expected)
		}
	}
}

func TestCanOverflow(t *testing.T) {
	for aggregate, expected := range map[string]struct{ byType, byRange bool }{
		"sum(s_count)":              {false, false},
		"max(s_count::numeric(38))": {false, false},
		"sum(s_count * 1.5)":        {true, false},
		"sum(s_count::float8)":      {true, true},
	} {
		var n *logical.Aggregate
		logical.Walk(plantest.BindQuery(t, "SELECT "+aggregate+" FROM sale").Root, func(node logical.Node) {
			if found, ok := node.(*logical.Aggregate); ok {
				n = found
			}
		})
		byType := valuerange.CanOverflow(n.Aggregates, nil)
		byRange := valuerange.CanOverflow(n.Aggregates, new(valuerange.Analysis).AnalyzeTree(n.Input))
		if byType != expected.byType || byRange != expected.byRange {
			t.Errorf("%s: got %t without ranges and %t with them, expected %+v", aggregate, byType, byRange, expected)
		}
	}
}

func TestOfSum(t *testing.T) {
	for arg, expected := range map[column.Range]column.Range{
		column.IntRange(-2, 3):  column.IntRange(-20, 30),
		column.IntRange(2, 3):   column.IntRange(2, 30), // a group may have one row
		column.IntRange(-3, -2): column.IntRange(-30, -2),
	} {
		if actual, ok := valuerange.OfSum(arg, 10); !ok || actual != expected {
			t.Errorf("OfSum(%v, 10) = %v, %t, expected %v", arg, actual, ok, expected)
		}
	}
	if _, ok := valuerange.OfSum(column.Numeric.Type().Range(), 2); ok {
		t.Error("OfSum did not report a 128-bit overflow")
	}
}
