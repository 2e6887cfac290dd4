package aggregate

import (
	"slices"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
)

func TestKeysWithCollidingHashesGetDistinctGroups(t *testing.T) {
	key := &column.Vector{Type: column.Int8.Type(), Ints: []int64{7, 8, 7, 9, 8}}
	table := &groupTable{}
	table.addKeyColumn(key.Type)
	for range 2 {
		groups := table.findOrInsert([]*column.Vector{key}, make([]uint64, 5), vecops.SelectAll(nil, 5))
		if expected := []int32{0, 1, 0, 2, 1}; !slices.Equal(groups, expected) {
			t.Fatalf("got groups %v, expected %v", groups, expected)
		}
	}
}
