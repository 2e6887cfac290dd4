package catalog

import (
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
)

// Table is a stored table in one snapshot. It is immutable: a write creates a new Table with
// the same ID, which shares the unchanged blocks.
type Table struct {
	// ID is never reused, even after the table is dropped.
	ID           uint64
	Schema, Name string
	Columns      []Column
	Keys         []Key
	Indexes      []Index
	Checks       []Check
	Segments     []*Segment
	// Rows counts the stored rows, including the Deleted ones.
	Rows, Deleted int64
	// Stats describes the stored rows. It has an entry for each column, including the visibility column.
	Stats []Stats
	// Definition changes with the table's name, columns or constraints, and Version with those or its rows.
	// Compaction changes neither.
	Definition, Version uint64

	// sketches are the HyperLogLog sketches for Stats.Distinct, so that an append need not merge those of older segments.
	sketches []encoding.Sketch
	// verified is set for a column whose blocks have all passed Verify. It is reset with each list of segments.
	verified []atomic.Bool
}

// Column is a table's column.
type Column struct {
	column.Field
	NotNull bool
	// Default is the text of an expression, or empty.
	Default string
	// Zone names the time zone in which Default's timestamp literals are interpreted. Empty is UTC.
	Zone string
	// Sequence, if not nil, gives the default.
	Sequence *Sequence
}

// Segment is a run of a table's rows, with a block for each column. It is immutable.
type Segment struct {
	// ID identifies the stored rows, and is never reused. Deleting rows does not change it.
	ID            uint64
	Rows, Deleted int
	Blocks        []*encoding.Block
	// Metadata is the in-memory state of package storage/segment.
	Metadata any
}

// Stats describes a column. Range and NullCount are proven; Distinct is an estimate.
type Stats struct {
	Range     column.Range
	NullCount int64
	Distinct  int64
}

// WithoutRows returns t without rows.
func (t *Table) WithoutRows() *Table {
	next := *t
	next.sketches = nil
	return next.WithSegments(nil)
}

// Verify checks the given columns against their checksums. It must succeed before their blocks' data
// is read. Only the first call for a block reads it.
func (t *Table) Verify(indexes []int) error {
	for i, index := range indexes {
		isCacheable := index < len(t.verified)
		if isCacheable && t.verified[index].Load() {
			continue
		}
		for _, segment := range t.Segments {
			if err := segment.Verify(indexes[i : i+1]); err != nil {
				return err
			}
		}
		if isCacheable {
			t.verified[index].Store(true)
		}
	}
	return nil
}

// Verify is Table.Verify for one segment.
func (s *Segment) Verify(indexes []int) error {
	for _, index := range indexes {
		if source := s.Blocks[index].Source; source != nil {
			if err := source.Verify(); err != nil {
				return err
			}
		}
	}
	return nil
}
