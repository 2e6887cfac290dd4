package cpu

import (
	"slices"
	"strconv"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// generateTable returns a scan of rowCount rows whose column i has the values of generators[i].
func (f *fixture) generateTable(rowCount int, generators ...func(row int) column.Value) *physical.TableScan {
	const segmentRows = 1 << 16
	scan := &physical.TableScan{Table: &catalog.Table{}, Indexes: firstIndexes(len(generators))}
	for _, generate := range generators {
		scan.Columns = append(scan.Columns, f.ids.New("c", generate(0).Type))
	}
	for start := 0; start < rowCount; start += segmentRows {
		segment := &catalog.Segment{Rows: min(segmentRows, rowCount-start)}
		for i, generate := range generators {
			values := &column.Vector{Type: scan.Columns[i].T}
			for row := range segment.Rows {
				values.Append(generate(start + row))
			}
			segment.Blocks = append(segment.Blocks, encoding.Encode(values))
		}
		scan.Table.Segments = append(scan.Table.Segments, segment)
	}
	return scan
}

// BenchmarkOperators runs one stage per operator on a single worker, over a fact table and a dimension table.
func BenchmarkOperators(b *testing.B) {
	const factRows, dimensionRows = 1 << 19, 1 << 15
	f := newFixture(b)
	sequential := func(row int) column.Value { return bigint(int64(row)) }
	uniform := func(limit int64) func(int) column.Value {
		return func(int) column.Value { return bigint(f.random.Int64N(limit)) }
	}
	label := func(int) column.Value { return column.TextValue("label " + strconv.Itoa(f.random.IntN(20))) }
	facts := f.generateTable(factRows, sequential, uniform(dimensionRows), uniform(100), label)
	dimension := f.generateTable(dimensionRows, sequential, sequential, label)
	id, foreignKey, quantity, flag := facts.Columns[0], facts.Columns[1], facts.Columns[2], facts.Columns[3]
	build := &physical.StageScan{Stage: collect(dimension.Columns, dimension), Columns: dimension.Columns, Indexes: dimension.Indexes}

	sumBy := func(keys []*expr.Column, steps ...physical.Step) *physical.Stage {
		sum := f.aggregateOf(expr.Sum, quantity)
		assignments := mapSlice(keys, func(c *expr.Column) expr.Assignment { return expr.Assignment{Column: c, Value: c} })
		sink := &physical.Aggregate{Keys: assignments, Aggregates: []expr.Aggregate{sum}}
		return stageOf(sink, append(slices.Clip(keys), sum.Column), facts, steps...)
	}
	joinOn := func(buildKeys ...*expr.Column) physical.Step {
		keys := mapSlice(buildKeys, func(c *expr.Column) physical.JoinKey { return physical.JoinKey{Probe: foreignKey, Build: c} })
		return &physical.Probe{Kind: physical.Inner, Build: build, Keys: keys}
	}
	sortBy := func(limit physical.LimitOffset) *physical.Stage {
		return stageOf(&physical.Sort{Keys: []expr.SortKey{{Column: foreignKey}}, Limit: limit}, []*expr.Column{id}, facts)
	}
	filterBy := func(operator string, left expr.Expr, right column.Value) physical.Step {
		return &physical.Filter{Condition: f.call(operator, left, constant(right))}
	}
	slidingSum := &physical.WindowAggregate{
		From:      &physical.StageScan{Stage: build.Stage, Columns: dimension.Columns[:1], Indexes: []int{0}},
		Ranges:    []expr.RowRange{{Start: quantity, End: constant(bigint(100))}},
		Aggregate: f.aggregateOf(expr.Sum, dimension.Columns[0]),
	}
	for _, benchmark := range []struct {
		name  string
		stage *physical.Stage
	}{
		{"RangeFilter", sumBy(nil, filterBy("<", foreignKey, bigint(dimensionRows/2)))},
		{"DictionaryFilter", sumBy(nil, filterBy(">", flag, column.TextValue("label 3")))},
		{"Expression", sumBy(nil, filterBy(">", f.call("*", id, quantity), bigint(factRows)))},
		{"BitmapJoin", sumBy(nil, joinOn(dimension.Columns[0]))},
		{"HashJoin", sumBy(nil, joinOn(dimension.Columns[:2]...))},
		{"FewGroups", sumBy([]*expr.Column{flag, quantity})},
		{"BuildSideGroups", sumBy(dimension.Columns[2:], joinOn(dimension.Columns[0]))},
		{"ManyGroups", sumBy([]*expr.Column{id})},
		{"Sort", sortBy(physical.Unlimited())},
		{"TopN", sortBy(physical.LimitOffset{Count: 10})},
		{"WindowAggregate", sumBy(nil, slidingSum)},
	} {
		b.Run(benchmark.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := runWithInputs(b.Context(), benchmark.stage, Options{Workers: 1}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
