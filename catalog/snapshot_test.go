package catalog

import (
	"fmt"
	"slices"
	"sync"
	"testing"
)

func TestSnapshotsAreIndependentAndDiffListsOnlyChanges(t *testing.T) {
	var schemas []Object
	for id := range uint64(1000) {
		schemas = append(schemas, &Schema{id + 1, fmt.Sprint("s", id)})
	}
	base := NewSnapshot(schemas...)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			removed, restored, added := schemas[i], schemas[500], &Schema{2000, fmt.Sprint("t", i)}
			next := base.Without(removed.Key(), restored.Key()).With(added, restored)
			expected := []Change{{removed.Key(), removed, nil}, {added.Key(), nil, added}}
			if got := Diff(base, next); !slices.Equal(got, expected) || next.Len() != len(schemas) {
				t.Errorf("got %v and %d objects, expected %v", got, next.Len(), expected)
			}
		})
	}
	writers.Wait()
	for _, schema := range schemas {
		if base.Get(schema.Key()) != schema {
			t.Errorf("the base snapshot lost %v", schema)
		}
	}
}
