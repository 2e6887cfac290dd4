package client_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsqld/gsqld/client"
)

// route is one way for a result to reach the client.
type route struct {
	gpu      bool
	delivery client.Delivery
}

func host() route { return route{delivery: client.ByDescriptor} }

// onEachRoute runs a test over shared host memory, and over both routes to a GPU if there is one.
func onEachRoute(t *testing.T, test func(*fixture), flags ...string) {
	t.Run("host", func(t *testing.T) { test(start(t, host(), flags...)) })
	onGPU(t, test, flags...)
}

func onGPU(t *testing.T, test func(*fixture), flags ...string) {
	t.Parallel()
	t.Run("GPU", func(t *testing.T) {
		if _, err := os.Stat("/dev/nvidiactl"); err != nil {
			t.Skipf("no GPU: %v", err)
		}
		t.Run("descriptor", func(t *testing.T) { test(start(t, route{true, client.ByDescriptor}, flags...)) })
		t.Run("handle", func(t *testing.T) { test(start(t, route{true, client.ByHandle}, flags...)) })
	})
}

// result is a Result or a GPUResult.
type result struct {
	close func() error
	hold  func() (*held, error)
}

// held is a record or a view. What read returns is valid until release.
type held struct {
	read    func() (arrow.RecordBatch, error)
	release func() error
}

func (r route) open(ctx context.Context, c *client.Client, query string, args ...any) (*result, error) {
	args = append([]any{r.delivery}, args...)
	if r.gpu {
		opened, err := c.SelectGPU(ctx, query, args...)
		if err != nil {
			return nil, err
		}
		return &result{close: opened.Close, hold: func() (*held, error) {
			view, err := opened.View()
			return &held{read: view.Record, release: view.Release}, err
		}}, nil
	}
	opened, err := c.Select(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	return &result{close: opened.Close, hold: func() (*held, error) {
		record, err := opened.Record()
		return &held{read: func() (arrow.RecordBatch, error) { return record, nil }, release: func() error {
			record.Release()
			return nil
		}}, err
	}}, nil
}

// countFrom has 1,000 rows, which count up from its argument.
const countFrom = "SELECT n + $1 AS n FROM numbers ORDER BY 1"

// keep returns the rows of countFrom, whose result it has closed.
func (r route) keep(ctx context.Context, c *client.Client, first int) (*held, error) {
	opened, err := r.open(ctx, c, countFrom, first)
	if err != nil {
		return nil, err
	}
	h, err := opened.hold()
	return h, errors.Join(err, opened.close())
}

func (f *fixture) kept(first int) *held {
	f.Helper()
	return must(f.keep(f.Context(), f.client, first))(f.T)
}

func (f *fixture) opened(query string, args ...any) *result {
	f.Helper()
	return must(f.open(f.Context(), f.client, query, args...))(f.T)
}

func (h *held) countsFrom(first int) error {
	record, err := h.read()
	if err != nil {
		return err
	}
	if record.NumRows() != 1000 {
		return fmt.Errorf("the result from %d has %d rows", first, record.NumRows())
	}
	for i, got := range record.Column(0).(*array.Int64).Int64Values() {
		if got != int64(first+i) {
			return fmt.Errorf("row %d of the result from %d is %d", i, first, got)
		}
	}
	return nil
}

// describe exports a query, and returns a line for each column.
func (f *fixture) describe(query string, args ...any) string {
	f.Helper()
	opened := f.opened(query, args...)
	h := must(opened.hold())(f.T)
	defer func() { check(f.T, opened.close(), h.release()) }()
	record := must(h.read())(f.T)
	var lines []string
	for i, column := range record.Columns() {
		values := make([]string, column.Len())
		for row := range values {
			values[row] = column.ValueStr(row)
		}
		lines = append(lines, fmt.Sprintf("%s %s %q", record.ColumnName(i), column.DataType(), values))
	}
	return strings.Join(lines, "\n")
}

func (f *fixture) want(want, query string, args ...any) {
	f.Helper()
	if got := f.describe(query, args...); got != want {
		f.Errorf("%s gives\n%.2000s\nwant\n%.2000s", query, got, want)
	}
}
