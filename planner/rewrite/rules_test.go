package rewrite_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/planner/explain"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/internal/plantest"
	"github.com/gsqld/gsqld/planner/rewrite"
)

// TestRules prints each query of a rule's golden file before and after that rule. The rule must change
// the plan, unless the query's comment starts with "Unchanged".
func TestRules(t *testing.T) {
	for index, name := range rewrite.ListRuleNames() {
		t.Run(name, func(t *testing.T) {
			plantest.CheckGoldenFile(t, "testdata/"+strings.ReplaceAll(name, " ", "_")+".txt", func(query string) []string {
				before, after := formatAfterRules(t, query, index), formatAfterRules(t, query, index+1)
				unchanged := slices.Equal(before, after)
				if expected := strings.HasPrefix(query, "-- Unchanged"); unchanged != expected {
					t.Errorf("%s\nunchanged is %t, expected %t", query, unchanged, expected)
				}
				if unchanged {
					return slices.Concat([]string{"unchanged:"}, before)
				}
				return slices.Concat([]string{"before:"}, before, []string{"after:"}, after)
			})
		})
	}
}

func formatAfterRules(t *testing.T, query string, ruleCount int) []string {
	t.Helper()
	q, err := rewrite.ApplyThrough(t.Context(), plantest.BindQuery(t, query), plantest.NewFunctionEnv(), ruleCount)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return generic.Map(explain.FormatLogical(q), func(line string) string { return "  " + line })
}

func TestOptionsSelectRules(t *testing.T) {
	const query = "SELECT var_pop(s_count::float8) FROM sale WHERE s_store = 3 OR s_store = 3"
	for _, c := range []struct {
		opts                      rewrite.Options
		hasComoment, isSimplified bool
	}{
		{rewrite.Options{}, true, true},
		{rewrite.Options{ForGPU: true}, false, true},
		{rewrite.Options{ForGPU: true, SkipOptional: true}, false, false},
	} {
		c.opts.Functions = plantest.NewFunctionEnv()
		q, err := rewrite.Apply(t.Context(), plantest.BindQuery(t, query), c.opts)
		if err != nil {
			t.Fatal(err)
		}
		plan := strings.Join(explain.FormatLogical(q), "\n")
		if strings.Contains(plan, "comoment(") != c.hasComoment || strings.Contains(plan, " OR ") == c.isSimplified {
			t.Errorf("unexpected plan for %+v:\n%s", c, plan)
		}
	}
}

func TestApplyReturnsContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := rewrite.Apply(ctx, plantest.BindQuery(t, "SELECT 1"), rewrite.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, expected context.Canceled", err)
	}
}

// The statistics prove that neither column has NULLs, which would make NOT IN a plain anti join. Another
// shard's rows may differ.
func TestNormalizeIgnoresStatistics(t *testing.T) {
	q, err := rewrite.Normalize(t.Context(), plantest.BindQuery(t, "SELECT i_id FROM item WHERE i_brand NOT IN (SELECT t_id FROM store)"), plantest.NewFunctionEnv())
	if err != nil {
		t.Fatal(err)
	}
	plan := strings.Join(explain.FormatLogical(q), "\n")
	if !strings.Contains(plan, "i_brand IS NULL") || !strings.Contains(plan, "Scan item") {
		t.Errorf("expected a NULL test and the original tables:\n%s", plan)
	}
}
