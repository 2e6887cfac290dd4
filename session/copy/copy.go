// Package copy runs COPY FROM and COPY TO, with a file in the import directory or with the client's stream.
//
// Execute checks all privileges before it opens either: access to server files, and INSERT for COPY FROM.
// COPY TO is a query, which is authorized when it is planned. Package format has the codecs.
package copy

import (
	"context"
	"io"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// Client provides the streams of COPY FROM STDIN and COPY TO STDOUT.
type Client interface {
	// CopyIn requests the data of COPY FROM STDIN.
	CopyIn(binary bool, columnCount int) (io.Reader, error)
	// CopyOut starts COPY TO STDOUT. Each write is one row, and Close is called only after a success.
	CopyOut(binary bool, columnCount int) (io.WriteCloser, error)
}

// RowStore is the part of a transaction that COPY FROM uses.
type RowStore interface {
	Append(ctx context.Context, table *catalog.Table, produce func(column.Emit) error) (int64, error)
}

// StatementContext is what a COPY needs of its session.
type StatementContext struct {
	Store     RowStore
	Errors    *dml.ErrorPolicy
	Planner   *query.Planner
	ImportDir files.ImportDir
	Client    Client
}

// statement is one execution of a COPY.
type statement struct {
	StatementContext
	tree     *sql.Copy
	options  pgcopy.Options
	progress *monitor.CopyProgress
}

// Execute runs a COPY and returns its command tag.
func Execute(ctx context.Context, c StatementContext, tree *sql.Copy) (string, error) {
	s := &statement{StatementContext: c, tree: tree, progress: &monitor.CopyProgress{Command: "COPY TO", Type: "PIPE"}}
	direction, transfer, fileRole := pgcopy.Out, s.copyTo, rbac.WriteServerFiles
	if tree.From {
		direction, transfer, fileRole, s.progress.Command = pgcopy.In, s.copyFrom, rbac.ReadServerFiles, "COPY FROM"
	}
	var err error
	if s.options, err = pgcopy.ParseOptions(direction, tree.Options); err != nil {
		return "", err
	}
	if !tree.Client {
		if err := c.Planner.Checker.Check(auth.RequireServerFiles(fileRole, "COPY with a file")); err != nil {
			return "", err
		}
		s.progress.Type = "FILE"
	}
	rowCount, err := transfer(ctx)
	c.Planner.Runtime.Backend.UpdateRecord(func(r *monitor.Record) { r.Rows = rowCount })
	return query.FormatTag("COPY", rowCount), err
}

// resolveTable returns the statement's table, and its column list if it has one.
func (s *statement) resolveTable() (table *catalog.Table, columnNames []string, err error) {
	relation, err := s.Planner.FindRelation(s.tree.Table)
	if err != nil {
		return nil, nil, err
	}
	table, isTable := relation.(*catalog.Table)
	if !isTable {
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, `cannot copy to or from view "%s"`, s.tree.Table.Name).
			WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	for _, listed := range s.tree.Columns {
		if slices.Contains(columnNames, listed.Name) {
			return nil, nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, listed.Name)
		}
		columnNames = append(columnNames, listed.Name)
	}
	s.progress.TableOID = catalog.OID(table.ID)
	return table, columnNames, nil
}

// countRows wraps emit, so that it adds its rows to the progress.
func (s *statement) countRows(emit column.Emit) column.Emit {
	return func(batch *column.Batch) error {
		s.progress.Rows.Add(int64(batch.Rows))
		return emit(batch)
	}
}
