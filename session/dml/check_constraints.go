package dml

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/storage/segment"
)

// ValidateChecks fails if a row of table violates one of checks.
func ValidateChecks(ctx context.Context, p *query.Planner, table *catalog.Table, checks []catalog.Check) error {
	if len(checks) == 0 || table.Rows == table.Deleted {
		return nil
	}
	validate, err := newValidator(ctx, p, table, checks, func(check catalog.Check, _ []*column.Vector) error {
		return sqlerr.New(sqlerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, table.Name)
	})
	if err != nil {
		return err
	}
	scan, err := p.Plan(bind.AllRows(p.Env, table))
	if err != nil {
		return err
	}
	return scan.Run(ctx, validate)
}

// enforceChecks wraps emit, so that it fails for a new row that violates a CHECK constraint of table.
func enforceChecks(ctx context.Context, p *query.Planner, table *catalog.Table, emit column.Emit) column.Emit {
	if len(table.Checks) == 0 {
		return emit
	}
	validate, err := newValidator(ctx, p, table, table.Checks, func(check catalog.Check, rows []*column.Vector) error {
		return sqlerr.New(sqlerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, table.Name, check.Name).
			WithDetail("Failing row contains (%s).", segment.DescribeRow(rows, 0))
	})
	return func(batch *column.Batch) error {
		if err == nil {
			err = validate(batch)
		}
		if err != nil {
			return err
		}
		return emit(batch)
	}
}

// newValidator plans checks once, as a query over the batch being validated. The returned function fails with
// newError of the violated check and of rows whose first is the violating one.
func newValidator(ctx context.Context, p *query.Planner, table *catalog.Table, checks []catalog.Check, newError func(catalog.Check, []*column.Vector) error) (column.Emit, error) {
	checks = slices.SortedFunc(slices.Values(checks), func(a, b catalog.Check) int { return cmp.Compare(a.Name, b.Name) })
	var input *column.Batch
	bound, err := bind.Violations(p.Env, &catalog.VirtualTable{
		Name: table.Name, Fields: table.Fields(), EstimatedRows: column.BatchRows,
		TableSource: catalog.ReadFunc(func(_ context.Context, projection []int, emit column.Emit) error {
			projected := &column.Batch{Rows: input.Rows}
			for _, index := range projection {
				projected.Columns = append(projected.Columns, input.Columns[index])
			}
			return emit(projected)
		}),
	}, checks)
	if err != nil {
		return nil, err
	}
	violations, err := p.Plan(bound)
	return func(batch *column.Batch) error {
		input = batch
		return violations.Run(ctx, func(failed *column.Batch) error {
			if failed.Rows == 0 {
				return nil
			}
			columnCount := len(table.Columns) // The index of the violated check follows the table's columns.
			return newError(checks[failed.Columns[columnCount].Ints[0]], failed.Columns[:columnCount])
		})
	}, err
}
