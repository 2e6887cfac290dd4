package cpu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

func (f *fixture) series(count int64) (*physical.Series, []*expr.Column) {
	index := f.column(column.Int8)
	return &physical.Series{Count: count, Index: index}, []*expr.Column{index}
}

func bigints(from, to int64) (rows []row) {
	for v := from; v < to; v++ {
		rows = append(rows, row{bigint(v)})
	}
	return rows
}

func discardBatch(*column.Batch) error { return nil }

func TestPipelinesAndExpandPreserveRowOrder(t *testing.T) {
	f := newFixture(t)
	r := f.relation(200, domain{"copies", mapSlice([]int64{-1, 0, 1, 2, 150}, bigint)})
	series, index := f.series(500)
	stage := collect(index, r.scan(), &physical.Expand{Count: r.columns[1], Index: series.Index})
	stage.Pipelines = append(stage.Pipelines, &physical.Pipeline{Source: series})
	var expected []row
	for _, in := range r.rows {
		expected = append(expected, bigints(0, in[1].Int)...)
	}
	expected = append(expected, bigints(0, 500)...)
	f.expect(stage, expected, nil)
	stage.Sink = &physical.Materialize{Limit: physical.Unlimited()}
	f.expect(stage, expected, sortRows)
}

func TestLimitStopsScan(t *testing.T) {
	f := newFixture(t)
	unbounded, index := f.series(math.MaxInt64)
	sink := &physical.Materialize{Ordered: true, Limit: physical.LimitOffset{Offset: 300, Count: 100}}
	f.expect(stageOf(sink, index, unbounded), bigints(300, 400), nil)

	one, _ := f.series(1)
	f.expect(stageOf(sink, index, one, &physical.Expand{Count: constant(bigint(math.MaxInt64)), Index: index[0]}),
		bigints(300, 400), nil)

	// Other workers raise this error, but the LIMIT is reached before their morsels are emitted.
	failsAt30 := f.call("/", index[0], f.call("-", index[0], constant(bigint(30))))
	sink.Limit = physical.LimitOffset{Count: 2}
	stage := stageOf(sink, index, unbounded, &physical.Filter{Condition: &expr.Not{Arg: &expr.IsNull{Arg: failsAt30}}})
	f.expect(stage, bigints(0, 2), nil)
	sink.Limit.Count = 100
	f.expectError(stage, sqlerr.DivisionByZero)
}

func TestVirtualRelationsAreReadOnlyAsFarAsNeeded(t *testing.T) {
	f := newFixture(t)
	c, reads := f.column(column.Int8), 0
	scan := &physical.VirtualScan{Columns: []*expr.Column{c}, Indexes: []int{3}, Relation: &catalog.VirtualTable{
		TableSource: catalog.ReadFunc(func(_ context.Context, _ []int, emit column.Emit) error {
			reads++
			for v := int64(0); ; v += 2 {
				batch := &column.Batch{Rows: 2, Columns: []*column.Vector{column.VectorOf(c.T, bigint(v), bigint(v+1))}}
				if err := emit(batch); err != nil {
					return fmt.Errorf("reading: %w", err)
				}
			}
		}),
	}}
	f.expect(stageOf(&physical.Materialize{}, scan.Columns, scan), nil, nil)
	if reads != 0 {
		t.Fatal("LIMIT 0 read the relation")
	}
	f.expect(stageOf(&physical.Materialize{Ordered: true, Limit: physical.LimitOffset{Count: 9}}, scan.Columns, scan), bigints(0, 9), nil)
}

func TestBlockedConsumerAppliesBackpressure(t *testing.T) {
	f := newFixture(t)
	unbounded, index := f.series(math.MaxInt64)
	opts, profile, errDisconnected := Options{Workers: 4, BatchRows: 8}, &physical.StageProfile{}, errors.New("the consumer disconnected")
	othersAreAhead := make(chan struct{})
	signal := &expr.Call{Args: []expr.Expr{index[0]}, Func: &function.Function{
		Result: column.Bool.Type(),
		Eval: function.Map1(func(row int64) (int64, error) {
			if row == 500 {
				close(othersAreAhead)
			}
			return 1, nil
		}),
	}}
	err := Run(t.Context(), collect(index, unbounded, &physical.Filter{Condition: signal}), nil, opts, profile,
		func(*column.Batch) error {
			<-othersAreAhead
			return errDisconnected
		})
	if read := profile.Pipelines[0].RowsIn; !errors.Is(err, errDisconnected) || read > 1000 {
		t.Fatalf("got error %v after reading %d rows", err, read)
	}
}

