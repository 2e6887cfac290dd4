package arrow

import (
	"iter"

	"github.com/gsqld/gsqld/column"
)

// iterateElements yields the elements of all arrays in v, a batch at a time, since they take far more
// memory decoded.
func iterateElements(v *column.Vector) iter.Seq[*column.Vector] {
	return func(yield func(*column.Vector) bool) {
		elements := column.VectorOf(v.Type.Element())
		for row := range v.Len() {
			for element := range v.Value(row).All() {
				if elements.Append(element); elements.Len() < column.BatchRows {
					continue
				}
				if !yield(elements) {
					return
				}
				elements = column.VectorOf(elements.Type)
			}
		}
		yield(elements)
	}
}

func putLists[Offset int32 | int64](f *columnWriter, offsets []Offset, v *column.Vector) error {
	for row := range v.Len() {
		f.end += v.Value(row).Cardinality()
		offsets[row+1] = Offset(f.end)
	}
	if f.child == nil {
		f.child = &columnWriter{Column: &f.Children[0].Column, sqlType: f.sqlType.Element(), memory: f.memory}
	}
	for elements := range iterateElements(v) {
		if err := f.child.append(elements); err != nil {
			return err
		}
	}
	return nil
}
