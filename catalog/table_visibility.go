package catalog

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
)

// VisibilityColumn returns the index of the visibility column: the deletion vector as a hidden boolean column that is false for deleted rows.
// Only a table with such rows has it. It follows the other columns in Stats and in every segment's Blocks.
func (t *Table) VisibilityColumn() (index int, ok bool) { return len(t.Columns), t.Deleted > 0 }

// Field returns the name and type of any column, including the visibility column.
func (t *Table) Field(index int) column.Field {
	if index == len(t.Columns) {
		return Field("visible", column.Bool)
	}
	return t.Columns[index].Field
}

// IsDeleted reports whether a stored row was deleted.
func (s *Segment) IsDeleted(row int) bool {
	return s.Deleted > 0 && !s.Blocks[len(s.Blocks)-1].IsFlagSet(row)
}

// WithDeletedRows returns s with more rows deleted. Its table has the given number of columns.
func (s *Segment) WithDeletedRows(columns int, rows []int) *Segment {
	var visible *encoding.Block
	if s.Deleted > 0 {
		visible = s.Blocks[columns]
	} else {
		visible = encoding.NewFlags(s.Rows)
	}
	visible, deletedCount := visible.ClearFlags(rows)
	next := *s
	next.Deleted += deletedCount
	next.Blocks = append(slices.Clip(s.Blocks[:columns]), visible)
	return &next
}

// alignVisibility gives every segment of a new table the visibility column if the table has deleted rows, and otherwise removes it.
func (t *Table) alignVisibility() {
	index, hidden := t.VisibilityColumn()
	if hidden {
		t.Stats = append(t.Stats, Stats{Range: column.IntRange(0, 1), Distinct: 2})
	}
	shared := map[int]*encoding.Block{}
	for i, segment := range t.Segments {
		if len(segment.Blocks) == len(t.Stats) {
			continue
		}
		next := *segment
		next.Blocks = slices.Clip(segment.Blocks[:index])
		if hidden {
			if shared[next.Rows] == nil {
				shared[next.Rows] = encoding.NewFlags(next.Rows)
			}
			next.Blocks = append(next.Blocks, shared[next.Rows])
		}
		t.Segments[i] = &next
	}
}
