package arrow

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/filescan"
	"github.com/gsqld/gsqld/format/internal/lossless"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// Inspect reads the schema of each IPC file or stream.
func Inspect(ctx context.Context, r filescan.Request) ([]filescan.FileReader, error) {
	return r.InspectEach(ctx, func(f *files.File) (inspected filescan.FileReader, err error) {
		err = withFileReader(f, func(reader *fileReader) error {
			inspected = filescan.NewSingleSplitReader(f.Input, reader.fields, estimateRowCount(f.Info.Size(), len(reader.fields)), readFile)
			return nil
		})
		return inspected, err
	})
}

func readFile(ctx context.Context, f *files.File, projection []int, targets []column.Type, emit column.Emit) error {
	return withFileReader(f, func(reader *fileReader) error {
		return reader.read(ctx, projection, lossless.ConvertBatches(f.Path, 0, sliceutil.Select(reader.fields, projection), targets, emit))
	})
}

// estimateRowCount returns how many rows of columnCount values fit in size bytes.
func estimateRowCount(size int64, columnCount int) int64 {
	const assumedValueBytes = 8
	return 1 + size/assumedValueBytes/int64(max(columnCount, 1))
}
