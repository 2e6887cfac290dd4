package explain_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/explain"
	"github.com/gsqld/gsqld/planner/internal/plantest"
	"github.com/gsqld/gsqld/planner/physical"
)

func TestFormatJSON(t *testing.T) {
	p := plantest.PlanQuery(t, "SELECT count(*) FROM sale, store WHERE s_store = t_id", planner.Options{})
	store := p.Stages[0].Pipelines[0].Source.(*physical.TableScan).Table
	keys := column.VectorOf(column.Int4.Type(), slices.Repeat([]column.Value{column.IntValue(column.Int4, 1000)}, int(store.Rows))...)
	store.Segments = []*catalog.Segment{{Blocks: []*encoding.Block{encoding.Encode(keys), encoding.NewFlags(9999)}}} // 2 bytes per key
	profile := physical.NewProfile(p)
	profile.Device, profile.Compile, profile.Transfer, profile.Fallback = "card", 2*time.Second, 1500*time.Microsecond, "out of memory"
	profile.Stages[0].FellBack, profile.Stages[0].Pipelines[0].RowsIn = true, 250
	profile.Stages[1].Pipelines[0] = physical.PipelineProfile{RowsIn: 9, RowsOut: 8, Time: time.Millisecond, BytesIn: 18}

	formatDocument := func(profile *physical.Profile) string {
		text, err := explain.FormatJSON(p, profile)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(text), " ")
	}
	if text := formatDocument(nil); strings.Contains(text, "_ms") || strings.Contains(text, `"cpu"`) {
		t.Errorf("a plan that has not run shows more than estimates: %s", text)
	}
	for _, expected := range []string{
		`"stage": 1, "inputs": [], "engine": "cpu", "reason": "out of memory"`,
		`"rows_read": 250, "bytes_read": 500`,
		`"stage": 2, "inputs": [ 1 ], "engine": "gpu"`,
		`"operators": [ "Scan sale (s_store)"`,
		`"rows": 8, "time_ms": 1, "rows_read": 9, "bytes_read": 18`,
		`"device": "card", "compile_ms": 2000, "transfer_ms": 1.5`,
	} {
		if text := formatDocument(profile); !strings.Contains(text, expected) {
			t.Errorf("%s\ndoes not contain %s", text, expected)
		}
	}
}

func TestFormatTextWithProfile(t *testing.T) {
	p := plantest.PlanQuery(t, "SELECT count(*) FROM sale", planner.Options{})
	profile := &physical.Profile{Device: "a GPU", Compile: time.Second, Stages: []physical.StageProfile{{
		Rows: 1, Time: 2 * time.Millisecond, Strategies: []string{"registers"},
		Pipelines: []physical.PipelineProfile{{RowsIn: 9, RowsOut: 7, Time: time.Millisecond, BytesIn: 36}},
	}}}
	const expected = `Stage 1  (estimated rows=1) (actual rows=1 time=2.000 ms)
  Pipeline on GPU  (estimated rows=50000000) (actual rows=7 of 9 read, time=1.000 ms)
    Scan sale
    Aggregate count := count(*)
  Strategies: registers
Device: a GPU
Kernel compilation: 1000.000 ms
Transfers: 0.000 ms
Bytes read: 36
`
	if actual := strings.Join(explain.FormatText(p, profile), "\n") + "\n"; actual != expected {
		t.Errorf("actual:\n%sexpected:\n%s", actual, expected)
	}
}
