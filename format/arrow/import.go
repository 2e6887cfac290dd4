package arrow

import (
	"context"
	"encoding/json"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// importer reads the arrays of one schema.
type importer struct {
	fields   []column.Field
	decoders []decoder
	budget   *buffer.Budget
}

// newStreamImporter reads the schema at the start of an IPC stream.
func newStreamImporter(stream string, budget *buffer.Budget) (*importer, error) {
	reader, err := openStream(stream, nil)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return newSchemaImporter(reader.Schema(), budget)
}

func newSchemaImporter(schema *arrow.Schema, budget *buffer.Budget) (*importer, error) {
	im := &importer{budget: budget}
	for _, field := range schema.Fields() {
		d, ok := findDecoder(field.Type)
		if !ok {
			return nil, sqlerr.Unsupported("the Arrow type %s", field.Type).WithWhere("column %q", field.Name)
		}
		if err := pgcodec.CheckEncoding(field.Name); err != nil {
			return nil, err
		}
		im.fields, im.decoders = append(im.fields, column.Field{Name: column.TruncateName(field.Name), Type: d.sqlType}), append(im.decoders, d)
	}
	return im, nil
}

func (im *importer) emitRecord(ctx context.Context, record arrow.RecordBatch, projection []int, emit column.Emit) error {
	var arrays []*arrayReader
	for _, values := range record.Columns() {
		arrays = append(arrays, newArrayReader(values.Data()))
	}
	return im.emitBatches(ctx, arrays, record.NumRows(), projection, emit)
}

// ImportStream returns the relation that an IPC stream holds. A batch counts against the budget while
// it is read, since a compressed one may be of any size.
func ImportStream(name, stream string, budget *buffer.Budget) (*catalog.VirtualTable, error) {
	im, err := newStreamImporter(stream, budget)
	if err != nil {
		return nil, err
	}
	return &catalog.VirtualTable{
		Name: name, Fields: im.fields, EstimatedRows: estimateRowCount(int64(len(stream)), len(im.fields)),
		TableSource: catalog.ReadFunc(func(ctx context.Context, projection []int, emit column.Emit) error {
			return readRecords(stream, budget, func(record arrow.RecordBatch) error {
				return im.emitRecord(ctx, record, projection, emit)
			})
		}),
	}, nil
}

// Allocation is a client's description of memory that has the layout of an export.
type Allocation struct {
	Size, Rows     int64
	Schema, Layout string
	// Budget is charged for the decoded batches.
	Budget *buffer.Budget
	// WithReader calls read with the first Size bytes of the memory.
	WithReader func(read func(io.ReaderAt) error) error
}

// ImportAllocation returns the relation that an allocation holds. Its buffers need no alignment.
func ImportAllocation(name string, a Allocation) (*catalog.VirtualTable, error) {
	im, err := newStreamImporter(a.Schema, a.Budget)
	if err != nil {
		return nil, err
	}
	columns, err := a.parseLayout(len(im.fields))
	if err != nil {
		return nil, err
	}
	return &catalog.VirtualTable{
		Name: name, Fields: im.fields, EstimatedRows: a.Rows,
		TableSource: catalog.ReadFunc(func(ctx context.Context, projection []int, emit column.Emit) error {
			if a.Rows == 0 {
				return nil
			}
			return a.WithReader(func(memory io.ReaderAt) error {
				arrays := make([]*arrayReader, len(columns))
				for i, c := range columns {
					arrays[i] = c.newArrayReader(memory, a.Rows)
				}
				return im.emitBatches(ctx, arrays, a.Rows, projection, emit)
			})
		}),
	}, nil
}

// parseLayout returns the layout, whose buffers all lie within Size.
func (a Allocation) parseLayout(count int) (columns []Column, _ error) {
	switch err := json.Unmarshal([]byte(a.Layout), &columns); {
	case err != nil:
		return nil, newMalformedError("the layout cannot be read: %v", err)
	case len(columns) != count:
		return nil, newMalformedError("the layout has %d columns, and the schema %d", len(columns), count)
	case a.Rows < 0 || a.Size < 0:
		return nil, newMalformedError("size_bytes %d or row_count %d is negative", a.Size, a.Rows)
	}
	for _, c := range columns {
		for _, b := range c.Buffers {
			if b.Offset() < 0 || b.Size() < 0 || b.Size() > a.Size-b.Offset() {
				return nil, newMalformedError("a buffer of column %q, of %d bytes at offset %d, exceeds size_bytes %d", c.Name, b.Size(), b.Offset(), a.Size)
			}
		}
	}
	return columns, nil
}

// newArrayReader uses a non-empty validity buffer even if NullCount is 0, since a client may not have counted.
func (c *Column) newArrayReader(memory io.ReaderAt, rows int64) *arrayReader {
	a := &arrayReader{rows: rows}
	for _, b := range c.Buffers {
		a.buffers = append(a.buffers, io.NewSectionReader(memory, b.Offset(), b.Size()))
	}
	a.hasNulls = len(c.Buffers) > Values && (c.NullCount > 0 || c.Buffers[Validity].Size() > 0)
	return a
}
