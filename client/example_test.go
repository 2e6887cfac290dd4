package client_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsqld/gsqld/client"
)

func sumOnHost(ctx context.Context, url string) (sum int64, err error) {
	c, err := client.Connect(ctx, url) // postgres://gsql@127.0.0.1:5433/gsql
	if err != nil {
		return 0, err
	}
	defer c.Close()

	result, err := c.Select(ctx, "SELECT n FROM numbers WHERE n < $1", 100)
	if err != nil {
		return 0, err
	}
	defer result.Close()
	record, err := result.Record()
	if err != nil {
		return 0, err
	}
	defer record.Release()
	for _, n := range record.Column(0).(*array.Int64).Int64Values() {
		sum += n
	}
	return sum, nil
}

func runOnGPU(ctx context.Context, c *client.Client, launch func(values uintptr, rows int64)) error {
	result, err := c.SelectGPU(ctx, "SELECT n FROM numbers", client.MaxRows(10))
	if err != nil {
		return err
	}
	defer result.Close()
	view, err := result.View()
	if err != nil {
		return err
	}
	launch(view.Columns[0].Values.Ptr, view.Rows)
	return view.Release()
}

func TestTheExamplesRun(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		if sum := must(sumOnHost(f.Context(), f.url))(f.T); sum != 4950 {
			f.Errorf("the sum is %d", sum)
		}
		if f.gpu {
			check(f.T, runOnGPU(f.Context(), f.client, func(values uintptr, rows int64) {
				if values == 0 || values%256 != 0 || rows != 10 {
					f.Errorf("got %d rows at %#x", rows, values)
				}
			}))
		}
		f.wantLeases(0)
	})
}

func TestTheGuideShowsTheseExamples(t *testing.T) {
	source, err := os.ReadFile("example_test.go")
	if err != nil {
		t.Skipf("not run from the source tree: %v", err)
	}
	blocks := strings.Split(string(must(os.ReadFile("../docs/go-client.md"))(t)), "```go\n")[1:]
	if len(blocks) == 0 {
		t.Error("the guide has no examples")
	}
	for _, block := range blocks {
		if code, _, _ := strings.Cut(block, "```"); !strings.Contains(string(source), code) {
			t.Errorf("this is not compiled:\n%s", code)
		}
	}
}
