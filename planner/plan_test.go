package planner_test

import (
	"testing"

	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/explain"
	"github.com/gsqld/gsqld/planner/internal/plantest"
)

// TestPlans covers the rules in combination, lowering and placement.
func TestPlans(t *testing.T) {
	plantest.CheckGoldenFile(t, "testdata/plans.txt", func(query string) []string {
		return explain.FormatText(plantest.PlanQuery(t, query, planner.Options{}), nil)
	})
}
