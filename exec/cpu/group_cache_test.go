package cpu

import (
	"maps"
	"slices"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// checkGroups counts the rows of each group. rows, which has the given columns, is the output of steps on from.
func (f *fixture) checkGroups(from physical.Source, steps []physical.Step, columns []*expr.Column, rows []row, keys ...expr.Expr) {
	f.Helper()
	groups := map[string]row{}
	for _, in := range rows {
		key := mapSlice(keys, func(e expr.Expr) column.Value { return f.interpret(e, columns, in) })
		if groups[formatRow(key)] == nil {
			groups[formatRow(key)] = append(key, bigint(0))
		}
		groups[formatRow(key)][len(keys)].Int++
	}
	sink := &physical.Aggregate{Aggregates: []expr.Aggregate{{Column: f.column(column.Int8), Op: expr.Count}}}
	var results []*expr.Column
	for _, key := range keys {
		results = append(results, f.ids.New("key", key.Type()))
		sink.Keys = append(sink.Keys, expr.Assignment{Column: results[len(results)-1], Value: key})
	}
	f.expect(stageOf(sink, append(results, sink.Aggregates[0].Column), from, steps...), slices.Collect(maps.Values(groups)), sortRows)
}

func TestGroupsByKeysFromBothSidesOfAJoin(t *testing.T) {
	for _, d := range domains() {
		t.Run(d.name, func(t *testing.T) {
			f := newFixture(t)
			facts, dimension := f.relation(1200, smallInts(), d), f.relation(120, d, d)
			var joined []row
			for _, fact := range facts.rows {
				match := mapSlice(dimension.columns, func(c *expr.Column) column.Value { return column.Null(c.T) })
				if key := fact[1]; !key.Null && key.Int >= 0 && key.Int < 120 {
					match = dimension.rows[key.Int]
				}
				joined = append(joined, slices.Concat(fact, match))
			}
			steps := []physical.Step{&physical.Probe{
				Kind: physical.Outer, Build: dimension.stageScan(),
				Keys: []physical.JoinKey{{Probe: facts.columns[1], Build: dimension.columns[0]}},
			}}
			factColumn, id, a, b := facts.columns[2], dimension.columns[0], dimension.columns[1], dimension.columns[2]
			for _, keys := range [][]expr.Expr{
				{a}, {a, b}, {id, a}, {factColumn, b}, {&expr.IsNull{Arg: a}, &expr.IsNull{Arg: factColumn}}, {&expr.Coalesce{Args: []expr.Expr{a, factColumn}}},
			} {
				f.checkGroups(facts.scan(), steps, slices.Concat(facts.columns, dimension.columns), joined, keys...)
			}
		})
	}
}

func TestGroupByWithGrowingAndSparseKeyRanges(t *testing.T) {
	f := newFixture(t)
	series, index := f.series(6000)
	of := func(operator string, e expr.Expr, n int64) expr.Expr { return f.call(operator, e, constant(bigint(n))) }
	falling, cycle := of("/", index[0], -7), of("%", index[0], 5)
	sparse := of("*", cycle, 1<<60)
	for _, keys := range [][]expr.Expr{{falling}, {cycle, falling}, {sparse}, {sparse, falling}, {of("%", index[0], 1500), cycle}} {
		f.checkGroups(series, nil, index, bigints(0, 6000), keys...)
	}
}

func TestVolatileKeyIsEvaluatedOncePerRow(t *testing.T) {
	f := newFixture(t)
	series, _ := f.series(5000)
	calls := 0
	key := &expr.Call{Func: &function.Function{
		Result: column.Int8.Type(), Volatile: true,
		Eval: func(_ []*column.Vector, out *column.Vector) error { calls += out.Len(); clear(out.Ints); return nil },
	}}
	result := f.column(column.Int8)
	stage := stageOf(&physical.Aggregate{Keys: []expr.Assignment{{Column: result, Value: key}}}, []*expr.Column{result}, series)
	if _, err := runWithInputs(t.Context(), stage, Options{Workers: 1}); err != nil || calls != 5000 {
		t.Fatalf("%d evaluations, error %v", calls, err)
	}
}
