package codegen

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/physical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// A query keeps at most 1/pinnedMemoryDivisor of the memory limit pinned between its scans.
const pinnedMemoryDivisor = 4

// TableSink belongs to a stage that would only copy a table's columns. It has no kernel: the stage's
// Output is the resident columns themselves, which the launcher pins.
type TableSink struct{}

// plainStringBytes returns the total size of the string columns that have no dictionary.
func plainStringBytes(columns map[ColumnRef]TableColumn) (bytes int64) {
	for ref, c := range columns {
		if c.Dictionary == nil && ref.Table.Field(ref.Index).Type.Physical() == column.PhysicalString {
			bytes += c.Bytes
		}
	}
	return bytes
}

// newTableRelation returns the layout of the given columns of table.
func (g *generator) newTableRelation(table *catalog.Table, indexes []int) *Relation {
	r := g.newRelation(table.Rows)
	for _, index := range indexes {
		ref := ColumnRef{table, index}
		storage := g.columns[ref]
		c := g.newColumn(ColumnProperties{Type: table.Field(index).Type, Nullable: storage.Nullable, Range: valuerange.OfTableColumn(table, index)})
		if c.Source, c.storage = ref, storage; storage.Dictionary != nil {
			c.Dictionary, c.Range = g.dictionaryOf(ref), column.IntRange(0, int64(len(storage.Dictionary)-1))
		}
		r.Columns = append(r.Columns, c)
	}
	return r
}

// dictionaryOf returns the same dictionary for every scan of a column, so that their codes compare.
func (g *generator) dictionaryOf(ref ColumnRef) *Dictionary {
	if i := slices.IndexFunc(g.program.Dictionaries, func(d *Dictionary) bool { return d.Column == ref }); i >= 0 {
		return g.program.Dictionaries[i]
	}
	d := &Dictionary{
		Column: ref, Entries: g.columns[ref].Dictionary,
		Strings: g.slots.newAddress("dictionary strings"), Ranks: g.slots.newAddress("dictionary ranks"),
	}
	g.program.Dictionaries = append(g.program.Dictionaries, d)
	return d
}

// hasEvictableStrings reports whether a table's relation has strings that are valid only during a scan.
func (g *generator) hasEvictableStrings(table *Relation) bool {
	return g.program.CopiesStrings && table.hasStringView()
}

// findInPlaceTable returns the table columns that can serve as the output of s, or nil if s must
// materialize its rows.
func findInPlaceTable(s *stageBuilder) *Relation {
	sink, materializes := s.stage.Sink.(*physical.Materialize)
	pipeline := s.stage.Pipelines[0]
	scan, scansTable := pipeline.Source.(*physical.TableScan)
	if !materializes || sink.Limit != physical.Unlimited() || len(s.stage.Pipelines) > 1 || len(pipeline.Steps) > 0 ||
		!scansTable || scan.Position != nil || s.buildSideOf != nil || s.isDownloaded() {
		return nil
	}
	var indexes []int
	for _, c := range s.stage.Columns {
		indexes = append(indexes, scan.Indexes[indexOfColumn(scan.Columns, c)])
	}
	table := s.generator.newTableRelation(scan.Table, indexes)
	if s.generator.hasEvictableStrings(table) || table.StoredBytes(scan.Table.Rows) > s.generator.limits.MemoryBytes/pinnedMemoryDivisor {
		return nil
	}
	return table
}
