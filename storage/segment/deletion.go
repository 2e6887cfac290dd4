package segment

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
)

// Deletion is a set of rows to delete from one segment.
type Deletion struct {
	segment *catalog.Segment
	rows    rowBitmap
}

// DiffDeletions returns the rows that are live in before and deleted in after. after must start with versions
// of the segments of before.
func DiffDeletions(before, after []*catalog.Segment) []Deletion {
	var deletions []Deletion
	for i, segment := range before {
		if after[i].Deleted == segment.Deleted {
			continue
		}
		d := Deletion{segment: segment}
		for row := range segment.Rows {
			if after[i].IsDeleted(row) && !segment.IsDeleted(row) {
				d.rows.add(segment, row)
			}
		}
		deletions = append(deletions, d)
	}
	return deletions
}

// ApplyDeletions returns segments with deletions applied. deletions refer to earlier, a previous list of the
// segments of table. It reports false, a write conflict, if one of the rows is no longer live.
func ApplyDeletions(table *catalog.Table, segments, earlier []*catalog.Segment, deletions []Deletion) ([]*catalog.Segment, bool) {
	if len(deletions) == 0 {
		return slices.Clone(segments), true
	}
	rowsBySegment, indexes, movedIDs := make([]rowBitmap, len(segments)), IndexByID(segments), map[uint64]bool{}
	pendingCount := 0
	for _, d := range deletions {
		pendingCount += d.rows.count()
		if index, ok := indexes[d.segment.ID]; ok {
			rowsBySegment[index] = d.rows
		} else {
			d.collectIDs(movedIDs)
		}
	}
	known, next := IndexByID(earlier), slices.Clone(segments)
	for index, segment := range segments {
		if _, ok := known[segment.ID]; !ok && len(movedIDs) > 0 {
			for row, id := range getMetadata(segment).allRowIDs {
				if movedIDs[id] {
					rowsBySegment[index].add(segment, row)
				}
			}
		}
		if rowsBySegment[index] != nil {
			next[index] = segment.WithDeletedRows(len(table.Columns), rowsBySegment[index].list())
			pendingCount -= next[index].Deleted - segment.Deleted
		}
	}
	return next, pendingCount <= 0
}

func (d Deletion) collectIDs(ids map[uint64]bool) {
	for row, id := range getMetadata(d.segment).allRowIDs {
		if d.rows.has(row) {
			ids[id] = true
		}
	}
}

// IndexByID maps each segment's ID to its index in segments.
func IndexByID(segments []*catalog.Segment) map[uint64]int {
	indexes := make(map[uint64]int, len(segments))
	for i, segment := range segments {
		indexes[segment.ID] = i
	}
	return indexes
}
