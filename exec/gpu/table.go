package gpu

import (
	"context"

	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/resident"
	"github.com/gsqld/gsqld/planner/physical"
)

// tableColumns holds the table columns that a query reads, and binds their addresses to slots.
type tableColumns struct {
	ctx    context.Context
	cache  *resident.Cache
	opened map[codegen.ColumnRef]*resident.Column
	slots  slotValues
	// pinsStrings is set if relations point into plain string columns. pinnedStrings then keeps those
	// resident until the query ends.
	pinsStrings   bool
	pinnedStrings pinSet
}

// pinSet is columns that stay resident until they are unpinned together.
type pinSet []*resident.Column

func newTableColumns(ctx context.Context, cache *resident.Cache) tableColumns {
	return tableColumns{ctx: ctx, cache: cache, opened: map[codegen.ColumnRef]*resident.Column{}}
}

// open chooses the encoding of each column that the plan's GPU stages scan. It uploads no rows.
func (t *tableColumns) open(plan *physical.Plan) error {
	for _, stage := range plan.Stages {
		for _, pipeline := range stage.Pipelines {
			if scan, ok := pipeline.Source.(*physical.TableScan); ok && stage.Engine == physical.GPU {
				if err := t.openScan(scan); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (t *tableColumns) openScan(scan *physical.TableScan) error {
	for _, index := range scan.Indexes {
		if ref := (codegen.ColumnRef{Table: scan.Table, Index: index}); t.opened[ref] == nil {
			col, err := t.cache.Open(t.ctx, scan.Table, index)
			if err != nil {
				return err
			}
			t.opened[ref] = col
		}
	}
	return nil
}

// describe returns the storage properties of the opened columns.
func (t *tableColumns) describe() map[codegen.ColumnRef]codegen.TableColumn {
	columns := make(map[codegen.ColumnRef]codegen.TableColumn, len(t.opened))
	for ref, col := range t.opened {
		described := codegen.TableColumn{Nullable: col.Nullable, Width: col.Width, Bytes: col.Bytes}
		if col.Dictionary != nil {
			described.Dictionary = col.Dictionary.Entries
		}
		columns[ref] = described
	}
	return columns
}

// bind associates the columns with the slots of program, and sets those of the dictionaries.
func (t *tableColumns) bind(program *codegen.Program, slots slotValues) {
	t.slots, t.pinsStrings = slots, !program.CopiesStrings
	for _, d := range program.Dictionaries {
		dictionary := t.opened[d.Column].Dictionary
		slots.setAddress(d.Strings, dictionary.Strings)
		slots.setAddress(d.Ranks, dictionary.Ranks)
	}
}

// startScan uploads the columns of table, or prepares to stream them, and sets their slots.
func (t *tableColumns) startScan(table *codegen.Relation) (*resident.Scan, error) {
	columns := make([]*resident.Column, len(table.Columns))
	for i, c := range table.Columns {
		if columns[i] = t.opened[c.Source]; c.IsStringView() && t.pinsStrings {
			if err := t.pin(c, &t.pinnedStrings); err != nil {
				return nil, err
			}
		}
	}
	scan, err := t.cache.StartScan(t.ctx, columns)
	if err != nil {
		return nil, err
	}
	for i, c := range table.Columns {
		t.slots.setColumn(c, scan.ChunkTables[i].Values, scan.ChunkTables[i].Nulls)
	}
	return scan, nil
}

// pinRelation makes all columns of table resident and sets their slots. It adds them to pins, except for
// plain strings, which later relations point into.
func (t *tableColumns) pinRelation(table *codegen.Relation, pins *pinSet) error {
	for _, c := range table.Columns {
		owner := pins
		if c.IsStringView() {
			owner = &t.pinnedStrings
		}
		if err := t.pin(c, owner); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableColumns) pin(c *codegen.Column, pins *pinSet) error {
	col := t.opened[c.Source]
	chunkTables, err := t.cache.Pin(t.ctx, col)
	if err == nil {
		*pins = append(*pins, col)
		t.slots.setColumn(c, chunkTables.Values, chunkTables.Nulls)
	}
	return err
}

func (t *tableColumns) unpin(pins *pinSet) {
	for _, col := range *pins {
		t.cache.Unpin(col)
	}
	*pins = nil
}

func (t *tableColumns) close() {
	t.unpin(&t.pinnedStrings)
	for _, col := range t.opened {
		t.cache.Release(col)
	}
}

// tableSink runs a codegen.TableSink.
type tableSink struct{ stage *stageRunner }

func (t tableSink) run() error {
	q, table := t.stage.query, t.stage.layout.Output
	defer q.launcher.recordTransfer(q.launcher.now())
	if err := checkRelationRows(t.stage.outputRowCount()); err != nil {
		return err
	}
	return q.tables.pinRelation(table, &t.stage.pins)
}
