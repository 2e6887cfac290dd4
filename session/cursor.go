package session

import (
	"context"
	"sort"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// cursor is a position in a result. Its query starts when the first row is requested. It must be closed.
type cursor struct {
	produce query.Producer
	stream  *stream
	// isScrollable allows moving backward. materializes makes the cursor retain a copy of every row that it reads.
	isScrollable, materializes bool
	memory                     *buffer.Reservation
	// hasFailed is set by an error in a FETCH, after which the position is undefined.
	hasFailed bool

	// batches has the last of the rowsRead rows: all since materializes was set, or else one batch.
	batches  []offsetBatch
	rowsRead int64
	// position is 0 before the first row, n on row n, and rowsRead+1 after the last.
	position int64
}

// offsetBatch is a batch and the number of rows before it.
type offsetBatch struct {
	*column.Batch
	offset int64
}

func (c *cursor) close() {
	if c.stream != nil {
		c.stream.close()
	}
	c.memory.Release()
}

// readBatch reads the next batch, and reports whether there was one.
func (c *cursor) readBatch(ctx context.Context) (bool, error) {
	if c.stream == nil {
		c.stream, c.produce = newStream(ctx, c.produce), nil
	}
	batch, err := c.stream.next(ctx)
	if batch == nil {
		return false, err
	}
	if batch.Rows == 0 {
		return true, nil
	}
	if c.materializes {
		batch, err = c.copyBatch(batch)
	} else {
		c.batches = c.batches[:0]
	}
	c.batches = append(c.batches, offsetBatch{batch, c.rowsRead})
	c.rowsRead += int64(batch.Rows)
	return err == nil, err
}

func (c *cursor) copyBatch(batch *column.Batch) (*column.Batch, error) {
	return batch.CloneStrings(), c.memory.Grow(batch.Bytes())
}

// materialize runs the query to completion and retains its rows. After that the cursor needs no snapshot.
func (c *cursor) materialize(ctx context.Context) (err error) {
	if !c.materializes && len(c.batches) > 0 {
		c.batches[0].Batch, err = c.copyBatch(c.batches[0].Batch)
	}
	c.materializes = true
	for more := err == nil; more; {
		more, err = c.readBatch(ctx)
	}
	return err
}

// sliceRows returns up to limit retained rows of one batch, starting after row number.
func (c *cursor) sliceRows(number, limit int64) *column.Batch {
	batch := c.batches[sort.Search(len(c.batches), func(i int) bool { return c.batches[i].offset > number })-1]
	from := number - batch.offset
	return batch.Slice(int(from), int(from+min(limit, int64(batch.Rows)-from)))
}

// moveForward emits up to count rows, and reports whether it emitted count.
func (c *cursor) moveForward(ctx context.Context, count int64, emit column.Emit) (isComplete bool, err error) {
	for count > 0 {
		if c.position >= c.rowsRead {
			if more, err := c.readBatch(ctx); !more {
				c.position = c.rowsRead + 1
				return false, err
			}
			continue
		}
		batch := c.sliceRows(c.position, count)
		c.position, count = c.position+int64(batch.Rows), count-int64(batch.Rows)
		if err := emit(batch); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (c *cursor) moveBackward(ctx context.Context, count int64, emit column.Emit) (err error) {
	if !c.isScrollable {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
			WithHint("Declare it with SCROLL option to enable backward scan.")
	}
	for ; count > 0 && c.position > 0 && err == nil; count-- {
		if c.position--; c.position == 0 {
			break
		}
		if err = ctx.Err(); err == nil {
			err = emit(c.sliceRows(c.position-1, 1))
		}
	}
	return err
}

// move moves count rows forward, or backward if count is negative.
func (c *cursor) move(ctx context.Context, count int64, emit column.Emit) error {
	if count < 0 {
		return c.moveBackward(ctx, -count, emit)
	}
	_, err := c.moveForward(ctx, count, emit)
	return err
}

// fetch moves as FETCH does, and emits the rows that FETCH returns.
func (c *cursor) fetch(ctx context.Context, tree *sql.Fetch, emit column.Emit) error {
	count, onRow := tree.Count, c.position > 0 && c.position <= c.rowsRead
	if tree.Direction == sql.Absolute {
		if count < 0 {
			if err := c.move(ctx, sql.AllRows, discardRows); err != nil {
				return err
			}
		} else {
			count -= c.position
		}
	}
	switch {
	case count == 0 && !onRow:
		return nil
	case count == 0:
		return emit(c.sliceRows(c.position-1, 1))
	case tree.Direction == sql.Forward:
		return c.move(ctx, count, emit)
	}
	last := max(-1, min(count, 1))
	if err := c.move(ctx, count-last, discardRows); err != nil {
		return err
	}
	return c.move(ctx, last, emit)
}
