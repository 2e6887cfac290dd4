package catalog

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

func TestZoneMapsPruneSegments(t *testing.T) {
	table := NewTable(1, "t", []Column{{Field: Field("n", column.Int4)}})
	null := column.Null(column.Int4.Type())
	for _, values := range [][]column.Value{
		{column.IntValue(column.Int4, 1), column.IntValue(column.Int4, 5)}, {null}, {column.IntValue(column.Int4, 9), null},
	} {
		table = table.Append(&Segment{Rows: len(values), Blocks: []*encoding.Block{encoding.Encode(column.VectorOf(null.Type, values...))}})
	}
	for _, c := range []struct {
		predicates        []RangePredicate
		expectedFirstRows []int64
	}{
		{nil, []int64{0, 2, 3}},
		{[]RangePredicate{{Range: column.IntRange(0, 9)}}, []int64{0, 3}},
		{[]RangePredicate{{Range: column.IntRange(5, 8)}}, []int64{0}},
		{[]RangePredicate{{Range: column.IntRange(0, 9)}, {Range: column.IntRange(6, 20)}}, []int64{3}},
		{[]RangePredicate{{Range: column.IntRange(6, 8)}}, nil},
	} {
		actual := sliceutil.Map(table.PlanSplits([]int{0}, c.predicates).Splits, func(s Split) int64 { return s.FirstRow })
		if !slices.Equal(actual, c.expectedFirstRows) {
			t.Errorf("%v: got splits at %v, expected %v", c.predicates, actual, c.expectedFirstRows)
		}
	}
}

func TestReadInOrderRejectsSplitWithoutRead(t *testing.T) {
	readable := Split{Read: func(context.Context, column.Emit) error {
		t.Error("a split of an invalid plan was read")
		return nil
	}}
	for expected, splits := range map[string][]Split{
		"split 0 of 1 has no Read function": {{}},
		"split 1 of 2 has no Read function": {readable, {}},
	} {
		err := ScanPlan{Splits: splits}.ReadInOrder(t.Context(), func(*column.Batch) error { return nil })
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got error %v, expected %q", err, expected)
		}
	}
}
