package catalog

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
)

// NewTable returns a table without rows.
func NewTable(id uint64, name string, columns []Column) *Table {
	return &Table{ID: id, Name: name, Columns: columns, Stats: make([]Stats, len(columns))}
}

// Fields returns the names and types of the table's columns.
func (t *Table) Fields() []column.Field {
	fields := make([]column.Field, len(t.Columns))
	for i, c := range t.Columns {
		fields[i] = c.Field
	}
	return fields
}

// Append returns t with more segments. It reads only their statistics.
func (t *Table) Append(segments ...*Segment) *Table {
	next := *t
	next.sketches = make([]encoding.Sketch, len(t.Columns))
	copy(next.sketches, t.sketches)
	for _, segment := range segments {
		for i := range t.Columns {
			next.sketches[i] = next.sketches[i].Union(segment.Blocks[i].Distinct)
		}
	}
	return next.WithSegments(slices.Concat(t.Segments, segments))
}

// WithSegments returns t with other segments, which must hold only values that were appended to t. It takes ownership of the slice.
func (t *Table) WithSegments(segments []*Segment) *Table {
	next := *t
	next.Segments, next.Rows, next.Deleted, next.Stats = segments, 0, 0, make([]Stats, len(t.Columns))
	for _, segment := range segments {
		for i := range t.Columns {
			next.Stats[i].addBlock(segment.Blocks[i], next.Rows)
		}
		next.Rows, next.Deleted = next.Rows+int64(segment.Rows), next.Deleted+int64(segment.Deleted)
	}
	for i, sketch := range next.sketches {
		next.Stats[i].Distinct = min(sketch.Estimate(), next.getMaxDistinct(i))
	}
	next.alignVisibility()
	next.verified = make([]atomic.Bool, len(next.Stats))
	return &next
}

// addBlock adds a block to statistics that so far describe the given number of rows.
func (s *Stats) addBlock(block *encoding.Block, rows int64) {
	switch {
	case block.NullCount == block.Rows:
	case s.NullCount == rows:
		s.Range = block.Range
	default:
		s.Range = s.Range.Union(block.Range)
	}
	s.NullCount += int64(block.NullCount)
}

// getMaxDistinct returns an upper bound on the distinct values of column i.
func (t *Table) getMaxDistinct(i int) int64 {
	stats := t.Stats[i]
	bound := t.Rows - stats.NullCount
	span, fits := stats.Range.Max.Sub(stats.Range.Min).Int64()
	if t.Columns[i].Type.ID.IsExact() && fits && span >= 0 && span < math.MaxInt64 {
		bound = min(bound, span+1)
	}
	return bound
}
