// Package plantest supports the planner's tests with a catalog of statistics and with golden files.
package plantest

import (
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/physical"
	"github.com/gsqld/gsqld/sql"
)

// testCatalog is a star schema whose tables have statistics but no rows.
type testCatalog struct{}

// columnSpec describes a column whose values are 0 to distinctCount-1.
type columnSpec struct {
	name                     string
	kind                     column.TypeID
	distinctCount, nullCount int64
}

func (testCatalog) TableFunction(string) catalog.TableFunction { return nil }

func (testCatalog) Relation(_, name string) catalog.Relation {
	const integer, text, date = column.Int4, column.Text, column.Date
	switch name {
	case "sale":
		return newTable(name, 50e6, []columnSpec{
			{"s_item", integer, 1e6, 0}, {"s_store", integer, 500, 0}, {"s_day", date, 20_000, 0},
			{"s_count", integer, 100, 0}, {"s_coupon", integer, 1e5, 1e6},
		})
	case "stock":
		return newTable(name, 4e6, []columnSpec{{"k_item", integer, 1e6, 0}, {"k_store", integer, 500, 0}, {"k_count", integer, 100, 0}})
	case "item":
		return newTable(name, 1e6, []columnSpec{{"i_id", integer, 1e6, 0}, {"i_brand", integer, 1000, 0}, {"i_name", text, 1e6, 0}})
	case "store":
		store := newTable(name, 500, []columnSpec{{"t_id", integer, 500, 0}, {"t_city", text, 50, 0}})
		store.Keys = []catalog.Key{{Columns: []int{0}, Primary: true}}
		return store
	default:
		return nil
	}
}

func newTable(name string, rowCount int64, columns []columnSpec) *catalog.Table {
	table := &catalog.Table{Name: name, Rows: rowCount}
	for _, c := range columns {
		table.Columns = append(table.Columns, catalog.Column{Field: column.Field{Name: c.name, Type: c.kind.Type()}})
		table.Stats = append(table.Stats, catalog.Stats{Range: column.IntRange(0, c.distinctCount-1), Distinct: c.distinctCount, NullCount: c.nullCount})
	}
	return table
}

// NewFunctionEnv returns the function environment of the tests, whose time zone is UTC.
func NewFunctionEnv() *function.Env { return &function.Env{Zone: time.UTC} }

// BindQuery parses query and binds it against the test catalog.
func BindQuery(t testing.TB, query string) logical.Query {
	t.Helper()
	statements, err := sql.Parse(query)
	if err != nil {
		t.Fatalf("cannot parse %.200s: %v", query, err)
	}
	bound, err := bind.Query(bind.Env{Catalog: testCatalog{}, Functions: NewFunctionEnv()}, statements[0].(*sql.Query), &bind.Params{})
	if err != nil {
		t.Fatalf("cannot bind %.200s: %v", query, err)
	}
	return bound.Query
}

// PlanQuery returns the physical plan of query over the test catalog.
func PlanQuery(t testing.TB, query string, opts planner.Options) *physical.Plan {
	t.Helper()
	opts.Functions = NewFunctionEnv()
	plan, err := planner.Plan(BindQuery(t, query), opts)
	if err != nil {
		t.Fatalf("cannot plan %.200s: %v", query, err)
	}
	return plan
}
