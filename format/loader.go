package format

import (
	"context"
	"io"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/parquet"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Loader reads the data of a COPY FROM. It emits whole rows of the table, with NULL in the columns
// that the statement does not name.
type Loader struct {
	// Budget is charged for the readers' buffers. If it is nil, nothing is charged.
	Budget *buffer.Budget

	table   *catalog.Table
	options pgcopy.Options
	env     *function.Env
	// fields are the columns that the data has, and places are their indexes in the table.
	fields        []column.Field
	columnIndexes []int
	streamReader  *pgcopy.Reader
}

// NewLoader prepares to read the named columns, or all of them if none is named.
func NewLoader(table *catalog.Table, columns []string, options pgcopy.Options, env *function.Env) (*Loader, error) {
	l := &Loader{table: table, options: options, env: env}
	all := table.Fields()
	if len(columns) == 0 {
		columns = schema.ListNames(all)
	}
	for _, name := range columns {
		index := schema.FindField(all, name)
		switch {
		case index < 0:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
		case slices.Contains(l.columnIndexes, index):
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		l.fields, l.columnIndexes = append(l.fields, all[index]), append(l.columnIndexes, index)
	}
	var err error
	l.streamReader, err = pgcopy.NewReader(table, l.columnIndexes, options, env.Zone)
	return l, err
}

// Columns returns how many columns the data has.
func (l *Loader) Columns() int { return len(l.fields) }

// Read loads a stream. It reads only on the caller's goroutine and, if it succeeds, to the end.
func (l *Loader) Read(ctx context.Context, in io.Reader, emit column.Emit) error {
	if l.options.Format == pgcopy.Parquet {
		return sqlerr.Unsupported("COPY FROM STDIN in Parquet format").
			WithHint("Use gsqld load, or put the file in the server's import directory and name it.")
	}
	reservation := l.Budget.NewReservation()
	defer reservation.Release()
	return l.streamReader.Read(ctx, in, reservation, l.expandToTableRows(emit))
}

// ReadFiles loads the files of the import directory that match a pattern.
func (l *Loader) ReadFiles(ctx context.Context, dir files.ImportDir, pattern string, progress *files.Progress, emit column.Emit) error {
	inputs, err := dir.Find(pattern, progress)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		err := in.Use(buffer.NewContext(ctx, l.Budget), func(f *files.File) error { return l.readFile(ctx, f, emit) })
		if err != nil && len(inputs) > 1 && sqlerr.From(err).Detail == "" {
			return sqlerr.From(err).WithDetail(`The file is "%s".`, in.Path)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader) readFile(ctx context.Context, f *files.File, emit column.Emit) error {
	if l.options.Format == pgcopy.Parquet {
		return parquet.ReadForTable(ctx, f, l.fields, l.env, l.expandToTableRows(emit))
	}
	in, err := files.OpenDecompressed(f)
	if err != nil {
		return err
	}
	return l.Read(ctx, in, emit)
}

// expandToTableRows turns batches of l.fields into rows of the table.
func (l *Loader) expandToTableRows(emit column.Emit) column.Emit {
	return func(batch *column.Batch) error {
		columns := make([]*column.Vector, len(l.table.Columns))
		for i, index := range l.columnIndexes {
			columns[index] = batch.Columns[i]
		}
		for i, c := range l.table.Columns {
			if columns[i] == nil {
				columns[i] = schema.NewNullVector(c.Type, batch.Rows)
			}
		}
		return emit(&column.Batch{Rows: batch.Rows, Columns: columns})
	}
}
