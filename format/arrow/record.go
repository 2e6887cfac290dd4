package arrow

import (
	"context"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// buildStreamSchema has 32-bit offsets throughout.
func buildStreamSchema(fields []column.Field) *arrow.Schema {
	return Measure(fields, nil).buildSchema()
}

// newRecord joins batches, whose strings are few enough for 32-bit offsets.
func newRecord(ctx context.Context, fields []column.Field, batches []*column.Batch, rows int) (arrow.RecordBatch, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	arrays := make([]arrow.Array, len(fields))
	for i, field := range fields {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			sqlerr.TrapFaults()
			columnBatches := make([]*column.Batch, len(batches))
			for j, batch := range batches {
				columnBatches[j] = &column.Batch{Rows: batch.Rows, Columns: batch.Columns[i : i+1]}
			}
			packed, err := Pack(ctx, field, columnBatches, func(int64) error { return nil })
			if err == nil {
				arrays[i] = array.MakeFromData(packed.column.newArrayData(packed.Body, rows))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return array.NewRecordBatch(buildStreamSchema(fields), arrays, int64(rows)), nil
}

func (c *Column) newArrayData(body []byte, length int) arrow.ArrayData {
	buffers := make([]*memory.Buffer, len(c.Buffers))
	for i, extent := range c.Buffers {
		buffers[i] = memory.NewBufferBytes(extent.sliceOf(body))
	}
	var children []arrow.ArrayData
	for _, child := range c.Children {
		children = append(children, child.newArrayData(body, int(child.Length)))
	}
	return array.NewData(c.arrowType, length, buffers, children, int(c.NullCount), 0)
}
