package placement_test

import (
	"strings"
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/internal/plantest"
	"github.com/gsqld/gsqld/planner/physical"
)

func TestAssignEngines(t *testing.T) {
	gpu, noDevice := planner.Options{Mode: planner.ForceGPU}, planner.Options{GPUUnavailable: "no driver"}
	const recursive = "a recursive query runs only on the CPU"
	largeExpression := "SELECT sum(CASE s_count" + strings.Repeat(" WHEN s_item THEN 1", 1000) + " END) FROM sale"
	for _, c := range []struct {
		query    string
		opts     planner.Options
		expected string // for each stage, "GPU" or the reason for the CPU
	}{
		{"SELECT count(*) FROM sale", planner.Options{}, "GPU"},
		{"SELECT count(*) FROM sale", planner.Options{Mode: planner.ForceCPU}, "gsql.engine is cpu"},
		{"SELECT count(*) FROM sale", noDevice, "no driver"},
		{"SELECT count(*) FROM store", planner.Options{}, "the input is small"},
		{"SELECT count(*) FROM store", planner.Options{Export: true}, "GPU"},
		{"SELECT count(*) FROM store", gpu, "GPU"},
		{"SELECT * FROM sale", planner.Options{}, "rows are only copied"},
		{"SELECT 1", gpu, "the input is small"},
		{"SELECT sum(g) FROM generate_series(1, 1000000) g", gpu, "GPU"},
		{"SELECT count(*) FROM sale, store WHERE s_store = t_id", planner.Options{}, "GPU; GPU"},
		{"SELECT count(*) FROM item WHERE 'a' ~ i_name", planner.Options{}, "operator ~ runs only on the CPU"},
		{"SELECT 'a' ~ i_name FROM item ORDER BY i_id", gpu, "GPU; operator ~ runs only on the CPU"},
		{"SELECT max(i_name) ~ min(i_name) FROM item", gpu, "GPU; operator ~ runs only on the CPU"},
		{"SELECT i_id FROM item UNION ALL VALUES (1), (2)", gpu, "the rows of VALUES are made on the host; GPU"},
		{"SELECT count(*) FROM item WHERE 'a' ~ i_name AND i_brand = 7", planner.Options{}, "GPU; operator ~ runs only on the CPU"},
		{"SELECT string_agg(t_city, '') FROM sale, store WHERE s_store = t_id AND t_id < 9", planner.Options{}, "GPU; GPU; string_agg runs only on the CPU"},
		{"SELECT rank() OVER (ORDER BY s_day), stddev(s_count::float8) OVER () FROM sale", gpu, strings.Repeat("GPU; ", 6) + "GPU"},
		{"WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n % 9 + 1 FROM r) SELECT count(t_city) FROM r LEFT JOIN store ON t_id = n", gpu,
			"the input is small; " + recursive + "; " + recursive + "; GPU; GPU"},
		{largeExpression, planner.Options{}, "a pipeline has more than 2000 expression nodes"},
	} {
		var actual []string
		for _, stage := range plantest.PlanQuery(t, c.query, c.opts).Stages {
			if stage.Engine == physical.GPU {
				actual = append(actual, "GPU"+stage.Reason)
			} else {
				actual = append(actual, stage.Reason)
			}
		}
		if strings.Join(actual, "; ") != c.expected {
			t.Errorf("%.100s with %+v: got %q, expected %s", c.query, c.opts, actual, c.expected)
		}
	}
}

func TestForcedGPUFailsWithReason(t *testing.T) {
	for query, c := range map[string]struct{ unavailable, reason string }{
		"SELECT * FROM store":                         {"no driver", "no driver"},
		"SELECT * FROM item WHERE 'a' ~ i_name":       {"", "operator ~"},
		"SELECT i_id FROM item ORDER BY 'a' ~ i_name": {"", "operator ~"},
	} {
		_, err := planner.Plan(plantest.BindQuery(t, query), planner.Options{Functions: plantest.NewFunctionEnv(), Mode: planner.ForceGPU, GPUUnavailable: c.unavailable})
		if err == nil || sqlerr.From(err).Code != sqlerr.FeatureNotSupported || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s: got %v, expected 0A000 about %s", query, err, c.reason)
		}
	}
}
