package decorrelate_test

import (
	"fmt"
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/decorrelate"
	"github.com/gsqld/gsqld/planner/explain"
	"github.com/gsqld/gsqld/planner/internal/plantest"
	"github.com/gsqld/gsqld/planner/logical"
)

// decorrelateQuery applies the required rules of the package to the main tree of query.
func decorrelateQuery(t *testing.T, query string) (q logical.Query, err error) {
	t.Helper()
	defer sqlerr.Catch(&err)
	q = plantest.BindQuery(t, query)
	d := decorrelate.New(q.Columns, plantest.NewFunctionEnv())
	q.Root = d.PushDownDependentJoins(decorrelate.PullUpPredicates(d.UnnestSubqueries(q.Root)))
	return q, logical.Validate(q)
}

func TestDecorrelatedPlans(t *testing.T) {
	plantest.CheckGoldenFile(t, "testdata/plans.txt", func(query string) []string {
		q, err := decorrelateQuery(t, query)
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		if logical.AnyNode(q.Root, isDependentJoin) {
			t.Errorf("%s: a dependent join remains", query)
		}
		return explain.FormatLogical(q)
	})
}

func isDependentJoin(n logical.Node) bool {
	join, ok := n.(*logical.Join)
	return ok && join.Lateral
}

func TestUnsupportedSubqueriesAreRejected(t *testing.T) {
	nested := "SELECT s_coupon FROM sale s20 WHERE s_item = s19.s_item"
	for i := 19; i > 0; i-- {
		nested = fmt.Sprintf("SELECT s_coupon FROM sale s%d WHERE s_item = s%d.s_item AND s_coupon NOT IN (%s)", i, i-1, nested)
	}
	for query, expected := range map[string]sqlerr.Code{
		"SELECT 1 FROM sale s0 WHERE s_coupon NOT IN (" + nested + ")":                                                              sqlerr.StatementTooComplex,
		"SELECT 1 FROM item FULL JOIN store ON i_brand = t_id AND EXISTS (SELECT FROM sale WHERE s_item = i_id AND s_store = t_id)": sqlerr.FeatureNotSupported,
	} {
		if _, err := decorrelateQuery(t, query); err == nil || sqlerr.From(err).Code != expected {
			t.Errorf("%.100s: got %v, expected %s", query, err, expected)
		}
	}
}
