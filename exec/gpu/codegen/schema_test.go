package codegen_test

import (
	"context"
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
	"github.com/gsqld/gsqld/sql"
)

var largeDevice = codegen.Limits{MemoryBytes: 64 << 30, BlockThreads: 128}

// tableRowCounts lists the test tables. They have statistics but no rows, and the same columns.
var tableRowCounts = map[string]int64{"fact": 50_000_000, "dimension": 100_000}

// testColumns are NOT NULL and range from 0 to maxValue, unless their name says otherwise.
var testColumns = []struct {
	name     string
	kind     column.TypeID
	maxValue int64
}{
	{"tiny", column.Int4, 3},
	{"small", column.Int4, 999},
	{"dense", column.Int4, 99_999},
	{"sparse", column.Int8, 500_000_000},
	{"huge", column.Int8, 1 << 62},
	{"nullable", column.Int4, 999},
	{"ratio", column.Float8, 0},
	{"color", column.Text, 0},
	{"comment", column.Text, 0},
}

var colorDictionary = []string{"red", "green", "blue"}

type testCatalog map[string]*catalog.Table

func (testCatalog) TableFunction(string) catalog.TableFunction { return nil }

func (c testCatalog) Relation(_, name string) catalog.Relation {
	if table := c[name]; table != nil {
		return table
	}
	return nil
}

// newTestCatalog also returns how each column is stored on the device.
func newTestCatalog() (testCatalog, map[codegen.ColumnRef]codegen.TableColumn) {
	tables, storage := testCatalog{}, map[codegen.ColumnRef]codegen.TableColumn{}
	for name, rowCount := range tableRowCounts {
		table := &catalog.Table{Name: name, Rows: rowCount}
		tables[name] = table
		for i, c := range testColumns {
			stats := catalog.Stats{Range: column.IntRange(0, c.maxValue), Distinct: min(c.maxValue+1, rowCount)}
			stored := codegen.TableColumn{Width: stats.Range.Width()}
			switch c.name {
			case "nullable":
				stats.NullCount, stored.Nullable = rowCount/10, true
			case "color":
				stats.Distinct, stored.Dictionary = int64(len(colorDictionary)), colorDictionary
			case "comment", "ratio":
				stats.Distinct, stored.Width = rowCount, 8
			}
			stored.Bytes = rowCount * int64(stored.Width)
			table.Columns = append(table.Columns, catalog.Column{Field: column.Field{Name: c.name, Type: c.kind.Type()}})
			table.Stats, storage[codegen.ColumnRef{Table: table, Index: i}] = append(table.Stats, stats), stored
		}
	}
	return tables, storage
}

// planQuery returns the inputs of codegen.Generate for query.
func planQuery(t testing.TB, query string) (*physical.Plan, map[codegen.ColumnRef]codegen.TableColumn) {
	t.Helper()
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
	}
	tables, storage := newTestCatalog()
	functions := &function.Env{Zone: time.UTC}
	statements, err := sql.Parse(query)
	check(err)
	bound, err := bind.Query(bind.Env{Catalog: tables, Functions: functions}, statements[0].(*sql.Query), &bind.Params{})
	check(err)
	plan, err := planner.Plan(bound.Query, planner.Options{Mode: planner.ForceGPU, Functions: functions})
	check(err)
	return plan, storage
}

func generateProgram(t testing.TB, query string, limits codegen.Limits) *codegen.Program {
	t.Helper()
	plan, storage := planQuery(t, query)
	return codegen.Generate(plan, storage, limits, computeTruthTable)
}

func computeTruthTable(predicate expr.Expr, operand *expr.Column, dictionary *column.Vector) *column.Vector {
	return eval.ComputeTruthTable(context.Background(), predicate, operand, dictionary)
}
