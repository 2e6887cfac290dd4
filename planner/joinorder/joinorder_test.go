package joinorder_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/explain"
	"github.com/gsqld/gsqld/planner/internal/plantest"
	"github.com/gsqld/gsqld/planner/joinorder"
	"github.com/gsqld/gsqld/planner/logical"
)

func orderJoins(ctx context.Context, t *testing.T, query string) logical.Query {
	t.Helper()
	q := plantest.BindQuery(t, query)
	optimizer := joinorder.Optimizer{Estimator: estimate.New(), Columns: q.Columns, Output: q.Output}
	q.Root = optimizer.ChooseBuildSides(optimizer.OrderJoins(ctx, q.Root))
	if err := logical.Validate(q); err != nil {
		t.Fatalf("%.200s: %v", query, err)
	}
	return q
}

// In the printed plans, the first input of a join is its probe side and the second its build side.
func TestOrderedPlans(t *testing.T) {
	plantest.CheckGoldenFile(t, "testdata/plans.txt", func(query string) []string {
		return explain.FormatLogical(orderJoins(t.Context(), t, query))
	})
}

func TestOrderIsIndependentOfFromClause(t *testing.T) {
	const conditions = "s_item = i_id AND s_store = t_id AND i_brand = 7 AND k_item = i_id AND k_count = 1"
	var expected []string
	for _, tables := range [][]any{
		{"sale", "item", "store", "stock"}, {"stock", "store", "item", "sale"}, {"store", "sale", "stock", "item"},
	} {
		query := fmt.Sprintf("SELECT count(*) FROM %s CROSS JOIN %s CROSS JOIN %s JOIN %s ON ", tables...) + conditions
		var scanOrder []string
		logical.Walk(orderJoins(t.Context(), t, query).Root, func(n logical.Node) {
			if scan, ok := n.(*logical.Scan); ok {
				scanOrder = append(scanOrder, scan.Table.Name)
			}
		})
		if expected == nil {
			expected = scanOrder
		}
		if scanOrder[0] != "sale" || !slices.Equal(scanOrder, expected) {
			t.Errorf("%s: got %v, expected %v with sale first", query, scanOrder, expected)
		}
	}
}

// 10 tables use dynamic programming, 12 the greedy algorithm, and 70 exceed the size of a query graph.
func TestChainJoinHasNoCrossProduct(t *testing.T) {
	for _, tableCount := range []int{10, 12, 70} {
		query := "SELECT count(*) FROM item i0"
		for i := 1; i < tableCount; i++ {
			query += fmt.Sprintf(" JOIN item i%d ON i%[1]d.i_id = i%d.i_brand", i, i-1)
		}
		keyedJoinCount := 0
		logical.Walk(orderJoins(t.Context(), t, query).Root, func(n logical.Node) {
			if join, ok := n.(*logical.Join); ok && join.Kind == logical.Inner {
				if keys, _ := logical.JoinKeys(join.Conditions, logical.OutputSet(join.Right)); len(keys) > 0 {
					keyedJoinCount++
				}
			}
		})
		if keyedJoinCount != tableCount-1 {
			t.Errorf("%d tables: %d inner joins have a key, expected %d", tableCount, keyedJoinCount, tableCount-1)
		}
	}
}

func TestCanceledContextSkipsEnumeration(t *testing.T) {
	const query = "SELECT count(*) FROM store JOIN sale ON s_store = t_id"
	ctx, cancel := context.WithCancel(t.Context())
	original := explain.FormatLogical(plantest.BindQuery(t, query))
	if slices.Equal(explain.FormatLogical(orderJoins(ctx, t, query)), original) {
		t.Error("the join was not reordered")
	}
	cancel()
	if !slices.Equal(explain.FormatLogical(orderJoins(ctx, t, query)), original) {
		t.Error("the join was reordered after cancellation")
	}
}
