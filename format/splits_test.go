package format_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

func TestParquetHasOneSplitPerRowGroup(t *testing.T) {
	content := formattest.EncodeParquet(t, make([]struct{ N int64 }, 25), parquet.MaxRowsPerRowGroup(10))
	relation, err := formattest.FindFunction(t, "read_parquet", formattest.NewImportDir(t, content))([]catalog.Argument{{Value: column.TextValue("f")}})
	if err != nil {
		t.Fatal(err)
	}
	plan := relation.PlanSplits([]int{0}, nil)
	defer plan.Close()
	actual := sliceutil.Map(plan.Splits, func(s catalog.Split) [2]int64 { return [2]int64{s.FirstRow, s.RowCount} })
	if expected := [][2]int64{{0, 10}, {10, 10}, {20, 5}}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

// Each file needs more than half of the budget, so they must be read one after another.
func TestConcurrentSplitsNeedNoMoreMemoryThanOne(t *testing.T) {
	const fileCount, valueBytes = 4, 3 << 20
	dir, budget := formattest.NewImportDir(t, ""), buffer.NewBudget(12<<20)
	for i := range fileCount {
		if err := formattest.WriteText(dir, fmt.Sprintf("%d.csv", i), fmt.Sprintf("n,s\n%d,%s\n", i, strings.Repeat("x", valueBytes)), nil); err != nil {
			t.Fatal(err)
		}
	}
	relation, err := format.FindTableFunction(t.Context(), dir, "read_csv", budget)([]catalog.Argument{{Value: column.TextValue("*.csv")}})
	if err != nil {
		t.Fatal(err)
	}
	var out formattest.RowPrinter
	if actual := out.FormatResult(relation.Read(t.Context(), []int{0}, out.Emit)); actual != "0;1;2;3;" || budget.Used() != 0 {
		t.Errorf("got %.100s, and %d bytes stay reserved", actual, budget.Used())
	}
}
