package segment

import (
	"math/bits"
	"slices"

	"github.com/gsqld/gsqld/catalog"
)

// DeletionVector collects the rows to delete from one version of a table. It allocates one bit per row of each
// segment that has such a row.
type DeletionVector struct {
	Table *catalog.Table
	// ends[i] is the position after segment i, and rows[i] has the rows to delete from it.
	ends []int64
	rows []rowBitmap
	// cursor is the index of the segment of the last position, which usually has the next one too.
	cursor int
}

// NewDeletionVector returns an empty deletion vector for table.
func NewDeletionVector(table *catalog.Table) *DeletionVector { return &DeletionVector{Table: table} }

// Add adds the row at position among the table's stored rows, and reports whether it is new.
func (v *DeletionVector) Add(position int64) bool {
	if v.ends == nil {
		v.rows = make([]rowBitmap, len(v.Table.Segments))
		end := int64(0)
		for _, segment := range v.Table.Segments {
			end += int64(segment.Rows)
			v.ends = append(v.ends, end)
		}
	}
	if position >= v.ends[v.cursor] || v.cursor > 0 && position < v.ends[v.cursor-1] {
		v.cursor, _ = slices.BinarySearch(v.ends, position+1)
	}
	segment := v.Table.Segments[v.cursor]
	return v.rows[v.cursor].add(segment, segment.Rows-int(v.ends[v.cursor]-position))
}

// Deletions returns the added rows by segment.
func (v *DeletionVector) Deletions() (deletions []Deletion) {
	for i, rows := range v.rows {
		if rows != nil {
			deletions = append(deletions, Deletion{v.Table.Segments[i], rows})
		}
	}
	return deletions
}

// rowBitmap has a bit for each row of a segment, or is nil if no bit is set.
type rowBitmap []uint64

// add reports whether the row is new.
func (s *rowBitmap) add(segment *catalog.Segment, row int) bool {
	if *s == nil {
		*s = make(rowBitmap, (segment.Rows+63)/64)
	}
	isNew := !s.has(row)
	(*s)[row/64] |= 1 << (row % 64)
	return isNew
}

func (s rowBitmap) has(row int) bool { return s[row/64]>>(row%64)&1 != 0 }

func (s rowBitmap) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s rowBitmap) list() []int {
	rows := make([]int, 0, s.count())
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, 64*i+bits.TrailingZeros64(word))
		}
	}
	return rows
}
