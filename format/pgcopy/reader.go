package pgcopy

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Reader reads COPY's text, CSV and binary formats. Its batches have the columns that the statement names.
type Reader struct {
	table   *catalog.Table
	options Options
	zone    *time.Location
	// fields are the columns that the data has, and columnIndexes are their indexes in the table.
	fields                  []column.Field
	columnIndexes           []int
	forceNotNull, forceNull []bool
}

// NewReader returns a reader for the columns of table at columnIndexes.
func NewReader(table *catalog.Table, columnIndexes []int, options Options, zone *time.Location) (_ *Reader, err error) {
	tableFields := table.Fields()
	r := &Reader{table: table, options: options, zone: zone, fields: sliceutil.Select(tableFields, columnIndexes), columnIndexes: columnIndexes}
	if r.forceNotNull, err = markListedColumns(options.forceNotNull, r.fields, tableFields); err != nil {
		return nil, err
	}
	r.forceNull, err = markListedColumns(options.forceNull, r.fields, tableFields)
	return r, err
}

// Read parses a stream, and charges its buffers to reservation. It reads in only on the caller's goroutine
// and, if it succeeds, to the end.
func (r *Reader) Read(ctx context.Context, in io.Reader, reservation *buffer.Reservation, emit column.Emit) error {
	if r.options.Format == Binary {
		return r.readBinary(ctx, in, reservation, emit)
	}
	return r.readText(ctx, in, reservation, emit)
}

// describeSource names the statement in errors.
func (r *Reader) describeSource() string { return "COPY " + r.table.Name }

// checkNotNull lets a reader name the line of a NULL that storage would reject.
func (r *Reader) checkNotNull(i int) error {
	if c := &r.table.Columns[r.columnIndexes[i]]; c.NotNull {
		return sqlerr.New(sqlerr.NotNullViolation,
			`null value in column "%s" of relation "%s" violates not-null constraint`, c.Name, r.table.Name)
	}
	return nil
}

// markListedColumns reports for each of copied, a subset of all, whether the option lists it.
func markListedColumns(o Option, copied, all []column.Field) ([]bool, error) {
	selected := slices.Repeat([]bool{o.Value == "*"}, len(copied))
	for _, name := range o.List {
		switch i := schema.FindField(copied, name); {
		case i >= 0:
			selected[i] = true
		case schema.FindField(all, name) >= 0:
			return nil, sqlerr.New(sqlerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, o.Name, name)
		default:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
		}
	}
	return selected, nil
}
