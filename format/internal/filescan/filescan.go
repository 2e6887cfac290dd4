// Package filescan is the interface between the table functions and the codecs. A codec inspects the files
// of a Request and returns a FileReader for each. Every execution gets a FileScan from each FileReader, and
// PlanSplits turns those into the splits of a catalog.TableSource.
package filescan

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
)

// Request asks a codec to inspect some files.
type Request struct {
	// Function is the name of the table function, for errors.
	Function string
	Inputs   []*files.Input
	Options  []catalog.Argument
	Budget   *buffer.Budget
	// HasTargetTypes is set if NewScan will be given targets, so that no types need be inferred.
	HasTargetTypes bool
}

// FileReader is an inspected file.
type FileReader struct {
	Input  *files.Input
	Fields []column.Field
	// RowCount may be an estimate.
	RowCount int64
	// NewScan plans a scan of the Fields at projection. targets is nil, or has for each of those the type of
	// the table column that it is loaded into; see lossless.ConvertText.
	NewScan func(projection []int, targets []column.Type) FileScan
}

// ReadFunc reads a whole file. projection and targets are those of FileReader.NewScan.
type ReadFunc func(ctx context.Context, f *files.File, projection []int, targets []column.Type, emit column.Emit) error

// NewSingleSplitReader returns the reader of a file that cannot be divided.
func NewSingleSplitReader(input *files.Input, fields []column.Field, rowCount int64, read ReadFunc) FileReader {
	return FileReader{Input: input, Fields: fields, RowCount: rowCount, NewScan: func(projection []int, targets []column.Type) FileScan {
		return FileScan{Input: input, SplitRowCounts: []int64{rowCount}, ReadSplit: func(ctx context.Context, split Split, emit column.Emit) error {
			return read(ctx, split.File, projection, targets, emit)
		}}
	}}
}

// InspectEach calls inspect for each file in turn. The file's Reservation is part of r.Budget.
func (r Request) InspectEach(ctx context.Context, inspect func(*files.File) (FileReader, error)) ([]FileReader, error) {
	readers := make([]FileReader, len(r.Inputs))
	for i, input := range r.Inputs {
		err := input.Use(buffer.NewContext(ctx, r.Budget), func(f *files.File) (err error) {
			readers[i], err = inspect(f)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return readers, nil
}
