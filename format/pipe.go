package format

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// ReadAll emits every column of a relation.
func ReadAll(ctx context.Context, relation *catalog.VirtualTable, emit column.Emit) error {
	all := make([]int, len(relation.Fields))
	for i := range all {
		all[i] = i
	}
	return relation.Read(ctx, all, emit)
}

// PipeRelation gives consume the whole relation as the data of a COPY in the named format. An error
// in reading the relation is returned in place of consume's, which it has caused.
func PipeRelation(ctx context.Context, relation *catalog.VirtualTable, as string, consume func(io.Reader) error) error {
	data, pipe := io.Pipe()
	defer data.Close()
	written := make(chan error, 1)
	go func() {
		err := writeRelation(ctx, pipe, relation, as)
		pipe.CloseWithError(err)
		written <- err
	}()
	err := consume(data)
	data.Close()
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return cause
	}
	return err
}

func writeRelation(ctx context.Context, to io.Writer, relation *catalog.VirtualTable, as string) (err error) {
	defer sqlerr.Recover(&err)
	options, err := pgcopy.ParseOptions(pgcopy.Out, []pgcopy.Option{{Name: "format", Value: as}})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(to, 64<<10)
	writer, err := NewWriter(ctx, relation.Fields, options, time.UTC, func(data []byte) error {
		_, err := out.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	if err := ReadAll(ctx, relation, writer.Write); err != nil {
		return err
	}
	return cmp.Or(writer.Close(), out.Flush())
}
