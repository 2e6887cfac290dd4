package format

import (
	"context"
	"io"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/parquet"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Writer writes the data of a COPY TO.
type Writer interface {
	// Write may keep the batch.
	Write(*column.Batch) error
	// Close sends whatever ends the data.
	Close() error
}

// NewWriter returns a writer that calls send with bytes that are valid until send returns.
func NewWriter(ctx context.Context, fields []column.Field, options pgcopy.Options, zone *time.Location, send func([]byte) error) (Writer, error) {
	if options.Format != pgcopy.Parquet && options.Format != pgcopy.Arrow {
		return pgcopy.NewWriter(fields, options, zone, send)
	}
	if len(fields) == 0 {
		return nil, sqlerr.Unsupported("a Parquet or Arrow file without columns")
	}
	for i, f := range fields {
		if schema.FindField(fields, f.Name) < i {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, f.Name).WithHint("Name each column with AS.")
		}
	}
	if options.Format == pgcopy.Parquet {
		return parquet.NewWriter(fields, options.Reservation, send)
	}
	file, err := arrow.NewFileWriter(fields, func(piece string) error { return send([]byte(piece)) })
	file.Reservation = options.Reservation
	return arrowWriter{ctx, file}, err
}

type arrowWriter struct {
	ctx  context.Context
	file *arrow.StreamWriter
}

func (w arrowWriter) Write(batch *column.Batch) error { return w.file.Write(w.ctx, batch) }
func (w arrowWriter) Close() error                    { return w.file.Close(w.ctx) }

// WriteFile is ImportDir.WriteFile for data in fileFormat, which it compresses if path's extension asks for that.
func WriteFile(dir files.ImportDir, path string, fileFormat pgcopy.Format, write func(io.Writer) error) error {
	if fileFormat == pgcopy.Parquet || fileFormat == pgcopy.Arrow { // Their readers must be able to seek.
		return dir.WriteFile(path, write)
	}
	return dir.WriteFile(path, func(out io.Writer) error { return files.WriteCompressed(path, out, write) })
}
