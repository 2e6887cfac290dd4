package cpu

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/aggregate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// A sink that keeps a few strings must not keep a reader's buffer alive, and must not copy a table's.
func TestSinksCloneOnlyStringsOfTransientBuffers(t *testing.T) {
	const rowCount, stringBytes = 5000, 4
	f := newFixture(t)
	table := f.generateTable(rowCount, func(row int) column.Value { return column.TextValue(fmt.Sprintf("%04d", row)) })
	values, c := &column.Vector{}, table.Columns[0]
	table.Table.Segments[0].Blocks[0].Decode(0, rowCount, values)
	file := &physical.VirtualScan{Columns: table.Columns, Indexes: table.Indexes, Relation: &catalog.VirtualTable{
		TableSource: catalog.ReadFunc(func(_ context.Context, _ []int, emit column.Emit) error {
			return emit(&column.Batch{Rows: rowCount, Columns: []*column.Vector{values}})
		}),
	}}
	materialize := func(source physical.Source) physical.Source {
		return &physical.StageScan{Stage: collect(table.Columns, source), Columns: table.Columns, Indexes: table.Indexes}
	}
	minimum, maximum := f.aggregateOf(expr.Min, c), f.aggregateOf(expr.Max, c)
	getAddress := func(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }
	for name, source := range map[string]physical.Source{
		"table": table, "table through a stage": materialize(table), "file": file, "file through a stage": materialize(file),
	} {
		for sink, stage := range map[string]*physical.Stage{
			"group keys": stageOf(&physical.Aggregate{Keys: []expr.Assignment{{Column: c, Value: c}}}, table.Columns, source),
			"min and max": stageOf(&physical.Aggregate{Aggregates: []expr.Aggregate{minimum, maximum}},
				[]*expr.Column{minimum.Column, maximum.Column}, source),
			"top-N": stageOf(&physical.Sort{Keys: []expr.SortKey{{Column: c}}, Limit: physical.LimitOffset{Count: 3}}, table.Columns, source),
		} {
			batches, err := runWithInputs(t.Context(), stage, Options{})
			if err != nil || len(batches) == 0 {
				t.Fatalf("%s of %s: got %d batches and %v", sink, name, len(batches), err)
			}
			for _, v := range batches[0].Columns {
				s := v.Strings[0]
				isShared := getAddress(s)-getAddress(values.Strings[0]) < rowCount*stringBytes
				if len(s) != stringBytes || isShared != strings.HasPrefix(name, "table") {
					t.Errorf("%s of %s: sharing of %q with the source is %t", sink, name, s, isShared)
				}
			}
		}
	}
}

func TestDistinctSetDoesNotRetainItsInput(t *testing.T) {
	f, input := newFixture(t), strings.Repeat("a", 1<<10)
	reference, c := weak.Make(unsafe.StringData(input)), f.column(column.Text)
	stage := newStageExecutor(collect([]*expr.Column{c}, &physical.Series{}), nil, Options{}, nil, nil).stage
	set := aggregate.NewDistinctSet(stage, []*expr.Column{c})
	rows, err := set.Insert(t.Context(), &column.Batch{Rows: 2, Columns: []*column.Vector{{Type: c.T, Strings: []string{input[:1], input[1:2]}}}})
	if runtime.GC(); err != nil || reference.Value() != nil || !slices.Equal(rows.Columns[0].Strings, []string{"a"}) {
		t.Errorf("got %v and %v, with the input at %p", rows, err, reference.Value())
	}
	runtime.KeepAlive(set)
}
