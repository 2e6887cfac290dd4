package cpu

import (
	"math"
	"slices"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

func (f *fixture) aggregateOf(op expr.AggregateOp, arg *expr.Column) expr.Aggregate {
	if op == expr.Count {
		return expr.Aggregate{Column: f.column(column.Int8), Op: op, Arg: arg}
	}
	return expr.Aggregate{Column: f.ids.New("total", arg.T), Op: op, Arg: arg}
}

func groupBy(r relation, keys []*expr.Column, aggregates ...expr.Aggregate) *physical.Stage {
	sink := &physical.Aggregate{Aggregates: aggregates}
	sink.Keys = mapSlice(keys, func(c *expr.Column) expr.Assignment { return expr.Assignment{Column: c, Value: c} })
	results := mapSlice(aggregates, func(a expr.Aggregate) *expr.Column { return a.Column })
	return stageOf(sink, slices.Concat(keys, results), r.scan())
}

func TestGroupByOnEveryPhysicalType(t *testing.T) {
	for _, d := range domains() {
		t.Run(d.name, func(t *testing.T) {
			f := newFixture(t)
			r := f.relation(2000, d, d, smallInts())
			for keys := range 3 {
				groups := map[string][]row{}
				for _, in := range r.rows {
					key := formatRow(in[4-keys:])
					groups[key] = append(groups[key], in)
				}
				var expected []row
				for _, members := range groups {
					values := mapSlice(members, func(r row) column.Value { return r[1] })
					values = slices.DeleteFunc(values, func(v column.Value) bool { return v.Null })
					least, greatest, sum := column.Null(r.columns[1].T), column.Null(r.columns[1].T), int64(0)
					if len(values) > 0 {
						least, greatest = slices.MinFunc(values, column.Compare), slices.MaxFunc(values, column.Compare)
					}
					for _, member := range members {
						sum += member[0].Int
					}
					totals := row{bigint(int64(len(members))), bigint(int64(len(values))), least, greatest, bigint(sum)}
					expected = append(expected, slices.Concat(members[0][4-keys:], totals))
				}
				f.expect(groupBy(r, r.columns[4-keys:],
					expr.Aggregate{Column: f.column(column.Int8), Op: expr.Count}, f.aggregateOf(expr.Count, r.columns[1]),
					f.aggregateOf(expr.Min, r.columns[1]), f.aggregateOf(expr.Max, r.columns[1]), f.aggregateOf(expr.Sum, r.columns[0]),
				), expected, sortRows)
			}
		})
	}
}

func TestAggregatesOfNoRows(t *testing.T) {
	f := newFixture(t)
	r := f.relation(0)
	id, null := r.columns[0], column.Null(column.Int8.Type())
	f.expect(groupBy(r, nil, f.aggregateOf(expr.Count, id), f.aggregateOf(expr.Sum, id), f.aggregateOf(expr.Min, id)),
		[]row{{bigint(0), null, null}}, nil)
	f.expect(groupBy(r, r.columns, f.aggregateOf(expr.Count, id)), nil, nil)
}

func TestSumOverflowDependsOnlyOnFinalTotal(t *testing.T) {
	f := newFixture(t)
	sum := func(times int, values ...column.Value) *physical.Stage {
		r := relation{columns: []*expr.Column{f.ids.New("v", values[0].Type)}}
		for _, v := range values {
			r.rows = append(r.rows, slices.Repeat([]row{{v}}, times)...)
		}
		return groupBy(r, nil, f.aggregateOf(expr.Sum, r.columns[0]))
	}
	largest := wide.Pow10(column.MaxDigits).Sub(wide.From64(1))
	f.expect(sum(50, bigint(math.MaxInt64), bigint(math.MinInt64)), []row{{bigint(-50)}}, nil)
	f.expect(sum(50, decimal(largest), decimal(largest.Neg())), []row{{decimal(wide.Int128{})}}, nil)
	f.expect(sum(50, double(math.MaxFloat64), double(math.Inf(1))), []row{{double(math.Inf(1))}}, nil)
	f.expect(sum(50, double(math.Inf(-1)), double(math.Inf(1))), []row{{double(math.NaN())}}, nil)
	f.expect(sum(50, interval(column.IntervalValue{Days: math.MaxInt32, Micros: 1}), interval(column.IntervalValue{Days: -math.MaxInt32})),
		[]row{{interval(column.IntervalValue{Micros: 50})}}, nil)
	f.expectError(sum(1, bigint(math.MaxInt64), bigint(1)), sqlerr.NumericValueOutOfRange)
	f.expectError(sum(1, decimal(largest), decimal(wide.From64(1))), sqlerr.NumericValueOutOfRange)
	f.expectError(sum(4, decimal(wide.Int128{Hi: 1 << 62})), sqlerr.NumericValueOutOfRange) // 2^128 looks like 0
	f.expectError(sum(2, double(math.MaxFloat64)), sqlerr.NumericValueOutOfRange)
	f.expectError(sum(2, interval(column.IntervalValue{Months: math.MaxInt32})), sqlerr.DatetimeFieldOverflow)
}

func TestGroupByRunsAndDictionaryCodes(t *testing.T) {
	f := newFixture(t)
	flags := domain{"flag", mapSlice([]string{"A", "N", "R"}, column.TextValue)}
	r := f.relation(1000, flags, flags)
	for i := range r.rows {
		r.rows[i][0] = bigint(int64(i / 5 % 70))
	}
	for _, keys := range [][2]int{{0, 1}, {1, 2}, {1, 3}} {
		var expected []row
		for _, in := range r.rows {
			key := in[keys[0]:keys[1]]
			at := slices.IndexFunc(expected, func(group row) bool { return slices.Equal(group[:len(key)], key) })
			if at < 0 {
				at, expected = len(expected), append(expected, slices.Concat(key, row{bigint(0)}))
			}
			expected[at][len(key)].Int += in[0].Int
		}
		f.expect(groupBy(r, r.columns[keys[0]:keys[1]], f.aggregateOf(expr.Sum, r.columns[0])), expected, sortRows)
	}
}
