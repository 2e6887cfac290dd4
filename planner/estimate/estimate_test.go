package estimate_test

import (
	"math"
	"testing"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/internal/plantest"
	"github.com/gsqld/gsqld/planner/logical"
)

// The expected values are derived from the statistics of the test catalog.
const saleRows, stockRows, itemRows, storeRows = 50e6, 4e6, 1e6, 500.0

func checkRows(t *testing.T, query string, expected float64) {
	t.Helper()
	if actual := estimate.New().Rows(plantest.BindQuery(t, query).Root); !(math.Abs(actual-expected) <= 1e-9*expected) {
		t.Errorf("%s: got %g rows, expected %g", query, actual, expected)
	}
}

func TestSelectivity(t *testing.T) {
	for predicate, selectivity := range map[string]float64{
		"s_count = 5":                                1.0 / 100,
		"s_count <> 5":                               99.0 / 100,
		"NOT (s_count < 10)":                         90.0 / 100,
		"s_count IN (1, 2, 3)":                       3.0 / 100,
		"s_count < 10":                               10.0 / 100,
		"s_count <= 10":                              11.0 / 100,
		"10 < s_count":                               89.0 / 100,
		"s_count < 1000":                             1,
		"s_count > 1000":                             1.0 / 100, // an empty interval counts as one value
		"s_count >= 10 AND s_count < 30":             20.0 / 100,
		"s_count = 5 AND s_store = 5":                1.0 / 100 / 500,
		"s_count = 5 OR s_store = 5":                 1 - 99.0/100*499/500,
		"s_count IN (1, 2, 3) AND s_count IN (1, 2)": 2.0 / 100,
		"s_coupon IS NULL":                           1.0 / 50,
		"s_coupon = 5":                               49.0 / 50 / 1e5,
		"s_coupon < 50000":                           49.0 / 50 / 2,
		"s_count < s_store":                          1.0 / 3,
		"s_item % 2 = 1":                             0.01, // a computed value has the minimum, not 1 / 1e6
		"s_day::text LIKE 'ab%'":                     0.6 * 0.6,
	} {
		checkRows(t, "SELECT * FROM sale WHERE "+predicate, selectivity*saleRows)
	}
}

func TestJoinCardinality(t *testing.T) {
	for from, expected := range map[string]float64{
		"item, store":                     itemRows * storeRows,
		"sale JOIN item ON s_item = i_id": saleRows,
		"sale JOIN (SELECT * FROM item WHERE i_brand = 7) i ON s_item = i_id": saleRows / 1000,
		"sale JOIN stock ON s_item = k_item":                                  saleRows * stockRows / itemRows,
		// A composite key between two tables is a foreign key to the smaller one.
		"sale JOIN stock ON s_item = k_item AND s_store = k_store": saleRows,
		"item JOIN store ON i_brand = t_id":                        itemRows / 2,
		"item LEFT JOIN store ON i_brand = t_id":                   itemRows,
		"store LEFT JOIN item ON i_brand = t_id":                   itemRows / 2,
		"store FULL JOIN item ON i_brand = t_id":                   itemRows,
	} {
		checkRows(t, "SELECT * FROM "+from, expected)
	}
}

func TestSemiAndAntiJoinCardinality(t *testing.T) {
	for _, c := range []struct {
		from     string
		kind     logical.JoinKind
		expected float64
	}{
		{"item JOIN store ON i_brand = t_id", logical.Semi, itemRows / 2},
		{"item JOIN store ON i_brand = t_id", logical.Anti, itemRows / 2},
		{"item JOIN sale ON i_id = s_item", logical.Semi, itemRows},
		{"item JOIN sale ON i_id = s_item", logical.Anti, itemRows / 10}, // the minimum
		{"item JOIN sale ON i_id = s_item", logical.Single, itemRows},
	} {
		join := *plantest.BindQuery(t, "SELECT * FROM "+c.from).Root.(*logical.Join)
		join.Kind = c.kind
		if actual := estimate.New().Rows(&join); actual != c.expected {
			t.Errorf("%+v: got %g rows", c, actual)
		}
	}
}

func TestOperatorCardinality(t *testing.T) {
	for query, expected := range map[string]float64{
		"SELECT count(*) FROM sale":                                           1,
		"SELECT s_store, s_count FROM sale GROUP BY 1, 2":                     500 * 100,
		"SELECT s_count FROM sale WHERE s_count < 10 GROUP BY 1":              10,
		"SELECT s_item, s_day FROM sale GROUP BY 1, 2":                        saleRows,
		"SELECT t_id, t_city FROM store, sale GROUP BY 1, 2":                  storeRows, // keys of one table
		"SELECT * FROM sale LIMIT 7":                                          7,
		"SELECT * FROM store LIMIT 70 OFFSET 450":                             50,
		"SELECT * FROM store OFFSET 1000":                                     1, // the minimum
		"SELECT i_id FROM item UNION ALL SELECT t_id FROM store":              itemRows + storeRows,
		"SELECT * FROM generate_series(1, 1234)":                              1234,
		"SELECT 1 FROM sale a, sale b, sale c, sale d, sale e":                1e30, // the maximum
		"WITH s AS MATERIALIZED (SELECT * FROM store) SELECT 1 FROM s a, s b": storeRows * storeRows,
	} {
		checkRows(t, query, expected)
	}
}
