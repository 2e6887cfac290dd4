package session

import (
	"context"
	"io"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/internal/progress"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// InspectFile infers the columns of an uploaded file, and returns it as a relation. That may outlive the session.
func (s *Session) InspectFile(ctx context.Context, file format.OpenedFile, read *files.Progress) (*catalog.VirtualTable, error) {
	return file.Relation(buffer.NewContext(ctx, s.db.memory), s.db.memory, read)
}

// CreateTableFrom stores a relation as a new table, in the given schema or else the current one. It
// does so through CREATE TABLE and COPY, and so under their rules.
func (s *Session) CreateTableFrom(ctx context.Context, schema, name string, relation *catalog.VirtualTable, client Client) error {
	quote := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	table := quote(name)
	switch {
	case name == "":
		return sqlerr.New(sqlerr.InvalidParameterValue, "the table needs a name")
	case schema != "":
		table = quote(schema) + "." + table
	}
	text := format.BuildCreateTable(table, relation.Fields, quote) + "; COPY " + table + " FROM STDIN (FORMAT binary)"
	// The reader is not registered as a statement, so that it and the COPY cannot wait for each other's memory.
	err := format.PipeRelation(buffer.NewContext(ctx, s.db.memory), withProgress(relation), "binary", func(data io.Reader) error {
		return s.Run(ctx, text, copyInClient{client, data})
	})
	if err != nil {
		failure := *sqlerr.From(err)
		failure.Position = 0 // The client never saw the text.
		return &failure
	}
	return nil
}

// withProgress wraps relation, so that it reports its rows to the context's progress meter.
func withProgress(relation *catalog.VirtualTable) *catalog.VirtualTable {
	counted := *relation
	counted.TableSource = catalog.ReadFunc(func(ctx context.Context, projection []int, emit column.Emit) error {
		meter := progress.Of(ctx)
		meter.Start(relation.EstimatedRows)
		return relation.Read(ctx, projection, func(batch *column.Batch) error {
			meter.Add(int64(batch.Rows))
			return emit(batch)
		})
	})
	return &counted
}

// copyInClient is a client with the data for a COPY FROM STDIN.
type copyInClient struct {
	Client
	data io.Reader
}

func (c copyInClient) CopyIn(bool, int) (io.Reader, error) { return c.data, nil }
