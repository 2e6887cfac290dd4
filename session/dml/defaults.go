package dml

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/query"
)

// CompleteRows wraps emit for a bulk load into table: it fills in the defaults of the columns that are not in
// listed, and then enforces the CHECK constraints. An empty list means all columns.
func CompleteRows(ctx context.Context, p *query.Planner, table *catalog.Table, listed []string, emit column.Emit) column.Emit {
	emit = enforceChecks(ctx, p, table, emit)
	var indexes []int
	var columns []catalog.Column
	for i, c := range table.Columns {
		if (c.Default != "" || c.Sequence != nil) && len(listed) > 0 && !slices.Contains(listed, c.Name) {
			indexes, columns = append(indexes, i), append(columns, c)
		}
	}
	if len(indexes) == 0 {
		return emit
	}
	return func(batch *column.Batch) error {
		bound, err := bind.Defaults(p.Env, columns, int64(batch.Rows))
		if err != nil {
			return err
		}
		defaults, err := p.Evaluate(ctx, bound)
		if err != nil {
			return err
		}
		completed := &column.Batch{Rows: batch.Rows, Columns: slices.Clone(batch.Columns)}
		for i, index := range indexes {
			completed.Columns[index] = defaults[i]
		}
		return emit(completed)
	}
}
