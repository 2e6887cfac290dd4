package cpu

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

type row = []column.Value

// domain is the values that a test column draws from.
type domain struct {
	name   string
	values []column.Value
}

func bigint(v int64) column.Value   { return column.IntValue(column.Int8, v) }
func double(v float64) column.Value { return column.Value{Type: column.Float8.Type(), Float: v} }
func decimal(v wide.Int128) column.Value {
	return column.Value{Type: column.NumericType(0, 0), Int128: v}
}
func interval(s column.IntervalValue) column.Value {
	return column.Value{Type: column.Interval.Type(), Int128: s.Pack()}
}

func mapSlice[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = f(a)
	}
	return out
}

func smallInts() domain {
	d := domain{name: "small integers"}
	for v := range int64(150) {
		d.values = append(d.values, bigint(3*v-100))
	}
	return d
}

// domains has the edge cases of every physical type, and pairs that are equal without being identical.
func domains() []domain {
	long := strings.Repeat("prefix ", 3)
	return []domain{
		smallInts(),
		{"extreme integers", mapSlice([]int64{math.MinInt64, -1 << 40, -1, 0, 1, 1 << 40, math.MaxInt64}, bigint)},
		{"floats", mapSlice([]float64{
			math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1.5, -1.5, -2,
		}, double)},
		{"numerics", mapSlice([]wide.Int128{
			{}, wide.From64(-7), wide.From64(math.MaxInt64), wide.From64(math.MinInt64), {Lo: 1 << 63}, {Lo: 1, Hi: 5},
			{Lo: 2, Hi: 5}, {Lo: 1, Hi: -5}, {Lo: 1, Hi: -6},
		}, decimal)},
		{"intervals", mapSlice([]column.IntervalValue{
			{}, {Months: 1}, {Days: 30}, {Days: 1}, {Micros: column.MicrosPerDay}, {Months: -1, Days: 30}, {Months: 1 << 30},
		}, interval)},
		{"strings", mapSlice([]string{
			"", "a", "b", "a\x00", "ab", "prefix", "prefix ", "prefix p", long, long + "a", long + "b", "é",
		}, column.TextValue)},
	}
}

// relation is test data, with the columns by which a plan reads it.
type relation struct {
	columns []*expr.Column
	rows    []row
}

type fixture struct {
	testing.TB
	ids    expr.ColumnAllocator
	random *rand.Rand
}

func newFixture(t testing.TB) *fixture { return &fixture{TB: t, random: rand.New(rand.NewPCG(1, 2))} }

func (f *fixture) column(k column.TypeID) *expr.Column { return f.ids.New("c", k.Type()) }

// relation returns a column of row numbers, and then one from each domain with some NULLs.
func (f *fixture) relation(rows int, from ...domain) relation {
	r := relation{columns: []*expr.Column{f.column(column.Int8)}}
	for _, d := range from {
		r.columns = append(r.columns, f.ids.New(d.name, d.values[0].Type))
	}
	for i := range rows {
		values := row{bigint(int64(i))}
		for _, d := range from {
			value := d.values[f.random.IntN(len(d.values))]
			if i > rows/2 && f.random.IntN(6) == 0 { // the first segments have no NULLs
				value = column.Null(value.Type)
			}
			values = append(values, value)
		}
		r.rows = append(r.rows, values)
	}
	return r
}

func (r relation) scan() *physical.TableScan {
	scan := &physical.TableScan{Table: &catalog.Table{}, Columns: r.columns, Indexes: firstIndexes(len(r.columns))}
	for rows := range slices.Chunk(r.rows, 97) {
		segment := &catalog.Segment{Rows: len(rows)}
		for i, c := range r.columns {
			values := mapSlice(rows, func(r row) column.Value { return r[i] })
			segment.Blocks = append(segment.Blocks, encoding.Encode(column.VectorOf(c.T, values...)))
		}
		scan.Table.Segments = append(scan.Table.Segments, segment)
	}
	return scan
}

// stageScan reads the relation through a stage of its own.
func (r relation) stageScan() *physical.StageScan {
	return &physical.StageScan{Stage: collect(r.columns, r.scan()), Columns: r.columns, Indexes: firstIndexes(len(r.columns))}
}

func firstIndexes(n int) []int {
	return mapSlice(vecops.SelectAll(nil, n), func(i int32) int { return int(i) })
}

