// Package parquet reads and writes Parquet files with flat columns.
//
// It decodes footers and frames pages itself, and takes only the Thrift and value decoders from parquet-go.
// Those allocate whatever the data declares, so each size and count is first validated and charged to the
// memory budget. A string page that is too large for the budget is decompressed incrementally and decoded
// in fragments. The statistics in a file are never trusted as proof of a value range.
package parquet

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/filescan"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/lossless"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// fileMetadata is a file's decoded footer, with a reader for each top-level column.
type fileMetadata struct {
	footer  *fileFooter
	columns []columnReader
}

// readMetadata reads the footer of f, and charges it to reservation.
func readMetadata(f *files.File, reservation *buffer.Reservation) (_ *fileMetadata, err error) {
	m := &fileMetadata{}
	if m.footer, err = readFooter(f, reservation); err == nil {
		m.columns, err = describeColumns(m.footer)
	}
	if err != nil {
		return nil, wrapCorruption(f.Path, err)
	}
	return m, nil
}

// listSplitRowCounts returns the row count of each row group. A file without one has one empty split.
func (m *fileMetadata) listSplitRowCounts() []int64 {
	if len(m.footer.RowGroups) == 0 {
		return []int64{0}
	}
	return sliceutil.Map(m.footer.RowGroups, func(group rowGroupMetadata) int64 { return group.RowCount })
}

// Inspect reads the footer of each file. It retains only the fields and the row counts, since a pattern may
// match any number of files.
func Inspect(ctx context.Context, r filescan.Request) ([]filescan.FileReader, error) {
	return r.InspectEach(ctx, func(f *files.File) (filescan.FileReader, error) {
		m, err := readMetadata(f, f.Reservation)
		if err != nil {
			return filescan.FileReader{}, err
		}
		input, rowCounts := f.Input, m.listSplitRowCounts()
		newScan := func(projection []int, targets []column.Type) filescan.FileScan {
			scan := &fileScan{projection: projection, targets: targets, unfinishedSplitCount: len(rowCounts)}
			return filescan.FileScan{Input: input, SplitRowCounts: rowCounts, ReadSplit: scan.readSplit, Close: scan.releaseMetadata}
		}
		return filescan.FileReader{Input: input, Fields: listFields(m.columns), RowCount: m.footer.RowCount, NewScan: newScan}, nil
	})
}

// fileScan is one scan of a file. Its splits share the metadata, from the start of the first to the end of the last.
type fileScan struct {
	projection []int
	targets    []column.Type

	mutex                sync.Mutex
	metadata             *fileMetadata
	reservation          *buffer.Reservation
	unfinishedSplitCount int
}

func (s *fileScan) readSplit(ctx context.Context, split filescan.Split, emit column.Emit) error {
	defer s.finishSplit()
	m, err := s.getMetadata(split)
	if err != nil {
		return err
	}
	columns := sliceutil.Select(m.columns, s.projection)
	return readRowGroup(ctx, split, m.footer, columns, lossless.ConvertBatches(split.File.Path, split.FirstRow, listFields(columns), s.targets, emit))
}

func (s *fileScan) getMetadata(split filescan.Split) (_ *fileMetadata, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.metadata == nil {
		s.releaseMetadata() // that of a failed attempt
		s.reservation = split.SharedBudget.NewReservation()
		s.metadata, err = readMetadata(split.File, s.reservation)
	}
	return s.metadata, err
}

func (s *fileScan) finishSplit() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.unfinishedSplitCount--; s.unfinishedSplitCount == 0 {
		s.releaseMetadata()
	}
}

func (s *fileScan) releaseMetadata() {
	s.reservation.Release()
	s.metadata = nil
}

// ReadForTable emits a column of f for each of targets, converted by its assignment cast.
func ReadForTable(ctx context.Context, f *files.File, targets []column.Field, env *function.Env, emit column.Emit) error {
	m, err := readMetadata(f, f.Reservation)
	if err != nil {
		return err
	}
	indexes, err := matchColumns(schema.ListNames(listFields(m.columns)), schema.ListNames(targets))
	if err != nil {
		return err
	}
	columns := sliceutil.Select(m.columns, indexes)
	for i := range columns {
		if err := columns[i].assignTo(targets[i], env); err != nil {
			return err
		}
	}
	readSplit := func(ctx context.Context, split filescan.Split, emit column.Emit) error {
		return readRowGroup(ctx, split, m.footer, columns, emit)
	}
	scan := filescan.FileScan{Input: f.Input, SplitRowCounts: m.listSplitRowCounts(), ReadSplit: readSplit}
	plan := filescan.PlanSplits([]filescan.FileScan{scan}, f.Reservation.Budget())
	defer plan.Close()
	return plan.ReadInOrder(ctx, emit)
}

// matchColumns finds each target among the file's columns: by name if all are there, and else by
// position, unless a name says otherwise.
func matchColumns(fileColumns, targets []string) ([]int, error) {
	indexes := make([]int, len(targets))
	positional := len(fileColumns) == len(targets)
	for i, target := range targets {
		if indexes[i] = slices.Index(fileColumns, target); indexes[i] < 0 {
			indexes[i] = slices.IndexFunc(fileColumns, func(name string) bool {
				return strings.EqualFold(name, target) && !slices.Contains(targets, name)
			})
		}
		positional = positional && (indexes[i] < 0 || indexes[i] == i)
	}
	if missing := slices.Index(indexes, -1); missing >= 0 && !positional {
		return nil, formaterr.NewBadFormat(`the Parquet file has no column "%s"`, targets[missing]).
			WithDetail("Its columns are %s.", strings.Join(fileColumns, ", ")).
			WithHint("List the columns to copy, or use INSERT ... SELECT ... FROM read_parquet(...).")
	}
	for i := range indexes {
		if positional {
			indexes[i] = i
		}
	}
	return indexes, nil
}

// assignTo makes the column give values of the target's type.
func (c *columnReader) assignTo(target column.Field, env *function.Env) (err error) {
	switch {
	case c.unsupportedError != nil:
		return c.unsupportedError
	case c.allNull:
		c.Type = target.Type
	case c.Type.ID == column.Bytea && target.Type.ID.IsText():
		c.decoder = newTextDecoder() // older writers do not mark their strings
		c.Type = c.decodedType
	}
	if c.cast, err = builtin.Cast(env, c.Type, target.Type, function.Assignment); err != nil {
		return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" is of type %s but the Parquet file has %s`, target.Name, target.Type, c.Type).
			WithHint("Use INSERT ... SELECT ... FROM read_parquet(...) with a cast.")
	}
	c.Type = target.Type
	return nil
}

func listFields(columns []columnReader) []column.Field {
	return sliceutil.Map(columns, func(c columnReader) column.Field { return c.Field })
}
