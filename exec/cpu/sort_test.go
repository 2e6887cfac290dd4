package cpu

import (
	"slices"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// sorted is the reference implementation of a stable sort.
func (r relation) sorted(keys []expr.SortKey) []row {
	return slices.SortedStableFunc(slices.Values(r.rows), func(a, b row) int {
		for _, key := range keys {
			i := operator.ColumnIndex(r.columns, key.Column)
			switch {
			case notDistinct(a[i], b[i]):
			case a[i].Null || b[i].Null:
				return 1 - 2*vecops.BoolToInt(a[i].Null == key.NullsFirst)
			case key.Descending:
				return column.Compare(b[i], a[i])
			default:
				return column.Compare(a[i], b[i])
			}
		}
		return 0
	})
}

func TestSortIsStableOnEveryPhysicalType(t *testing.T) {
	for _, d := range domains() {
		t.Run(d.name, func(t *testing.T) {
			f := newFixture(t)
			r := f.relation(900, d, d)
			for flags := range 4 {
				keys := []expr.SortKey{
					{Column: r.columns[1], Descending: flags&1 != 0, NullsFirst: flags&2 != 0},
					{Column: r.columns[2], Descending: flags&2 != 0},
				}
				expected := mapSlice(r.sorted(keys), func(r row) row { return r[:1] })
				for window, rows := range map[physical.LimitOffset][]row{
					physical.Unlimited():                   expected,
					{Count: 1}:                             expected[:1],
					{Offset: 5, Count: 30}:                 expected[5:35],
					{Offset: 890, Count: physical.NoLimit}: expected[890:],
					{Offset: 1000, Count: 1}:               nil,
				} {
					f.expect(stageOf(&physical.Sort{Keys: keys, Limit: window}, r.columns[:1], r.scan()), rows, nil)
				}
			}
		})
	}
}

func TestPositionsFollowRunsAcrossMorsels(t *testing.T) {
	for _, d := range domains() {
		f := newFixture(t)
		r := f.relation(300, d, d)
		sink := &physical.Sort{Keys: []expr.SortKey{{Column: r.columns[1]}, {Column: r.columns[2]}}, Limit: physical.Unlimited()}
		columns := []*expr.Column{r.columns[0]}
		for _, kind := range []expr.PositionKind{expr.Row, expr.RunStart, expr.RunEnd, expr.RunNumber} {
			position := expr.Position{Column: f.column(column.Int8), Kind: kind, Keys: 1}
			sink.Positions, columns = append(sink.Positions, position), append(columns, position.Column)
		}
		var expected []row
		rows := r.sorted(sink.Keys)
		for start, end, run := 0, 0, 0; start < len(rows); start, run = end, run+1 {
			for end < len(rows) && notDistinct(rows[start][1], rows[end][1]) {
				end++
			}
			for i := start; i < end; i++ {
				expected = append(expected, row{rows[i][0], bigint(int64(i)), bigint(int64(start)), bigint(int64(end)), bigint(int64(run))})
			}
		}
		f.expect(stageOf(sink, columns, r.scan()), expected, nil)
	}
}
