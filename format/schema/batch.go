package schema

import (
	"slices"

	"github.com/gsqld/gsqld/column"
)

func FindField(fields []column.Field, name string) int {
	return slices.IndexFunc(fields, func(f column.Field) bool { return f.Name == name })
}

func ListNames(fields []column.Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// NewEmptyBatch returns a batch with room to append the given number of rows.
func NewEmptyBatch(fields []column.Field, capacity int) *column.Batch {
	columns := make([]*column.Vector, len(fields))
	for i, f := range fields {
		columns[i] = NewEmptyVector(f.Type, capacity)
	}
	return &column.Batch{Columns: columns}
}

func NewEmptyVector(t column.Type, capacity int) *column.Vector {
	v := column.NewVector(t, capacity)
	v.Reset(0)
	return v
}

func NewNullVector(t column.Type, n int) *column.Vector {
	v := column.NewVector(t, n)
	v.Nulls = slices.Repeat([]bool{true}, n)
	return v
}

// AsText returns fields of the same names and of type text.
func AsText(fields []column.Field) []column.Field {
	textFields := make([]column.Field, len(fields))
	for i, f := range fields {
		textFields[i] = column.Field{Name: f.Name, Type: column.Text.Type()}
	}
	return textFields
}
