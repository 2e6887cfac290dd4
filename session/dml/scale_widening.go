package dml

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/sql"
)

// Table returns the table that the write changes.
func (w *Write) Table() *catalog.Table { return w.bound.Table }

// MeasureScales returns, by name, the unconstrained numeric columns that have too few decimals for the new values,
// with the scales that they need. Where the types leave that open, it runs the statement's query without writing.
func (w *Write) MeasureScales(ctx context.Context, tree sql.DML, args []column.Value) (map[string]int, error) {
	if !w.bound.MayNeedWiderScales {
		return nil, nil
	}
	probe, probePlanner := new(bind.ScaleProbe), *w.planner
	probePlanner.Env.Widening.Probe = probe
	if probePlanner.Options.Mode == planner.ForceGPU { // The scales are recorded on the CPU.
		probePlanner.Options.Mode = planner.Auto
	}
	dryRun, err := Plan(&probePlanner, tree, args)
	if err != nil {
		return nil, err
	}
	err = dryRun.Query.RunForStorage(ctx, func(*column.Batch) error { return nil })
	if err != nil && sqlerr.From(err).Code[:2] == "22" { // The probe's rounding may cause it. If not, the write repeats it.
		err = nil
	}
	return probe.Scales, err
}

// WidenScales rewrites the table with the given scales. Unlike ALTER TABLE it changes neither a value nor a declared
// type, so the write's own privilege suffices. A CHECK constraint may read a value's text, and is validated again.
func (w *Write) WidenScales(ctx context.Context, store TableStore, scales map[string]int) error {
	var changes []*sql.SetType
	for name, scale := range scales {
		changes = append(changes, &sql.SetType{Field: column.Field{Name: name, Type: column.NumericType(0, scale)}})
	}
	old := w.bound.Table
	err := RewriteTable(ctx, w.planner, store, old, changes, func(table *catalog.Table) error {
		for i, c := range table.Columns {
			if scale, isWidened := scales[c.Name]; isWidened {
				table.Columns[i].Type = column.NumericType(0, scale)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	widened := store.Snapshot().Relation(catalog.Name{Schema: old.Schema, Name: old.Name}).(*catalog.Table)
	return ValidateChecks(ctx, w.planner, widened, widened.Checks)
}
