package catalog

import (
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
)

func TestAppendMergesStatistics(t *testing.T) {
	integer := column.Int4.Type()
	segment := func(values ...column.Value) *Segment {
		return &Segment{Rows: len(values), Blocks: []*encoding.Block{encoding.Encode(column.VectorOf(integer, values...))}}
	}
	null, five, nine := column.Null(integer), column.IntValue(column.Int4, 5), column.IntValue(column.Int4, 9)
	before := NewTable(1, "t", []Column{{Field: column.Field{Name: "n", Type: integer}}}).Append(segment(null), segment(five))
	after := before.Append(segment(nine, five), segment(null))

	// A block of only NULLs must not draw the range towards zero.
	if want := (Stats{Range: column.IntRange(5, 9), NullCount: 2, Distinct: 2}); after.Stats[0] != want || after.Rows != 5 {
		t.Errorf("got %+v over %d rows, want %+v", after.Stats[0], after.Rows, want)
	}
	if want := (Stats{Range: column.IntRange(5, 5), NullCount: 1, Distinct: 1}); before.Stats[0] != want || len(before.Segments) != 2 {
		t.Errorf("the older table changed to %+v", before.Stats[0])
	}
}