func TestCancellationStopsUnboundedPipelines(t *testing.T) {
	f := newFixture(t)
	unbounded, index := f.series(math.MaxInt64)
	few, _ := f.series(100)
	build := f.relation(1000)
	crossJoins := slices.Repeat([]physical.Step{&physical.Probe{Build: build.stageScan()}}, 5)
	for _, pipeline := range []physical.Pipeline{
		{Source: unbounded},
		{Source: few, Steps: []physical.Step{&physical.Expand{Count: constant(bigint(math.MaxInt64)), Index: index[0]}}},
		{Source: few, Steps: crossJoins},
	} {
		for _, opts := range configurations() {
			ctx, cancel := context.WithCancel(t.Context())
			cancelling := &expr.Call{Func: &function.Function{
				Result: column.Bool.Type(),
				Eval:   func(_ []*column.Vector, out *column.Vector) error { cancel(); clear(out.Ints); return nil },
			}}
			stage := collect(nil, pipeline.Source, append(slices.Clip(pipeline.Steps), &physical.Filter{Condition: cancelling})...)
			if _, err := runWithInputs(ctx, stage, opts); !errors.Is(err, context.Canceled) {
				t.Fatalf("got error %v", err)
			}
		}
	}
}

func TestPanicBecomesInternalError(t *testing.T) {
	f := newFixture(t)
	series, _ := f.series(1000)
	broken := &function.Function{Result: column.Bool.Type(), Eval: func([]*column.Vector, *column.Vector) error { panic("broken") }}
	f.expectError(collect(nil, series, &physical.Filter{Condition: &expr.Call{Func: broken}}), sqlerr.InternalError)
}

func TestRetainedRowsAreCharged(t *testing.T) {
	f := newFixture(t)
	series, index := f.series(300_000)
	keys := []expr.SortKey{{Column: index[0], Descending: true}}
	build := &physical.StageScan{Stage: collect(index, series), Columns: index, Indexes: []int{0}}
	few, long := &physical.Series{Count: 100, Index: index[0]}, constant(column.TextValue(strings.Repeat("x", 30_000)))
	maxima := &physical.Aggregate{
		Keys:       []expr.Assignment{{Column: index[0], Value: index[0]}},
		Aggregates: []expr.Aggregate{{Column: f.column(column.Text), Op: expr.Max, Arg: long}},
	}
	for name, c := range map[string]struct {
		stage *physical.Stage
		fits  bool
	}{
		"sort":    {stageOf(&physical.Sort{Keys: keys, Limit: physical.Unlimited()}, index, series), false},
		"group":   {stageOf(&physical.Aggregate{Keys: []expr.Assignment{{Column: index[0], Value: index[0]}}}, index, series), false},
		"join":    {collect(nil, series, &physical.Probe{Kind: physical.Semi, Build: build}), false},
		"max":     {stageOf(maxima, []*expr.Column{index[0], maxima.Aggregates[0].Column}, few), false},
		"top-N":   {stageOf(&physical.Sort{Keys: keys, Limit: physical.LimitOffset{Count: 10}}, index, series), true},
		"collect": {collect(index, series), true},
	} {
		budget := buffer.NewBudget(2 << 20)
		_, err := runWithInputs(t.Context(), c.stage, Options{Workers: 2, Memory: budget.NewReservation()})
		if (err == nil) != c.fits || err != nil && sqlerr.From(err).Code != sqlerr.OutOfMemory || budget.Used() != 0 {
			t.Errorf("%s: got error %v with %d bytes still charged", name, err, budget.Used())
		}
	}
}

func TestProfileCountsRows(t *testing.T) {
	f := newFixture(t)
	series, index := f.series(1000)
	stage := stageOf(&physical.Sort{Keys: []expr.SortKey{{Column: index[0]}}, Limit: physical.LimitOffset{Count: 7}}, index, series,
		&physical.Filter{Condition: f.call("<", index[0], constant(bigint(100)))})
	var profile physical.StageProfile
	if err := Run(t.Context(), stage, nil, Options{Workers: 3, BatchRows: 8}, &profile, discardBatch); err != nil {
		t.Fatal(err)
	}
	pipeline := profile.Pipelines[0]
	if profile.Rows != 7 || pipeline.RowsIn != 1000 || pipeline.RowsOut != 100 || !slices.Equal(profile.Strategies, []string{"top-N sort"}) {
		t.Fatalf("got %+v", profile)
	}
}
