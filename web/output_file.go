package web

import (
	"net/http"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// fileFormat starts a file with the given columns.
type fileFormat func(writerContext, []column.Field) (format.Writer, error)

// fileWriter writes a single result in a file format, which cannot represent tags, notices or errors.
type fileWriter struct {
	writerContext
	format fileFormat
	// writer is nil until Columns is called, or if creating it failed with openErr.
	writer  format.Writer
	openErr error
}

func newFileWriterFactory(format fileFormat) func(writerContext) resultWriter {
	return func(e writerContext) resultWriter { return &fileWriter{writerContext: e, format: format} }
}

func (f *fileWriter) Columns(fields []column.Field) {
	f.writer, f.openErr = f.format(f.writerContext, fields)
}
func (*fileWriter) Complete(string)                 {}
func (*fileWriter) Notice(string, *sqlerr.Error)    {}
func (*fileWriter) markTruncated()                  {}
func (*fileWriter) writeSettings(map[string]string) {}

func (f *fileWriter) Rows(batch *column.Batch) error {
	if f.openErr != nil {
		return f.openErr
	}
	return f.writer.Write(batch.CloneStrings()) // It may keep the batch until Close, which follows the commit.
}

func (f *fileWriter) finish(err error) {
	if err == nil {
		err = f.openErr
	}
	if err == nil && f.writer != nil {
		err = f.writer.Close()
	}
	switch {
	case err != nil && f.headerSent:
		f.putJSON("\n"+`{"error":`, newDiagnostic("ERROR", err))
		f.putString("}\n")
		_ = f.flush()
		// Abort the connection: a normal end would make the truncated result look complete.
		panic(http.ErrAbortHandler)
	case err != nil:
		writeError(f.ResponseWriter, getHTTPStatus(err), err)
	case f.writer == nil:
		f.WriteHeader(http.StatusNoContent)
	default:
		f.end(nil)
	}
}

// copyFormat returns the COPY format name with the Boolean options in on enabled.
func copyFormat(name string, on ...string) fileFormat {
	return func(e writerContext, fields []column.Field) (format.Writer, error) {
		written := []pgcopy.Option{{Name: "format", Value: name}}
		for _, option := range on {
			written = append(written, pgcopy.Option{Name: option, Value: "true"})
		}
		options, err := pgcopy.ParseOptions(pgcopy.Out, written)
		if err != nil {
			return nil, err
		}
		if options.Format == pgcopy.Parquet || options.Format == pgcopy.Arrow {
			fields = schema.DeduplicateNames(fields) // as after SELECT * of a join
		}
		options.Reservation = e.reservation
		return format.NewWriter(e.ctx, fields, options, e.session.Zone(), e.write)
	}
}

type arrowStream struct {
	target writerContext
	stream *arrow.StreamWriter
}

func newArrowStream(e writerContext, fields []column.Field) (format.Writer, error) {
	stream := arrow.NewStreamWriter(fields, func(piece string) error {
		e.putString(piece)
		return e.flushIfFull()
	})
	stream.Reservation = e.reservation
	return arrowStream{e, stream}, nil
}

func (a arrowStream) Write(batch *column.Batch) error { return a.stream.Write(a.target.ctx, batch) }
func (a arrowStream) Close() error                    { return a.stream.Close(a.target.ctx) }
