package dml

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

// rowSink splits the rows of a write's query into deletions, new rows and the RETURNING list.
type rowSink struct {
	*bind.Write
	// memory accounts for insertedKeys and for the RETURNING rows, which are buffered until the write ends.
	memory  *buffer.Reservation
	deleted *segment.DeletionVector
	// insertedKeys has the arbiter keys of the rows that ON CONFLICT has inserted so far.
	insertedKeys *mvcc.KeySet
	rowCount     int64
	result       Result
}

// newEmit returns the consumer of the query's rows. It passes the new rows to add.
func (s *rowSink) newEmit(ctx context.Context, p *query.Planner, add column.Emit) column.Emit {
	// A row that ON CONFLICT DO NOTHING proposes must be valid, even if it is then skipped as a duplicate.
	checkProposed := func(*column.Batch) error { return nil }
	if len(s.Arbiters) > 0 && !s.Removes {
		checkProposed = enforceChecks(ctx, p, s.Table, func(batch *column.Batch) error { return segment.CheckRows(s.Table, batch) })
	} else if s.Adds {
		add = enforceChecks(ctx, p, s.Table, add)
	}
	return func(batch *column.Batch) error {
		if err := checkProposed(batch); err != nil {
			return err
		}
		batch, err := s.deduplicate(batch)
		if err != nil || batch.Rows == 0 {
			return err
		}
		s.rowCount += int64(batch.Rows)
		returningStart := len(batch.Columns) - len(s.Returning)
		if len(s.Returning) > 0 {
			// The rows are copied because they may be sent after the commit, when the tables' memory is unmapped.
			returned := (&column.Batch{Rows: batch.Rows, Columns: batch.Columns[returningStart:]}).CloneStrings()
			s.result.Batches, s.result.Bytes = append(s.result.Batches, returned), s.result.Bytes+returned.Bytes()
			if err := s.memory.Grow(returned.Bytes()); err != nil {
				return err
			}
		}
		if !s.Adds {
			return nil
		}
		return add(&column.Batch{Rows: batch.Rows, Columns: batch.Columns[:returningStart:returningStart]})
	}
}

// deduplicate records the positions of the old rows, and returns the other columns. It drops a row that a join
// matches again, or that repeats a key under ON CONFLICT DO NOTHING.
func (s *rowSink) deduplicate(batch *column.Batch) (*column.Batch, error) {
	if !s.Removes && len(s.Arbiters) == 0 {
		return batch, nil
	}
	var positions *column.Vector
	if s.Removes {
		positions, batch = batch.Columns[0], &column.Batch{Rows: batch.Rows, Columns: batch.Columns[1:]}
	}
	keyBytes, insertKey := s.insertedKeys.PrepareBatch(batch)
	selected := make([]int32, 0, batch.Rows)
	for row := range batch.Rows {
		if isStored := positions != nil && !positions.IsNull(row); isStored && s.deleted.Add(positions.Ints[row]) || !isStored && insertKey(row) {
			selected = append(selected, int32(row))
		} else if s.Removes && len(s.Arbiters) > 0 {
			return nil, sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
				WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
		}
	}
	if len(selected) < batch.Rows {
		batch = column.GatherBatch(batch.Columns, selected)
	}
	return batch, s.memory.Grow(keyBytes)
}
