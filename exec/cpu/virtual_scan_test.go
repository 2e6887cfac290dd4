package cpu

import (
	"context"
	"strings"
	"testing"
	"unsafe"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

func TestFilteredRowsDoNotRetainTheReadersBuffer(t *testing.T) {
	f, buffer := newFixture(t), "a"+strings.Repeat("b", 99)
	values, c := column.VectorOf(column.Text.Type()), f.column(column.Text)
	for i := range buffer {
		values.Append(column.TextValue(buffer[i : i+1]))
	}
	scan := &physical.VirtualScan{Columns: []*expr.Column{c}, Indexes: []int{0}, Relation: &catalog.VirtualTable{
		TableSource: catalog.ReadFunc(func(_ context.Context, _ []int, emit column.Emit) error {
			return emit(&column.Batch{Rows: len(buffer), Columns: []*column.Vector{values}})
		}),
	}}
	filter := &physical.Filter{Condition: f.call("=", c, constant(column.TextValue("a")))}
	batches, err := runWithInputs(t.Context(), collect(scan.Columns, scan, filter), Options{})
	if err != nil || len(batches) != 1 {
		t.Fatalf("got %d batches and %v", len(batches), err)
	}
	if got := batches[0].Columns[0].Strings[0]; got != "a" || unsafe.StringData(got) == unsafe.StringData(buffer) {
		t.Errorf("got %q at %p, expected a copy of the first byte at %p", got, unsafe.StringData(got), unsafe.StringData(buffer))
	}
}
