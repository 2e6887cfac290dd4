package catalog

import (
	"context"

	"github.com/gsqld/gsqld/column"
)

// NewRowTable returns a small virtual table with one split, whose rows read returns when a plan runs.
func NewRowTable(name string, fields []column.Field, read func(context.Context) ([][]column.Value, error)) *VirtualTable {
	return &VirtualTable{
		Name: name, Fields: fields, EstimatedRows: 1,
		TableSource: ReadFunc(func(ctx context.Context, projection []int, emit column.Emit) error {
			rows, err := read(ctx)
			if err != nil || len(rows) == 0 {
				return err
			}
			batch := &column.Batch{Rows: len(rows)}
			for _, index := range projection {
				vector := column.VectorOf(fields[index].Type)
				for _, row := range rows {
					vector.Append(row[index])
				}
				batch.Columns = append(batch.Columns, vector)
			}
			return emit(batch)
		}),
	}
}

// Field returns a column of a kind without modifiers.
func Field(name string, kind column.TypeID) column.Field {
	return column.Field{Name: name, Type: kind.Type()}
}

// TextOrNull returns s as text, or NULL if it is empty.
func TextOrNull(s string) column.Value {
	return column.Value{Type: column.Text.Type(), Null: s == "", Str: s}
}
