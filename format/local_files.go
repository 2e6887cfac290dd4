package format

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/filescan"
	"github.com/gsqld/gsqld/format/internal/formaterr"
)

// LocalFiles are the user's own files. Their paths must not come from SQL.
type LocalFiles struct {
	Paths []string
	// Format is csv, json, parquet or arrow. If it is empty, the first path's extension decides.
	Format  string
	Options []catalog.Argument
	// Columns names the columns to read. If it is nil, all are read.
	Columns []string
	// TargetColumns, unless it is nil, are the columns of an existing table. No types are then inferred:
	// each value is checked to fit its target without loss, and the batches are for a COPY in text
	// format, since a column may arrive as text.
	TargetColumns []column.Field
}

// Relation inspects the files and returns their rows as one relation.
func (l LocalFiles) Relation(ctx context.Context, progress *files.Progress) (*catalog.VirtualTable, error) {
	r, err := newLocalRequest(l.Paths, l.Format, func(path string) (*os.File, error) {
		return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	}, progress)
	if err != nil {
		return nil, err
	}
	r.Options, r.columnNames, r.targetColumns = l.Options, l.Columns, l.TargetColumns
	return r.buildRelation(ctx)
}

// newLocalRequest returns a request for files outside the import directory.
func newLocalRequest(paths []string, format string, open func(path string) (*os.File, error), progress *files.Progress) (relationRequest, error) {
	function := "read_" + cmp.Or(format, inferFormat(paths[0]))
	if findInspector(function) == nil {
		return relationRequest{}, formaterr.NewInvalidParameter(`the format must be csv, json, parquet or arrow, not "%s"`, format)
	}
	inputs, err := files.NewInputs(paths, open, progress)
	return relationRequest{Request: filescan.Request{Function: function, Inputs: inputs}}, err
}

func inferFormat(path string) string {
	switch filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")) {
	case ".parquet", ".parq", ".pq":
		return "parquet"
	case ".arrow", ".arrows", ".feather", ".ipc":
		return "arrow"
	case ".json", ".jsonl", ".ndjson":
		return "json"
	default:
		return "csv"
	}
}