func stageOf(sink physical.Sink, columns []*expr.Column, from physical.Source, steps ...physical.Step) *physical.Stage {
	return &physical.Stage{Sink: sink, Columns: columns, Pipelines: []*physical.Pipeline{{Source: from, Steps: steps}}}
}

func collect(columns []*expr.Column, from physical.Source, steps ...physical.Step) *physical.Stage {
	return stageOf(&physical.Materialize{Ordered: true, Limit: physical.Unlimited()}, columns, from, steps...)
}

func constant(v column.Value) expr.Expr { return &expr.Const{Value: v} }

func (f *fixture) call(name string, args ...expr.Expr) expr.Expr {
	f.Helper()
	types := mapSlice(args, func(e expr.Expr) function.Arg { return function.Arg{Type: e.Type()} })
	resolved, _, err := builtin.Resolve(&function.Env{Zone: time.UTC}, name, types)
	if err != nil {
		f.Fatal(err)
	}
	return &expr.Call{Func: resolved, Args: args}
}

// configurations make the test data one batch, many batches, and many morsels on several workers.
func configurations() []Options {
	return []Options{{}, {Workers: 1, BatchRows: 1}, {Workers: 4, BatchRows: 3}, {Workers: 3, BatchRows: 32}}
}

func runWithInputs(ctx context.Context, stage *physical.Stage, opts Options) (batches []*column.Batch, err error) {
	inputs := map[*physical.Stage][]*column.Batch{}
	for _, input := range stage.Inputs() {
		if inputs[input], err = runWithInputs(ctx, input, opts); err != nil {
			return nil, err
		}
	}
	err = Run(ctx, stage, inputs, opts, nil, func(batch *column.Batch) error {
		batches = append(batches, batch)
		return nil
	})
	return batches, err
}

// formatRow formats a row so that equal values have the same text.
func formatRow(r row) string {
	return strings.Join(mapSlice(r, func(v column.Value) string {
		switch {
		case v.Null:
			return "NULL"
		case v.Type.ID == column.Interval:
			return column.UnpackInterval(v.Int128).Length().String()
		case v.Type.Physical() == column.PhysicalFloat64:
			return fmt.Sprint(v.Float + 0)
		default:
			return fmt.Sprintf("%q", pgcodec.AppendText(nil, v, time.UTC))
		}
	}), " ")
}

// expect checks that stage returns expectedRows and releases its memory. If canonicalize is set, it is applied
// to both lists of formatted rows first.
func (f *fixture) expect(stage *physical.Stage, expectedRows []row, canonicalize func([]string)) {
	f.Helper()
	for _, opts := range configurations() {
		budget := buffer.NewBudget(1 << 30)
		opts.Memory = budget.NewReservation()
		batches, err := runWithInputs(f.Context(), stage, opts)
		if err != nil {
			f.Fatalf("%+v: %v %s", opts, err, sqlerr.From(err).Detail)
		}
		var got []string
		for _, batch := range batches {
			for i := range batch.Rows {
				got = append(got, formatRow(mapSlice(batch.Columns, func(v *column.Vector) column.Value { return v.Value(i) })))
			}
		}
		expected := mapSlice(expectedRows, formatRow)
		if canonicalize != nil {
			canonicalize(got)
			canonicalize(expected)
		}
		for i := range min(len(got), len(expected)) {
			if got[i] != expected[i] {
				f.Fatalf("%+v: row %d is %s, expected %s", opts, i, got[i], expected[i])
			}
		}
		if len(got) != len(expected) || budget.Used() != 0 {
			f.Fatalf("%+v: %d rows, expected %d; %d bytes still charged", opts, len(got), len(expected), budget.Used())
		}
	}
}

func sortRows(rows []string) { slices.Sort(rows) }

func (f *fixture) expectError(stage *physical.Stage, expected sqlerr.Code) {
	f.Helper()
	for _, opts := range configurations() {
		if _, err := runWithInputs(f.Context(), stage, opts); err == nil || sqlerr.From(err).Code != expected {
			f.Fatalf("%+v: got error %v, expected %s", opts, err, expected)
		}
	}
}

func notDistinct(a, b column.Value) bool {
	return a.Null == b.Null && (a.Null || column.Compare(a, b) == 0)
}
