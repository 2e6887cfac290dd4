package session

import (
	"cmp"
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// result is the rows of a statement that has been planned. They have not been produced yet.
type result struct {
	fields  []column.Field
	produce query.Producer
	// tag is the complete command tag. If it is empty, the tag is command (by default SELECT) and the row count.
	tag, command string
	// bytes estimates the memory that produce holds before it runs.
	bytes int64
}

func (r *result) formatTag(rowCount int64) string {
	if r.tag != "" {
		return r.tag
	}
	return query.FormatTag(cmp.Or(r.command, "SELECT"), rowCount)
}

func returnsRows(tree sql.Statement) bool {
	switch tree := tree.(type) {
	case *sql.Query, *sql.Show, *sql.Explain:
		return true
	case *sql.Fetch:
		return !tree.Move
	case sql.DML:
		return len(tree.Returns()) > 0
	default:
		return false
	}
}

// newTextResult returns a result of text columns that have already been computed.
func newTextResult(tag string, fields []column.Field, columns ...[]string) result {
	batch := &column.Batch{Rows: len(columns[0])}
	for _, texts := range columns {
		batch.Columns = append(batch.Columns, &column.Vector{Type: column.Text.Type(), Strings: texts})
	}
	return result{fields: fields, tag: tag, produce: replayBatches([]*column.Batch{batch})}
}

func newTextFields(names ...string) []column.Field {
	fields := make([]column.Field, len(names))
	for i, name := range names {
		fields[i] = column.Field{Name: name, Type: column.Text.Type()}
	}
	return fields
}

// replayBatches returns a producer that ignores cancellation, because its statement may already have committed.
func replayBatches(batches []*column.Batch) query.Producer {
	return func(_ context.Context, emit column.Emit) (err error) {
		for i := 0; i < len(batches) && err == nil; i++ {
			err = emit(batches[i])
		}
		return err
	}
}

// countRows wraps emit, so that it adds its rows to rowCount.
func countRows(rowCount *int64, emit column.Emit) column.Emit {
	return func(batch *column.Batch) error {
		*rowCount += int64(batch.Rows)
		return emit(batch)
	}
}

func discardRows(*column.Batch) error { return nil }
